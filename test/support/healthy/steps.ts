import fc from "fast-check"
import { hardText } from "../arbitraries"
import { prose } from "./answers"

export type Call = { name: string; args: object }
/** The calls of a few replies. They touch only files whose names start with `prefix`, so that steps do not interfere. */
export type Step = (prefix: string) => Call[][]

const write = (filePath: string, content: string): Call => ({ name: "write", args: { filePath, content } })
const bash = (command: string): Call => ({ name: "bash", args: { command, description: "Run it" } })
const read = (filePath: string, more = {}): Call => ({ name: "read", args: { filePath, ...more } })
const edit = (filePath: string, oldString: string, newString: string, more = {}): Call => ({
  name: "edit",
  args: { filePath, oldString, newString, ...more },
})

/** Files whose content is intended, although it resembles a model's mistake. */
const LOOKALIKES = [
  ["README.md", "```sh\nnpm test\n```\n"],
  ["codes.yaml", "1: one\n2: two\n3: three\n"],
  ["stub.py", "class Reader:\n    def read(self):\n        ...\n"],
  ["__init__.py", ""],
  ["print.sh", 'printf "a\\nb\\nc\\n"'],
  ["data.jsonl", '{"text": "a\\nb\\nc", "filePath": "x"}'],
  ["run.bat", "@echo off\r\necho %1\r\n"],
  ["zeros.csv", "0,0,0,0\n".repeat(300)],
  ["spread.ts", "const { a, ...rest } = props\n// ... and the rest go to the child\n"],
]
const name = fc.constantFrom("a.txt", "b c.md", "[id]/page.tsx", "说明.txt", "deep/er/Makefile", "é (1).py", "-n.sh")
/** Stock OpenCode damages mixed line endings, and takes a file with control characters for binary. */
const text = hardText.map((each) => each.replace(/[^\P{Cc}\n\t]/gu, ""))
/** Stray syntax in a source file, and a chat template's markup in any file, are healthy only inside a string. */
const fitFor = (file: string, content: string) =>
  /\.(?:txt|md|log)$/.test(file) && !/<[|｜/\w]|\[[/A-Z]/.test(content)
    ? content
    : `text=${file.endsWith(".sh") ? `'${content.replaceAll("'", "")}'` : JSON.stringify(content)}`
const key = fc.constantFrom("id", "_id", "ID", "kind", "Kind", "properties", "arguments", "doc", "doc.id", "path")
const doc = fc.oneof(
  fc.constantFrom<object>({ _id: "7" }, { id: "1", properties: { kind: "park" } }, {}),
  fc.dictionary(key, fc.oneof(text, fc.constantFrom("", "2", "null", '{"id": 1}')), { maxKeys: 3 }),
)

function step<Values extends unknown[]>(
  values: { [At in keyof Values]: fc.Arbitrary<Values[At]> },
  make: (prefix: string, ...values: Values) => Call[][],
): fc.Arbitrary<Step> {
  return fc.tuple<Values>(...values).map((each) => (prefix: string) => make(prefix, ...each))
}

/** Valid calls with odd but legal arguments. */
export const anyStep = fc.oneof(
  step([name, fc.oneof(text, prose(2000))], (prefix, file, content) => [
    [write(`${prefix}/${file}`, fitFor(file, content))],
    [read(`./${prefix}/${file}`, { offset: 1, limit: 3 })],
  ]),
  step([fc.constantFrom(...LOOKALIKES)], (prefix, [file, content]) => [
    [write(`${prefix}/${file}`, content)],
    [read(`${prefix}/${file}`)],
    [write(`${prefix}/${file}`, content + content)],
  ]),
  // These lines are no valid program, so their files must be of a type that has no parser.
  step(
    [name.map((file) => file.replace(/\.(?:tsx|py|sh)$/, ".in")), text, text, fc.constantFrom("\n", "\r\n")],
    (prefix, file, before, after, lineEnd) => [
      [write(`${prefix}/${file}`, `top\n  BEGIN ${fitFor(file, before)}END\nbottom\n`.replaceAll("\n", lineEnd))],
      [edit(`${prefix}/${file}`, `BEGIN ${fitFor(file, before)}END`, `NEW $& $$ ${fitFor(file, after)}`)],
      [edit(`${prefix}/${file}`, "bottom\n", "", { replaceAll: false })],
    ],
  ),
  // Stock 1.x expands `$` here, and an ellipsis in place of a line is a placeholder.
  step([text], (prefix, word) => [
    [write(`${prefix}.txt`, "old old\nold\n"), write(`${prefix}.log`, fitFor(".log", word))],
    [edit(`${prefix}.txt`, "old", `new${fitFor(".txt", word.replace(/\$|\.{3}/g, ""))}`, { replaceAll: true })],
    [
      { name: "grep", args: { pattern: "\\bne[w]|<tool_call>", include: `${prefix}.txt` } },
      { name: "glob", args: { pattern: `**/${prefix}.{log,absent}` } },
    ],
  ]),
  step([text], (prefix, body) => [[bash(`cat > ${prefix}.out <<'THE_END'\n${body}\nTHE_END\nwc -c ${prefix}.out`)]]),
  // Polling whose result changes, and an edit-and-test cycle whose test keeps failing.
  step([fc.integer({ min: 2, max: 7 })], (prefix, times) =>
    Array.from({ length: times }, () => [bash(`echo . >> ${prefix}; wc -l < ${prefix}`)]),
  ),
  step([fc.integer({ min: 2, max: 4 })], (prefix, times) => [
    [write(`${prefix}.txt`, "try 0\n")],
    ...Array.from({ length: times }, (_, at) => [
      [edit(`${prefix}.txt`, `try ${at}`, `try ${at + 1}`)],
      [bash(`grep -q done ${prefix}.txt || { echo FAILED; exit 1; }`)],
    ]).flat(),
  ]),
  step([doc], (_prefix, value) => [[{ name: "tracker_store", args: { doc: value } }]]),
  step([text, fc.array(text, { maxLength: 2 })], (_prefix, query, labels) => [
    [{ name: "tracker_find_issues", args: { labels, query, max_results: "all" } }],
  ]),
)
