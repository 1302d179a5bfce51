import { describe, expect, test } from "bun:test"
import { FORMATS } from "../../../../plugin/features/calls/text/formats"
import { call, samples } from "./samples"
import { watch } from "./watch"

test.each(Object.keys(FORMATS))("the row %s is needed by its sample", async (name) => {
  const rows = { ...FORMATS }
  FORMATS[name] = {}
  try {
    // The query has the parser load afresh, and so build its patterns from the changed table.
    const { readTextCalls } = await import(`../../../../plugin/features/calls/text/parser.ts?without=${name}`)
    const { is, calls } = readTextCalls(samples[name])
    expect([is, calls[0]?.name]).not.toEqual(["calls", call.name])
  } finally {
    Object.assign(FORMATS, rows)
  }
})

describe.each(Object.entries(samples))("%s", (_, sample) => {
  const lead = "I will search the sources.\n"

  test("is read whole", () => {
    expect(watch([sample])).toMatchObject({ calls: [call], shown: "", held: sample })
  })

  test("is read at any split, and only the prose is shown", () => {
    const text = lead + sample
    const splits = Array.from(text, (_, at) => [text.slice(0, at), text.slice(at)])
    for (const pieces of [...splits, text]) expect(watch(pieces)).toMatchObject({ calls: [call], shown: lead })
  })

  test("is read twice in a row", () => {
    expect(watch(`${sample}\n${sample}`).calls).toEqual([call, call])
  })

  test("gives no part of a call when it is cut off, and loses no text", () => {
    for (let length = 0; length < sample.length; length++) {
      const { calls, shown, held } = watch([sample.slice(0, length)])
      expect([[], [call]]).toContainEqual(calls)
      expect(shown + held).toBe(sample.slice(0, length))
    }
  })

  test("stays text in a code block", () => {
    const text = `${lead}\`\`\`\n${sample}\n\`\`\``
    expect(watch(text)).toMatchObject({ calls: [], shown: text })
  })
})
