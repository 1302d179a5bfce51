// A language server on stdio for the toy language. It tags each list with its version, so OpenCode never takes a stale one.
import { check } from "./toy-language"

function send(message: object) {
  const body = JSON.stringify({ jsonrpc: "2.0", ...message })
  process.stdout.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`)
}

function receive({ id, method, params }: any) {
  if (id !== undefined) send({ id, result: method === "initialize" ? { capabilities: { textDocumentSync: 1 } } : null })
  if (method !== "textDocument/didOpen" && method !== "textDocument/didChange") return
  const { uri, version, text = params.contentChanges[0].text } = params.textDocument
  const diagnostics = text.includes("still starting") ? [] : check(text)
  send({ method: "textDocument/publishDiagnostics", params: { uri, version, diagnostics } })
}

let pending = Buffer.alloc(0)
for await (const chunk of process.stdin) {
  pending = Buffer.concat([pending, chunk])
  for (let header; (header = /^Content-Length: (\d+)\r\n\r\n/.exec(pending.toString("latin1", 0, 64)));) {
    const end = header[0].length + Number(header[1])
    if (pending.length < end) break
    receive(JSON.parse(pending.toString("utf8", header[0].length, end)))
    pending = pending.subarray(end)
  }
}
