import { expect, test } from "bun:test"
import fc from "fast-check"
import { eventsOf, type ScriptedReply } from "../../../scripts/sandbox/scripted-model"
import { anyCall, anyText, hardText, runs, validCall } from "../../support/arbitraries"
import { repairPieces, repairTurn } from "../../support/repair"

const anyTurn: fc.Arbitrary<ScriptedReply> = fc.oneof(
  anyText.map((text) => ({ text })),
  anyText.map((reasoning) => ({ reasoning })),
  fc.record({
    text: hardText,
    calls: fc.array(
      anyCall.map((call) => ({ name: call.name, args: call.arguments })),
      { maxLength: 2 },
    ),
  }),
)
const essence = ({ runs, refusals, text, reasoning, finish, failures }) => ({
  runs,
  refusals,
  text,
  reasoning,
  finish,
  failures,
})

test("a valid call's arguments come out byte for byte", async () => {
  await fc.assert(
    fc.asyncProperty(
      validCall,
      fc.constantFrom(0, 2),
      fc.integer({ min: 1, max: 40 }),
      async ({ name, args }, indent, chunk) => {
        const text = JSON.stringify(args, null, indent)
        const { calls } = await repairTurn({ calls: [{ name, args: text }] }, { chunk })
        expect(calls).toEqual([{ id: "call_0", name, arguments: text }])
      },
    ),
    runs,
  )
})

test("the size of the model's pieces never changes the result, and text is lost only to a call", async () => {
  await fc.assert(
    fc.asyncProperty(anyTurn, fc.integer({ min: 1, max: 12 }), async (turn, chunk) => {
      const whole = await repairTurn(turn)
      expect(essence(await repairTurn(turn, { chunk }))).toEqual({ ...essence(whole), failures: [] })
      const [sent, shown] = [turn.text ?? turn.reasoning!, whole.text + whole.reasoning]
      expect(whole.calls.length > 0 && !turn.calls?.length ? sent.slice(0, shown.length) : sent).toBe(shown)
    }),
    runs,
  )
})

test("nor do line endings or the network's pieces, inside a character too", async () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 50 }), { minLength: 1 })
  await fc.assert(
    fc.asyncProperty(anyTurn, sizes, fc.constantFrom("\n", "\r\n", "\r"), async (turn, sizes, ending) => {
      const bytes = Buffer.from(eventsOf(turn, "call", 30).join("").replaceAll("\n", ending))
      const pieces: Uint8Array[] = []
      for (let at = 0; at < bytes.length; at += pieces.at(-1)!.length) {
        pieces.push(bytes.subarray(at, at + sizes[pieces.length % sizes.length]))
      }
      expect(essence(await repairPieces(pieces))).toEqual(essence(await repairTurn(turn, { chunk: 30 })))
    }),
    { ...runs, numRuns: Math.ceil(runs.numRuns / 3) },
  )
})

const FORMATS: ((file: string, content: string) => string)[] = [
  (filePath, content) => `<tool_call>${JSON.stringify({ name: "write", arguments: { filePath, content } })}`,
  (file, content) =>
    `<function=write>\n<parameter=filePath>\n${file}\n</parameter>\n<parameter=content>\n${content}\n</parameter>\n</function>`,
  (file, content) =>
    `<tool_call>write<arg_key>filePath</arg_key><arg_value>${file}</arg_value><arg_key>content</arg_key><arg_value>${content}</arg_value></tool_call>`,
  (filePath, content) => `[TOOL_CALLS]write[ARGS]${JSON.stringify({ filePath, content })}`,
  (file, content) => `<|tool_call>call:write{filePath:<|"|>${file}<|"|>,content:<|"|>${content}<|"|>}`,
]
/** A format without escapes cannot hold its own delimiters. */
const content = hardText.filter((text) => !/<\/parameter>|<\/arg_value>|<\|"\|>/.test(text))

test("a call written as text writes exactly its content, or nothing", async () => {
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...FORMATS), content, async (format, content) => {
      const { runs } = await repairTurn({ text: format("a.txt", content) }, { chunk: 5 })
      const isClear = !/<parameter=|arg_key>/.test(content)
      if (isClear || runs.length) expect(runs).toEqual([{ tool: "write", args: { filePath: "a.txt", content } }])
    }),
    runs,
  )
})

test("and it never runs when it is cut, even if the server says that it is whole", async () => {
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...FORMATS), content, fc.nat(), async (format, content, cut) => {
      const text = format("a.txt", content)
      expect((await repairTurn({ text: text.slice(0, cut % text.length), finish: "stop" })).runs).toEqual([])
    }),
    runs,
  )
})
