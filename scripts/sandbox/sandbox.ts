import { execFileSync, type ChildProcessByStdio } from "node:child_process"
import { once } from "node:events"
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import type { Readable, Writable } from "node:stream"
import spawn from "cross-spawn"

export interface Build {
  executable: string
  major: 1 | 2
}

export interface RunSettings {
  /** The address of the provider `local`, whose model is `local/<modelID>`. */
  baseURL: string
  modelID?: string
  /** The model's entry in the config. */
  model?: object
  /** Merged into the provider's connection settings. */
  connection?: object
  plugins?: { spec: string; options?: object }[]
  /** Merged over the top level of the config. */
  config?: object
  prompt?: string
  /** A prompt to send on stdin instead. OpenCode quotes an argument that holds a space, and takes "-1" for a flag. */
  input?: string
  /** More arguments for `opencode run`. */
  args?: string[]
  timeoutMs?: number
}

export interface Exit {
  code: number | null
  stdout: string
  stderr: string
}

// These features are switched off, because they would reach the network or the user's own setup.
const DISABLED_FEATURES =
  "AUTOUPDATE CLAUDE_CODE DEFAULT_PLUGINS EXTERNAL_SKILLS FILEWATCHER FREE_MODELS LSP_DOWNLOAD MODELS_FETCH SHARE"
// Windows cannot start a program without these variables.
const WINDOWS_VARIABLES = ["ComSpec", "PATHEXT", "SystemRoot"]
// These built-in plugins of 2.x poll the default ports of local servers, where the user's own may be listening.
const PORT_POLLING_PLUGINS = ["lmstudio", "ollama", "vllm"]

