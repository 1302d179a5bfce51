import type { ScriptedReply } from "../../scripts/sandbox/scripted-model"
import { call } from "./dialect"

/** A fault that a small fix removes. The plugin must give the same outcome, and stock OpenCode does not. */
export interface FixCase {
  /** The patch's number. */
  patch: number
  name: string
  /** The content of the case's own file before the call, and after it. */
  before?: string
  after?: string
  turn: (filePath: string) => ScriptedReply
  /** Patterns that the tool's result must match. */
  says?: RegExp[]
}

const edit = (oldString: string, newString: string, replaceAll?: true) => (filePath: string) =>
  call("edit", { filePath, oldString, newString, replaceAll })

const SAVE = "function save(row) {\n  const db = open({ timeout: 250 })\n  db.put(row)\n  db.flush()\n}"
const MISREMEMBERED = SAVE.replace("250", "500")

export const fixCases: FixCase[] = [
  {
    patch: 1,
    name: "a misnamed key is shown next to the expected ones",
    turn: (filePath) => call("write", { filePath, remark: "hi" }),
    says: [/"remark"/, /Expected keys: .*filePath \(string\)/, /Expected keys: .*content \(string\)/],
  },
  {
    patch: 1,
    name: "an empty call is told which keys to send",
    turn: () => call("edit", {}),
    says: [/Expected keys: filePath \(string\), oldString \(string\).*replaceAll \(boolean, optional\)/],
  },
  {
    patch: 7,
    name: "replaceAll keeps dollar signs",
    before: "echo PID\nkill PID\n",
    turn: edit("PID", "$$pid $&", true),
    after: "echo $$pid $&\nkill $$pid $&\n",
  },
  {
    patch: 8,
    name: "a dedented edit is indented like the file",
    before: "def f():\n    if a:\n        b()\n",
    turn: edit("if a:\n    b()", "if a:\n    if c:\n        b()"),
    after: "def f():\n    if a:\n        if c:\n            b()\n",
  },
  {
    patch: 8,
    name: "an edit with spaces gets the file's tabs",
    before: "func f() {\n\tif a {\n\t\tb()\n\t}\n}\n",
    turn: edit("    if a {\n        b()\n    }", "    if a {\n        b(\n            c,\n        )\n    }"),
    after: "func f() {\n\tif a {\n\t\tb(\n\t\t\tc,\n\t\t)\n\t}\n}\n",
  },
  {
    patch: 9,
    name: "a misremembered line is not overwritten",
    before: SAVE,
    turn: edit(MISREMEMBERED, MISREMEMBERED.replace("flush", "sync")),
    after: SAVE,
  },
  {
    patch: 10,
    name: "a miss shows the closest line",
    before: SAVE,
    turn: edit("const db = open({ timeout: 500 })", "const db = open({})"),
    after: SAVE,
    says: [/2: +const db = open\(\{ timeout: 250 \}\)/],
  },
]
