// Each language's own compiler, asked about syntax alone, and about many files at once where it can be.
import { spawnSync } from "node:child_process"
import fs from "node:fs"
import os from "node:os"
import path from "node:path"

export interface Source {
  /** Its path in the repository. */
  file: string
  text: string
}

/** Gives text in which the name of each rejected file stands. `includes` are the folders of a C file's headers. */
type Compile = (names: string[], run: Run, includes: (name: string) => string[]) => string
type Run = (command: string, ...args: string[]) => { failed: boolean; output: string }

const TSC = path.resolve(import.meta.dirname, "../../../node_modules/.bin/tsc")

const together =
  (command: string, ...args: string[]): Compile =>
  (names, run) =>
    run(command, ...args, ...names).output
const oneByOne =
  (command: string, ...args: string[]): Compile =>
  (names, run) =>
    names.filter((name) => run(command, ...args, name).failed).join()
const linesWith =
  (pattern: RegExp, compile: Compile): Compile =>
  (...args) =>
    compile(...args)
      .split("\n")
      .filter((line) => pattern.test(line))
      .join()

const python = (module: string, call: string) =>
  together(
    "python3",
    "-Wignore",
    "-c",
    `import sys, ${module}\nfor name in sys.argv[1:]:\n try: ${call}\n except Exception: print(name)`,
  )
const node = (statement: string) =>
  together(
    "node",
    "--experimental-vm-modules",
    "-e",
    `for (const name of process.argv.slice(1)) {
      const text = fs.readFileSync(name, "utf8").replace(/^\\uFEFF/, "")
      try { ${statement} } catch { console.log(name) }
    }`,
  )
const tsc = linesWith(/error TS/, together(TSC, "--noEmit", "--noCheck", "--noResolve", "--noLib", "--allowJs"))

/** GCC cannot parse without checking names and types too, so only its messages about syntax count. */
const gcc =
  (command: string, standard: string): Compile =>
  (names, run, includes) =>
    names
      .filter((name) => {
        const { output } = run(command, standard, "-fsyntax-only", "-w", "-fmax-errors=3", ...includes(name), name)
        return /error: (expected|missing term|stray|unterminated|#\w+ without|.* without a previous)|fatal error/.test(
          output,
        )
      })
      .join()

export const LANGUAGES: Record<string, { files: RegExp; compile: Compile }> = {
  Python: { files: /\.py$/, compile: python("ast", "ast.parse(open(name, 'rb').read())") },
  JavaScript: {
    files: /\.[cm]?js$/,
    compile: node(`try { vm.compileFunction(text.replace(/^#!/, "//")) } catch { new vm.SourceTextModule(text) }`),
  },
  TypeScript: { files: /\.[cm]?ts$/, compile: tsc },
  JSX: { files: /\.[jt]sx$/, compile: tsc },
  Go: { files: /\.go$/, compile: linesWith(/:\d+:\d+:/, together("gofmt", "-l")) },
  Rust: { files: /\.rs$/, compile: oneByOne("rustc", "--edition=2024", "-Zparse-crate-root-only") },
  Java: {
    files: /\.java$/,
    compile: linesWith(
      /: error:/,
      together("javac", "-Xmaxerrs", "1000000", "-XDshould-stop.ifError=PARSE", "-XDshould-stop.ifNoError=PARSE"),
    ),
  },
  C: { files: /\.[ch]$/, compile: gcc("gcc", "-std=gnu17") },
  "C++": { files: /\.(cc|cpp|hpp)$/, compile: gcc("g++", "-std=gnu++17") },
  // Roslyn goes no further than parsing once any file has a syntax error, which the first one here has.
  "C#": {
    files: /\.cs$/,
    compile: linesWith(/error CS/, (names, run) => {
      run("sh", "-c", "echo '}' > broken.cs")
      return run("csc", "-langversion:preview", "broken.cs", ...names).output
    }),
  },
  Ruby: {
    files: /\.rb$/,
    compile: together(
      "ruby",
      "-W0",
      "-e",
      "ARGV.each { |name| begin; RubyVM::InstructionSequence.compile_file(name); rescue SyntaxError; puts name; end }",
    ),
  },
  PHP: { files: /\.php$/, compile: oneByOne("php", "-n", "-l") },
  shell: { files: /\.(sh|bash)$/, compile: oneByOne("bash", "-O", "extglob", "-n") },
  JSON: { files: /\.json$/, compile: node("JSON.parse(text)") },
  YAML: {
    files: /\.ya?ml$/,
    compile: together(
      "ruby",
      "-ryaml",
      "-e",
      "ARGV.each { |name| begin; YAML.parse_stream(File.read(name)); rescue Psych::SyntaxError; puts name; end }",
    ),
  },
  TOML: { files: /\.toml$/, compile: python("tomllib", "tomllib.load(open(name, 'rb'))") },
}

export function languageOf(file: string) {
  return Object.keys(LANGUAGES).find((name) => LANGUAGES[name].files.test(file))
}

export class MissingCompiler extends Error {}

/** Whether the compiler rejects each source. `checkout` holds the repository's files, for their headers. */
export function rejected(language: string, sources: Source[], checkout: string): boolean[] {
  if (!sources.length) return []
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), "toolmend-replay-"))
  const names = sources.map(({ file }, index) => `source_${index}_${path.extname(file)}`)
  const run: Run = (command, ...args) => {
    const env = { ...process.env, RUSTC_BOOTSTRAP: "1", LC_ALL: "C.UTF-8" }
    const { status, stdout, stderr, error } = spawnSync(command, args, { cwd, env, maxBuffer: 2 ** 30 })
    if (error) throw new MissingCompiler(`${command} did not run: ${error.message}`)
    return { failed: status !== 0, output: `${stdout.toString()}\n${stderr.toString()}` }
  }
  const includes = (name: string) =>
    [path.dirname(sources[names.indexOf(name)].file), ".", "include"].map((each) => `-I${path.join(checkout, each)}`)
  try {
    for (const [index, { text }] of sources.entries()) fs.writeFileSync(path.join(cwd, names[index]), text)
    const found = new Set(LANGUAGES[language].compile(names, run, includes).match(/source_\d+_\.\w+/g))
    return names.map((name) => found.has(name))
  } finally {
    fs.rmSync(cwd, { recursive: true })
  }
}
