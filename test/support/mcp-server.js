// An MCP server on stdio whose tools answer with the arguments that they got.
import { createInterface } from "node:readline"

const inputSchema = {
  type: "object",
  properties: {
    query: { type: "string" },
    maxResults: { type: "integer" },
    labels: { type: "array", items: { type: "string" } },
  },
  required: ["query"],
}

const doc = { type: "object", properties: { id: { type: "string" }, kind: { type: "string" } } }
const tools = [
  { name: "find_issues", description: "Find issues", inputSchema },
  { name: "store", description: "Store a document", inputSchema: { type: "object", properties: { doc } } },
]

const answers = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "tracker", version: "1" },
  }),
  "tools/list": () => ({ tools }),
  "tools/call": (params) => ({ content: [{ type: "text", text: `got ${JSON.stringify(params.arguments)}` }] }),
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line)
  const outcome = answers[method] ? { result: answers[method](params) } : { error: { code: -32601, message: method } }
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...outcome }))
}
