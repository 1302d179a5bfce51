import { expect, test } from "bun:test"
import fc from "fast-check"
import { EventReader } from "../../../plugin/pipeline/wire/event-reader"
import { readEvent } from "../../../plugin/pipeline/wire/read-event"
import { hardText, runs } from "../../support/arbitraries"
import { streamOf, STREAM_FORMATS } from "../../support/healthy/stream-formats"

function expectAsInFull(texts: string[]) {
  const reader = new EventReader()
  const bare = (events) => events.map(({ chunk: _chunk, ...event }) => event)
  expect(texts.flatMap((text) => bare(reader.read(text)))).toEqual(texts.flatMap((text) => bare(readEvent(text))))
}

test("parsing only the piece gives the events of a full parse, in every server's format", () => {
  const format = fc.constantFrom(...Object.values(STREAM_FORMATS))
  const property = fc.property(hardText, hardText, hardText, format, (reasoning, text, args, server) => {
    const calls = ["a", "b"].map((id) => ({ id, name: "write", arguments: args }))
    const events = streamOf({ reasoning, text, calls, finish: "stop", completionTokens: 1 }, server, 4)
    expectAsInFull(events.map((event) => event.trimEnd()))
  })
  fc.assert(property, runs)
})

test.each([
  ['{"content":"a"}', '{"content":"b","reasoning":"c"}'],
  ['{"content":"a"}', '{"content":""}', '{"content":null}', '{"content":7}'],
  ['{"other":{"content":"a"},"content":"a"}', '{"other":{"content":"b"},"content":"a"}'],
  ['{"reasoning":"a","reasoning_content":"a"}', '{"reasoning":"b","reasoning_content":"a"}'],
  ['{"content": "\\u00e9"}', '{"content": "b"}', '{"content": "\\u00e8"}'],
])("an event that only resembles the one before is read in full: %s", (...deltas) => {
  expectAsInFull(deltas.map((delta) => `data: {"choices":[{"delta":${delta}}]}`))
})
