import { expect, test } from "bun:test"
import { namedFiles } from "../../../plugin/features/small-agent/named-files"
import { project } from "./play"

const NAMES = ["a.py", "src/b.ts", "x/c.js", "y/c.js", "my notes.txt", "Makefile", "test", ".env", ".gitignore"]
const FILES = { ...Object.fromEntries(NAMES.map((name) => [name, "text\n"])), "logo.png": "\0" }

test.each([
  ["In a.py: fix it.", ["a.py"]],
  ['"Fix \\"a.py\\" and (src/b.ts:12), then @Makefile."', ["a.py", "src/b.ts", "Makefile"]],
  ["Fix a.py's loop in ./a.py", ["a.py"]],
  ["修改a.py里的函数", ["a.py"]],
  ["Sort my notes.txt", ["my notes.txt"]],
  ["Fix b.ts", ["src/b.ts"]],
  ["Fix c.js", []],
  ["Add a test that uses Node.js and response.json(), e.g. os.path", []],
  ["Create new/d.py from a.py", ["+new/d.py", "a.py"]],
  ["Fix missing.py", []],
  ["Add .env to .gitignore", [".gitignore"]],
  ["Set the port in .env", [".env"]],
  ["Create ../out.py and ~/out.py from logo.png and src", []],
  ["a.py src/b.ts x/c.js y/c.js Makefile .gitignore", []],
])("%s", async (prompt, expected) => {
  using workplace = project(FILES)
  const found = await namedFiles(workplace.directory, prompt, [])
  expect(found.map(({ name, exists }) => (exists ? name : `+${name}`))).toEqual(expected)
})
