import fc from "fast-check"
import { cases } from "./cases"

/** Pieces of JSON and of chat templates' markup. Text made of these is likely to trip a parser. */
const FRAGMENTS = [
  ...String.raw`{ } [ ] ( ) , : = " ' """ \ \\ \" \n \t \d \u00e9 \u12 null True -1 1.10 1e999 ... /* */ // “ ”`.split(
    " ",
  ),
  ..."<tool_call> </tool_call> <function=read> <function=write> </function> <parameter=filePath> <parameter=content>".split(
    " ",
  ),
  ...'</parameter> <arg_key> </arg_key> <arg_value> </arg_value> <|"|> <|tool_call> call:bash [TOOL_CALLS] [ARGS]'.split(
    " ",
  ),
  ...'"filePath" "content" "command" "name" "arguments" "todos" "path" "__proto__" "read" read bash to=functions.read'.split(
    " ",
  ),
  "\n",
  "\r\n",
  " ",
  "\t",
  "```",
  "```json\n",
  "`",
  "> ",
  "é",
  "文",
  "😀",
  "\u0000",
  "\u2028",
  "commentary ",
]

export const hardText = fc
  .array(
    fc.oneof(
      { weight: 4, arbitrary: fc.constantFrom(...FRAGMENTS) },
      { weight: 1, arbitrary: fc.string({ unit: "binary", maxLength: 6 }) },
    ),
    { maxLength: 14 },
  )
  .map((parts) => parts.join(""))

const path = fc
  .stringMatching(/^[\w .é[\]()-]{1,12}(\/[\w .-]{1,8})?$/)
  .filter((text) => text !== "null" && text !== "undefined")
const todo = fc.record({ content: hardText, status: fc.constant("pending"), priority: fc.constant("low") })
const named = (name: string, args: fc.Arbitrary<object>) => args.map((value) => ({ name, args: { ...value } as any }))

export const validCall = fc.oneof(
  named("write", fc.record({ filePath: path, content: hardText })),
  named("write", fc.record({ content: hardText, filePath: path })),
  named(
    "edit",
    fc.record(
      { filePath: path, oldString: hardText, newString: hardText, replaceAll: fc.boolean() },
      { requiredKeys: ["filePath", "oldString", "newString"] },
    ),
  ),
  named(
    "bash",
    fc.record(
      {
        command: hardText.filter((text) => text.trim() !== ""),
        timeout: fc.integer({ min: 1 }),
        description: hardText,
      },
      { requiredKeys: ["command"] },
    ),
  ),
  named("grep", fc.record({ pattern: hardText, path, include: hardText }, { requiredKeys: ["pattern"] })),
  named("read", fc.record({ filePath: path, offset: fc.nat(), limit: fc.nat() }, { requiredKeys: ["filePath"] })),
  named("todowrite", fc.record({ todos: fc.array(todo, { maxLength: 3 }) })),
)

/** Picks one of the texts, with a few pieces inserted, replaced or removed. */
function mutated(texts: string[]) {
  const change = fc.record({ at: fc.nat(1000), remove: fc.nat(4), insert: fc.constantFrom("", ...FRAGMENTS) })
  return fc.tuple(fc.constantFrom(...texts), fc.array(change, { maxLength: 3 })).map(([text, changes]) => {
    const letters = Array.from(text)
    for (const { at, remove, insert } of changes) letters.splice(at % (letters.length + 1), remove, insert)
    return letters.join("")
  })
}

const sentCalls = cases.flatMap(({ call }) => call ?? [])
const tools = [...new Set(sentCalls.map(({ name }) => name))]

export const anyCall = fc.oneof(
  {
    weight: 6,
    arbitrary: fc
      .constantFrom(...sentCalls)
      .chain(({ name, arguments: text }) => mutated([text]).map((each) => ({ name, arguments: each }))),
  },
  {
    weight: 1,
    arbitrary: fc.record({ name: mutated(tools), arguments: fc.oneof(hardText, fc.json({ maxDepth: 3 })) }),
  },
)

export const anyText = fc.oneof(
  { weight: 4, arbitrary: mutated(cases.flatMap(({ text, reasoning }) => reasoning ?? text ?? [])) },
  { weight: 1, arbitrary: hardText },
)

/** Properties run briefly on a fixed seed. With `FUZZ_SECONDS`, each runs that long on fresh seeds instead. */
export const fuzzSeconds = Number(process.env.FUZZ_SECONDS ?? 0)
export const runs = fuzzSeconds
  ? { numRuns: Number.MAX_SAFE_INTEGER, interruptAfterTimeLimit: fuzzSeconds * 1000 }
  : { seed: 20_261_225, numRuns: 500 }
