import { spawn } from "node:child_process"
import { freePort } from "./serve/server"

export const KEY = "test-key"
export const KEY_HEADER = { authorization: `Bearer ${KEY}` }

/** Starts a server on a free loopback port, with a home of its own, and waits until `readyPath` answers. */
export async function startServer(
  home: string,
  readyPath: string,
  launch: (port: number) => { command: string[]; env?: Record<string, string> },
) {
  const port = freePort()
  const { command, env: extra } = launch(port)
  const env = { PATH: process.env.PATH, HOME: home, ...extra }
  const child = spawn(command[0], command.slice(1), { env, detached: true, stdio: ["ignore", "ignore", "pipe"] })
  let errors = ""
  child.stderr.on("data", (data) => (errors += data))
  const origin = `http://127.0.0.1:${port}`
  const isReady = () =>
    fetch(origin + readyPath, { headers: KEY_HEADER }).then(
      ({ ok }) => ok,
      () => false,
    )
  while (!(await isReady())) {
    if (child.exitCode !== null || child.signalCode) throw new Error(`${command[0]} ended:\n${errors.slice(-2000)}`)
    await Bun.sleep(100)
  }
  return {
    origin,
    pid: child.pid!,
    env,
    baseURL: `${origin}/v1`,
    chat: (model: string, content = "hi") =>
      fetch(`${origin}/v1/chat/completions`, {
        method: "POST",
        body: JSON.stringify({ model, max_tokens: 1, messages: [{ role: "user", content }] }),
      }),
    // This kills the whole process group, because llama.cpp and Ollama run each model in a child process.
    [Symbol.dispose]: () => void process.kill(-child.pid!, "SIGKILL"),
  }
}
