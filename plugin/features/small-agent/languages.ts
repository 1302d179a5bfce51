import path from "node:path"

/** Each group holds the file extensions and the fence languages that mean one kind of file. */
function groups(list: string): string[][] {
  return list.split(",").map((group) => group.trim().split(" "))
}

const PROGRAMS = groups(`py pyi python python3, js mjs cjs jsx ts mts cts tsx javascript typescript node, go golang,
  rs rust, rb ruby, c h cc cpp cxx hpp c++, cs csharp c#, java, kt kts kotlin, swift, php, lua, dart, scala, zig,
  pl pm perl, ex exs elixir, jl julia, r`)
const SCRIPTS = groups("sh bash zsh shell, fish, ps1 powershell pwsh, bat cmd batch")
const PROSE = groups("txt text plain plaintext, md mdx markdown, rst")
const SETTINGS = groups("json jsonc json5, yml yaml, toml, ini cfg conf properties env dotenv")
const OTHERS = groups(`html htm vue svelte astro, css scss sass less, xml svg, sql,
  csv tsv, dockerfile docker, makefile mk make, tf hcl terraform, gitignore,
  proto protobuf, graphql, hs haskell, tex latex, diff patch`)
const ALL = [...PROGRAMS, ...SCRIPTS, ...PROSE, ...SETTINGS, ...OTHERS]
const TERMINAL = /^(?:console|terminal|shell-?session|output|log|stdout|traceback|pycon)$/

/** A file's extension, or its name if it has none, as with a Makefile. */
function typeOf(file: string): string {
  return path.basename(file).split(".").at(-1)?.toLowerCase() ?? ""
}

const isAmong = (kinds: string[][], word: string): boolean => kinds.some((group) => group.includes(word))

export const isKnownType = (file: string): boolean => isAmong(ALL, typeOf(file))
export const isScript = (file: string): boolean => isAmong(SCRIPTS, typeOf(file))
export const isProse = (file: string): boolean => isAmong(PROSE, typeOf(file))
/** Whether a file is made of functions and classes. */
export const isProgram = (file: string): boolean => isAmong(PROGRAMS, typeOf(file)) || isScript(file)
export const hasKeys = (file: string): boolean => isAmong(SETTINGS, typeOf(file))
export const isShellLanguage = (language: string): boolean => isAmong(SCRIPTS, language)

/** Whether a fence's language allows that its block is this file. */
export function mayBeFile(language: string, file: string): boolean {
  if (language === "" || language === typeOf(file)) return true
  if (TERMINAL.test(language)) return false
  const group = ALL.find((each) => each.includes(language))
  if (!group || group.includes(typeOf(file))) return true
  if (group.includes("diff") || isShellLanguage(language)) return false
  // Models call any file "text" for which they know no language.
  return !isKnownType(file) || (group.includes("text") && !isProgram(file))
}

/** The language for a fence around this file. */
export function languageOf(file: string): string {
  return typeOf(file) === "py" ? "python" : isKnownType(file) ? typeOf(file) : ""
}
