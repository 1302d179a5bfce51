const SOURCE_EXTENSIONS = new Set(
  `astro bash bat c cc cjs clj cmake cmd cpp cs csproj css cts cxx dart erl ex exs fish fs go gradle graphql groovy h hcl
  hpp hs htm html ini java jl js json jsonc jsx kt kts less lua m mjs mk ml mm mts nim nix php pl pm proto ps1 py pyi r
  rb rs sass scala scss sh sol sql svelte svg swift tf toml ts tsx vb vue xml yaml yml zig zsh`.split(/\s+/),
)
const SOURCE_NAMES = /^(?:makefile|dockerfile|gemfile|justfile|go\.mod|requirements\.txt|\.gitignore|\.env)$/i

export function extensionOf(name: string): string {
  return /\.(\w+)$/.exec(name)?.[1]?.toLowerCase() ?? ""
}

/** Whether a file of this name is read by a program, so that chat markup in it cannot be meant. */
export function isSource(name: string): boolean {
  return SOURCE_EXTENSIONS.has(extensionOf(name)) || SOURCE_NAMES.test(name)
}

/** Whether every line of such a file may start with a number and a colon. */
export function mayBeNumbered(name: string): boolean {
  return !isSource(name) || /^(?:ya?ml|ini)$/.test(extensionOf(name))
}
