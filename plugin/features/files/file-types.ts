const PROGRAMS = new Set(
  `c cc cjs cpp cs cts cxx dart elm ex exs f90 go groovy h hpp java jl js jsx kt kts lua m mjs mm mts nim php py pyi pas r rb rs scala
  sol swift ts tsx vb zig`.split(/\s+/),
)
/** Scripts, markup and data, in which text can stand without quotes. */
const OTHER_SOURCES = new Set(
  `astro bash bat clj cmake cmd csproj css csv erl fish fs gradle graphql hcl hs htm html json jsonc less mk ml nix pl pm
  proto ps1 sass scss sh sql svelte svg tf toml tsv vue xml yaml yml zsh`.split(/\s+/),
)
/** Programs in which a backslash is syntax, as in a lambda, a namespace, a character or a division. */
const BACKSLASH_SYNTAX = /^(?:elm|exs?|jl|m|php|rb)$/
/** Settings, whose values may hold anything. */
const SETTINGS = /^(?:cfg|conf|env|envrc|ini|properties)$/
const SOURCE_NAMES =
  /^(?:(?:make|docker|container|gem|rake|just|jenkins|vagrant)file(?:\.(?!md$)\w+)?|go\.mod|(?:cmakelists|requirements)\.txt|\.\w+ignore)$/i

/** Languages in which a line's indentation changes what it means. */
const INDENTED = /^(?:py[iwx]?|ya?ml|mk|hs|elm|nim|fsx?|coffee|sass|styl|pug|haml|slim|gd|scala|bzl|mdx?|rst)$/

export function extensionOf(name: string): string {
  return /\.(\w+)$/.exec(name)?.[1]?.toLowerCase() ?? ""
}

export function isMakefile(name: string): boolean {
  return /^(?:gnu)?makefile|\.mk$/i.test(name)
}

export function hasSignificantIndentation(name: string): boolean {
  return INDENTED.test(extensionOf(name)) || isMakefile(name)
}

export function isSettings(name: string): boolean {
  return SETTINGS.test(extensionOf(name)) || name.startsWith(".env")
}

export function isProgram(name: string): boolean {
  return PROGRAMS.has(extensionOf(name))
}

export function hasBackslashSyntax(name: string): boolean {
  return BACKSLASH_SYNTAX.test(extensionOf(name))
}

/** Whether a file of this name is parsed by some program, unlike prose. */
export function isSource(name: string): boolean {
  return isProgram(name) || isSettings(name) || OTHER_SOURCES.has(extensionOf(name)) || SOURCE_NAMES.test(name)
}

/** Whether every line of such a file may start with a number and a colon. */
export function mayBeNumbered(name: string): boolean {
  return !isSource(name) || isSettings(name) || /^(?:ya?ml|[ct]sv)$/.test(extensionOf(name))
}
