import { expect, test } from "bun:test"
import { countIn, RepetitionDetector } from "../../../plugin/features/retry/repetition"

/** How many characters were out when the detector fired. */
function firesAt(channel, stream, size = 7, prompt = "Write the lines.") {
  const detector = new RepetitionDetector(channel, countIn(prompt))
  for (let at = 0; at < stream.length; at += size) if (detector.push(stream.slice(at, at + size))) return at + size
  return Infinity
}

const rows = (count, row) => Array.from({ length: count }, (_, index) => row(index)).join("\n")
const write = (content) => JSON.stringify({ filePath: "data.txt", content })
const scramble = (index) => Bun.hash.crc32(String(index))
const PARAGRAPH = rows(8, (index) => `Option ${scramble(index)} might work, but I should weigh it again.`) + "\n\n"
const THOUGHTS = [
  "Wait, let me look at this once more.",
  "Actually, the edit is fine as it is.",
  "Hmm, but is it really?",
]

const ENDLESS = {
  "a character": "!".repeat(60_000),
  "blank lines": "\n".repeat(60_000),
  "a phrase": "Wait, I should check the file again. ".repeat(1_500),
  "a Chinese phrase": "让我再检查一下。".repeat(7_000),
  "a short line": "x = 1\n".repeat(10_000),
  "a paragraph": PARAGRAPH.repeat(150),
  "lines in any order": rows(3_000, (index) => THOUGHTS[scramble(index) % 3]),
}

for (const [name, stream] of Object.entries(ENDLESS)) {
  test(`stops ${name}`, () => {
    expect(firesAt("text", stream)).toBeLessThan(stream.length / 4)
    expect(firesAt("reasoning", stream)).toBeLessThan(stream.length / 4)
    expect(firesAt("arguments", write(stream))).toBeLessThan(40_000)
  })
}

test.each([
  ["400 rows of zeros", "0,0,0,0,0,0\n".repeat(400)],
  ["200 identical lines", "All work and no play makes Jack a dull boy.\r\n".repeat(200)],
  ["an array of zeros", `[${"0, ".repeat(1_024)}]`],
  ["numbered rows", rows(20_000, (index) => `${index},0,0,0,0,0,0,0,0,0,false,null`)],
  ["a table", rows(2_000, (index) => `| item ${index} | yes | no | ${"-".repeat(60)} |`)],
  [
    "fixtures",
    JSON.stringify(
      Array.from({ length: 2_000 }, (_, id) => ({ id, role: "user", tags: [] })),
      null,
      2,
    ),
  ],
  ["three drafts of a long passage", rows(400, (index) => `const v${index} = ${scramble(index)}`).repeat(3)],
])("lets through %s", (_, content) => {
  expect(firesAt("text", content, 7, "Write 200 of them.")).toBe(Infinity)
  expect(firesAt("arguments", write(content))).toBe(Infinity)
})

test("a file may hold more identical lines than prose", () => {
  expect(firesAt("arguments", write("0,0,0,0,0,0\n".repeat(1_000)))).toBe(Infinity)
  expect(firesAt("arguments", write("All work and no play makes Jack a dull boy.\n".repeat(250)))).toBe(Infinity)
})

test.each([
  ["arguments", write("// TODO: check this again\n".repeat(600))],
  ["text", rows(400, (index) => `${index + 1}. Check the file again.`)],
])("lines of words in %s get less room unless the user names a count", (channel, stream) => {
  expect(firesAt(channel, stream, 7, "Fix the test.")).toBeLessThan(12_000)
  expect(firesAt(channel, stream, 7, "Write 400 such lines.")).toBe(Infinity)
})

test.each([
  [96, "Write seats.json with 96 free seats."],
  [250, "Fill the hall with free seats."],
  [1_500, "Write 1,500 free seats."],
])("a file of %d equal records is written, indented or not: %j", (count, prompt) => {
  const seats = Array.from({ length: count }, () => ({ status: "available", customer: null, category: "standard" }))
  for (const indent of [0, 2]) {
    expect(firesAt("arguments", write(JSON.stringify(seats, null, indent)), 7, prompt)).toBe(Infinity)
  }
})

test("rows of data need no count", () => {
  expect(firesAt("arguments", write("0,0,0,0,0,0\n".repeat(1_000)), 7, "Add an empty map.")).toBe(Infinity)
})

test("notices repetition after a long healthy start", () => {
  const start = rows(30_000, (index) => `line ${scramble(index)}`)
  const after = firesAt("text", start + ENDLESS["a phrase"]) - start.length
  expect(after).toBeWithin(0, 5_000)
})

test("fires in the same place however the stream is cut, and stays fired", () => {
  const stream = write(ENDLESS["a short line"])
  const exact = firesAt("arguments", stream, 1)
  for (const size of [2, 3, 37, 5_000]) expect(firesAt("arguments", stream, size)).toBe(Math.ceil(exact / size) * size)
  const detector = new RepetitionDetector("text", 0)
  expect([detector.push(stream), detector.push("Something new.")]).toEqual([true, true])
})
