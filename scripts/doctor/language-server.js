// A language server that finds the same error in every version of a file, for doctor's test run.
const [message] = process.argv.slice(2)
const start = { line: 0, character: 0 }
const diagnostics = [{ severity: 1, message, range: { start, end: start } }]

function send(fields) {
  const body = JSON.stringify({ jsonrpc: "2.0", ...fields })
  process.stdout.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`)
}

function answer({ id, method, params }) {
  if (id !== undefined) send({ id, result: method === "initialize" ? { capabilities: { textDocumentSync: 1 } } : null })
  const { uri, version } = params?.textDocument ?? {}
  if (version !== undefined) send({ method: "textDocument/publishDiagnostics", params: { uri, version, diagnostics } })
}

// As latin1, a character is a byte, which is what Content-Length counts.
let unread = ""
process.stdin.setEncoding("latin1").on("data", (data) => {
  unread += data
  for (;;) {
    const [header, length] = /^Content-Length: (\d+)\r\n\r\n/.exec(unread) ?? []
    const end = header ? header.length + Number(length) : Infinity
    if (unread.length < end) return
    answer(JSON.parse(Buffer.from(unread.slice(header.length, end), "latin1").toString()))
    unread = unread.slice(end)
  }
})
