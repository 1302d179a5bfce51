import { spawn, type ChildProcess } from "node:child_process"
import fs from "node:fs"
import path from "node:path"
import type { Sandbox } from "../../../scripts/sandbox/sandbox"

/** 2.x serves nobody without a password. The server listens on loopback, and holds nothing but test data. */
const PASSWORD = "toolmend-test"
const AUTHORIZATION = `Basic ${btoa(`opencode:${PASSWORD}`)}`

/** What OpenCode keeps in its home for itself. Anything else at these levels was left by a scenario, or by toolmend. */
const OPENCODE_FILES = {
  home: /^\.(?:cache|config|local|npm|bun)$/,
  configDirectory: /^(?:node_modules|package-lock\.json|\.gitignore)$/,
  dataDirectory: /^(?!toolmend|plugin-schema-fix|auth\.json)/,
}

/** One `opencode serve`, in the home of the given sandbox. It knows only the providers that a config names. */
export class Server {
  /** Where a scenario's config goes. 1.x reads its global file only once, and `OPENCODE_CONFIG` for each directory. */
  readonly configFile: string
  private readonly stderrFile: string
  private readonly process: ChildProcess
  private readonly origin: Promise<string>
  private isStopped = false

  constructor(readonly box: Sandbox) {
    const { executable, major } = box.build
    this.configFile = path.join(box.configDirectory, major === 1 ? "scenario.json" : "opencode.json")
    this.stderrFile = path.join(box.root, "stderr")
    // The server must never start without the config that keeps it from polling local ports.
    if (major === 2) box.configure({ baseURL: "" })
    // Reading the built-in catalogue of hosted models is two thirds of what a short scenario costs on 1.x.
    const catalogue = path.join(box.root, "models.json")
    fs.writeFileSync(catalogue, "{}")
    // Unlike a pipe, a file holds all that was written by the time that a request is answered, and lets this process end.
    const stdoutFile = path.join(box.root, "stdout")
    const output = [stdoutFile, this.stderrFile].map((file) => fs.openSync(file, "a"))
    this.process = spawn(executable, ["serve", "--hostname", "127.0.0.1", "--port", `${freePort()}`], {
      cwd: box.project,
      env: {
        ...box.env,
        OPENCODE_MODELS_PATH: catalogue,
        OPENCODE_SERVER_PASSWORD: PASSWORD,
        ...(major === 1 && { OPENCODE_CONFIG: this.configFile }),
      },
      detached: true,
      stdio: ["ignore", ...output],
    })
    output.forEach((descriptor) => fs.closeSync(descriptor))
    this.process.unref()
    this.origin = this.announcedIn(stdoutFile)
    // A scenario that fails before its first request never awaits this.
    this.origin.catch(() => {})
  }

  private async announcedIn(stdoutFile: string) {
    while (this.isRunning) {
      const origin = /http:\/\/127\.0\.0\.1:\d+(?=\D)/.exec(fs.readFileSync(stdoutFile, "utf8"))?.[0]
      if (origin) return origin
      await Bun.sleep(25)
    }
    throw new Error("opencode serve ended before it listened")
  }

  get isRunning() {
    return !this.isStopped && this.process.exitCode === null && this.process.signalCode === null
  }

  /** Sends a request about the project in `directory`, and throws unless it succeeds. */
  async request(method: string, route: string, directory: string, body?: object, signal?: AbortSignal) {
    const response = await fetch((await this.origin) + route, {
      method,
      headers: {
        authorization: AUTHORIZATION,
        "content-type": "application/json",
        "x-opencode-directory": encodeURIComponent(directory),
      },
      body: body && JSON.stringify(body),
      signal,
      // Bun would otherwise give up on a response that takes five minutes.
      timeout: false,
    } as RequestInit)
    if (!response.ok) throw new Error(`${method} ${route} answered ${response.status}: ${await response.text()}`)
    return response
  }

  /** What the server has written to stderr since the last call. */
  takeStderr() {
    const text = fs.readFileSync(this.stderrFile, "utf8")
    fs.truncateSync(this.stderrFile)
    return text
  }

  /** Removes what the last scenario left in the home, such as toolmend's options, log and store. */
  clean() {
    for (const [key, kept] of Object.entries(OPENCODE_FILES)) {
      const directory: string = this.box[key]
      fs.mkdirSync(directory, { recursive: true })
      const left = fs.readdirSync(directory).map((name) => path.join(directory, name))
      for (const file of left) {
        if (file !== this.configFile && !kept.test(path.basename(file))) fs.rmSync(file, { recursive: true })
      }
    }
    this.takeStderr()
  }

  /** Kills the server with its children, such as language servers. */
  kill() {
    if (this.isRunning) process.kill(-this.process.pid!, "SIGKILL")
    this.isStopped = true
  }
}

/** An unused port on loopback. Given port 0, OpenCode 1.x would take 4096, which the developer's own may want. */
export function freePort() {
  using listener = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } })
  return listener.port
}
