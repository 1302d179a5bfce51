import path from "node:path"
import type { Build } from "../../scripts/sandbox/sandbox"
import type { Script } from "../../scripts/sandbox/scripted-model"
import type { Play } from "./builds"
import { call } from "./dialect"

/** Adds the MCP server `tracker`. `reply` is asked once its tools are offered, which on 2.x takes a few requests. */
export function withTracker({ major }: Build, reply: Script["reply"]): Play {
  const server = { type: "local", command: ["node", path.join(import.meta.dirname, "mcp-server.js")] }
  const mcp = major === 1 ? { tracker: server } : { servers: { tracker: { ...server, codemode: false } } }
  return {
    config: { mcp },
    reply: (request) =>
      request.tools?.some((tool) => tool.function.name.startsWith("tracker_"))
        ? reply(request)
        : { ...call("glob", { pattern: `*${request.messages.length}` }), pauseMs: 50 },
  }
}
