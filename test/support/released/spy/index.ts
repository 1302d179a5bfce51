/**
 * A plugin that loads toolmend, and writes to hooks.txt in the project which hooks it registers and which of them fire.
 * Its option `without` takes one hook, or one function of 2.x's context, away. The other options are toolmend's.
 */
import fs from "node:fs"
import path from "node:path"
import toolmend from "../../../../plugin/index"

type Handler = (...args: unknown[]) => unknown

function spyIn(directory: string) {
  const note = (what: string, name: string) => fs.appendFileSync(path.join(directory, "hooks.txt"), `${what} ${name}\n`)
  return (name: string, handler: Handler): Handler => {
    note("registered", name)
    return (...args) => (note("fired", name), handler(...args))
  }
}

export default {
  id: "hook-spy",
  async server(input: any, { without, ...options }: Record<string, unknown> = {}) {
    const spy = spyIn(input.directory)
    const hooks = Object.entries(await toolmend.server(input, options))
    return Object.fromEntries(
      hooks.map(([name, hook]) => [name === without ? `${name}.renamed` : name, spy(name, hook)]),
    )
  },
  async setup(host: any) {
    if (!host.tool) return undefined
    const { without, ...options } = host.options
    const spy = spyIn(host.location.directory)
    const service = (key: string) => {
      const hook = (name: string, handler: Handler) =>
        host[key].hook(name === without ? `${name}.renamed` : name, spy(name, handler))
      const functions = Object.entries({ ...host[key], ...(host[key]?.hook && { hook }) })
      return [key, Object.fromEntries(functions.filter(([name]) => `${key}.${name}` !== without))]
    }
    const services = ["agent", "model", "provider", "session", "tool"].map(service)
    return toolmend.setup({ ...host, ...Object.fromEntries(services), options })
  },
}
