// A language server on stdio for the toy language. Doctor and the tests have OpenCode start it.
import { check } from "./toy-language.js"

function send(fields) {
  const body = JSON.stringify({ jsonrpc: "2.0", ...fields })
  process.stdout.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`)
}

function receive({ id, method, params }) {
  if (id !== undefined) send({ id, result: method === "initialize" ? { capabilities: { textDocumentSync: 1 } } : null })
  if (method !== "textDocument/didOpen" && method !== "textDocument/didChange") return
  const { uri, version, text = params.contentChanges[0].text } = params.textDocument
  // These words make it act like a real server that has only just started, which reports a broken file as clean.
  const diagnostics = text.includes("still starting") ? [] : check(text)
  // With the version, OpenCode never takes a stale list for the current one.
  send({ method: "textDocument/publishDiagnostics", params: { uri, version, diagnostics } })
}

// In latin1 each character is one byte, which is what Content-Length counts.
let unread = ""
for await (const data of process.stdin.setEncoding("latin1")) {
  unread += data
  for (;;) {
    const [header, length] = /^Content-Length: (\d+)\r\n\r\n/.exec(unread) ?? []
    const end = header ? header.length + Number(length) : Infinity
    if (unread.length < end) break
    receive(JSON.parse(Buffer.from(unread.slice(header.length, end), "latin1").toString()))
    unread = unread.slice(end)
  }
}