/** A throwaway home and git project in which a real OpenCode runs headless. */
export class Sandbox {
  readonly root: string = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "toolmend-")))
  readonly project: string = path.join(this.root, "project")
  readonly home: string
  readonly configDirectory: string
  readonly dataDirectory: string
  readonly env: Record<string, string>

  /**
   * `programs` are directories to put ahead of PATH, such as the one that holds `rg`.
   * `home` is an existing home to use, which outlives the sandbox. By default the sandbox has its own.
   */
  constructor(
    readonly build: Build,
    programs: string[] = [],
    home?: string,
  ) {
    this.home = home ?? path.join(this.root, "home")
    this.configDirectory = path.join(this.home, ".config", "opencode")
    this.dataDirectory = path.join(this.home, ".local", "share", "opencode")
    const temporary = path.join(this.root, "tmp")
    this.env = {
      PATH: [...programs, process.env.PATH].join(path.delimiter),
      HOME: this.home,
      USERPROFILE: this.home,
      PWD: this.project,
      TMPDIR: temporary,
      TEMP: temporary,
      ...Object.fromEntries(
        WINDOWS_VARIABLES.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : [])),
      ),
      npm_config_offline: "true",
      ...Object.fromEntries(DISABLED_FEATURES.split(" ").map((name) => [`OPENCODE_DISABLE_${name}`, "1"])),
    }
    for (const directory of [this.project, temporary]) fs.mkdirSync(directory)
    markSdkInstalled(this.configDirectory)
    execFileSync("git", ["init", "--quiet"], { cwd: this.project, env: this.env })
  }

  /** Writes files, by default into the project. */
  write(files: Record<string, string>, directory: string = this.project): void {
    for (const [name, content] of Object.entries(files)) {
      const file = path.join(directory, name)
      fs.mkdirSync(path.dirname(file), { recursive: true })
      fs.writeFileSync(file, content)
    }
  }

  /** Empties the project, apart from its repository, and writes these files. */
  reset(files: Record<string, string>): void {
    for (const name of fs.readdirSync(this.project)) {
      if (name !== ".git") fs.rmSync(path.join(this.project, name), { recursive: true })
    }
    this.write(files)
  }

  /** The project's files with their content, leaving out those whose paths start with `except`. */
  files(except = "."): Record<string, string> {
    const names = fs.readdirSync(this.project, { recursive: true, encoding: "utf8" }).sort()
    const wanted = names.filter(
      (name) => !name.startsWith(except) && fs.statSync(path.join(this.project, name)).isFile(),
    )
    return Object.fromEntries(wanted.map((name) => [name, fs.readFileSync(path.join(this.project, name), "utf8")]))
  }

  /** toolmend's log, or "" if nothing wrote one. */
  log(): string {
    const file = path.join(this.dataDirectory, "plugin-schema-fix.log")
    return fs.existsSync(file) ? fs.readFileSync(file, "utf8") : ""
  }

  configure(settings: RunSettings): void {
    this.write({ "opencode.json": JSON.stringify(configFor(this.build, settings), null, 2) }, this.configDirectory)
  }

  /** Writes the global config, then runs one prompt. */
  run(settings: RunSettings): Promise<Exit> {
    this.configure(settings)
    return this.prompt(settings)
  }

  /** Runs one prompt with the config as it stands. */
  prompt({ modelID = "m", prompt = "go", input, args = [], timeoutMs }: Partial<RunSettings> = {}): Promise<Exit> {
    const standalone = this.build.major === 2 ? ["--standalone"] : []
    const common = ["--format", "json", "--title", "toolmend", "--model", `local/${modelID}`]
    return this.exec(
      ["run", ...standalone, ...common, ...args, ...(input === undefined ? [prompt] : [])],
      timeoutMs,
      input,
    )
  }

  /** Runs OpenCode with any arguments, and kills any child processes that outlive it. */
  async exec(args: string[], timeoutMs = 100_000, input?: string): Promise<Exit> {
    const child = spawn(this.build.executable, args, {
      cwd: this.project,
      env: this.env,
      // Windows has no process groups, and would open a console.
      detached: process.platform !== "win32",
      stdio: [input === undefined ? "ignore" : "pipe", "pipe", "pipe"],
    }) as ChildProcessByStdio<Writable | null, Readable, Readable>
    // An OpenCode that exits without reading says why on stderr.
    child.stdin?.on("error", () => {}).end(input)
    const output = { stdout: "", stderr: "" }
    child.stdout.setEncoding("utf8").on("data", (data: string) => (output.stdout += data))
    child.stderr.setEncoding("utf8").on("data", (data: string) => (output.stderr += data))
    const killGroup = () => {
      try {
        if (child.pid) process.kill(-child.pid, "SIGKILL")
      } catch {
        // Windows has no group to kill, and the children of a .cmd file outlive it unless the whole tree is ended.
        if (process.platform === "win32" && child.exitCode === null) {
          spawn.sync("taskkill", ["/pid", String(child.pid), "/t", "/f"])
        }
        child.kill("SIGKILL")
      }
    }
    const timer = setTimeout(killGroup, timeoutMs)
    try {
      const [code] = (await once(child.once("exit", killGroup), "close")) as [number | null]
      return { code, ...output }
    } finally {
      clearTimeout(timer)
    }
  }

  remove(): void {
    fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 5 })
  }
}

/** 1.x spends 70 s offline trying to install its plugin SDK into each config directory that seems to lack it. */
export function markSdkInstalled(directory: string): void {
  const lock = { packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } } }
  fs.mkdirSync(path.join(directory, "node_modules"), { recursive: true })
  fs.writeFileSync(path.join(directory, "package-lock.json"), JSON.stringify(lock))
}

/** OpenCode's config for these settings, in the form that the build's major reads. */
export function configFor({ major }: Build, settings: RunSettings): object {
  const { baseURL, modelID = "m", model = {}, plugins = [], config } = settings
  const connection = { baseURL, apiKey: "unused", ...settings.connection }
  const models = { [modelID]: model }
  if (major === 1) {
    return {
      share: "disabled",
      snapshot: false,
      enabled_providers: ["local"],
      provider: { local: { npm: "@ai-sdk/openai-compatible", options: connection, models } },
      plugin: plugins.map(({ spec, options }) => (options ? [spec, options] : spec)),
      ...config,
    }
  }
  return {
    share: "disabled",
    snapshots: false,
    update: "disable",
    providers: { local: { package: "@opencode/ai/providers/openai-compatible", settings: connection, models } },
    plugins: [
      ...PORT_POLLING_PLUGINS.map((name) => `-opencode.provider.${name}`),
      ...plugins.map(({ spec, options = {} }) => ({ package: spec, options })),
    ],
    ...config,
  }
}
