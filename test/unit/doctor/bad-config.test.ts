// What doctor finds with no OpenCode to ask. test/e2e/doctor.test.ts has OpenCode's own verdict.
import { expect, test } from "bun:test"
import { badConfigFindings } from "../../../scripts/doctor/config/findings"
import { parseConfig } from "../../../scripts/install/config-file"
import type { Major } from "../../../scripts/install/locations"

const FILE = "/no such folder/opencode.jsonc"

function check(text: string, major: Major = 1) {
  const config = { path: FILE, scope: "global" as const, readBy: [major], ...parseConfig(text, FILE) }
  return badConfigFindings({ major, configs: [config], merged: {}, plugins: [], unreadable: [] })
}
const provider = (fields: string) => `\uFEFF// mine\r\n{"provider": {"p": {\r\n${fields}}}}`
const model = (fields: string) => provider(`"models": {"org/m": {${fields}}}`)

test.each([
  [model('"limit": {"context": "32768", "output": 1}'), "limit.context must be of type number, not string", "quotes"],
  [model('"limit": {"context": 32768}'), "limit.output is missing", "Add it"],
  [model('"limit": 32768'), "limit must be of type object", "Correct"],
  [model('"limits": {"context": 1}'), "org/m.limits means nothing", '"limit": {'],
  [model('"contextWindow": 32768'), "contextWindow means nothing", '"limit": {'],
  [model('"options": {"limit": {"context": 1}}'), "options.limit means nothing", '"limit": {'],
  [provider('"baseURL": "http://127.0.0.1"'), "provider.p.baseURL means nothing", '"options"'],
  [provider('"options": {"baseUrl": "http://127.0.0.1"}'), "baseUrl means nothing", '"baseURL"'],
  [provider('"options": {"baseURL": "localhost:11434/v1"}'), "baseURL is no URL", "http://"],
  [provider('"options": {"apiKey": "{file:key}"}'), "/no such folder/key, which is no file", "Correct"],
  [provider('"models": {"a": {}},\r\n"models": {"b": {}}'), "provider.p.models is given again on line 4", "Merge"],
])("%j is a problem on its line", async (text, cause, fix) => {
  const findings = await check(text)
  expect(findings).toMatchObject([{ id: "bad-config", level: "problem", subject: FILE, line: 3 }])
  expect(findings[0].message).toStartWith(`${FILE}: line 3: `)
  expect(findings[0].message).toContain(cause)
  expect(findings[0].fix).toContain(fix)
})

test.each([
  model('"limit": {"context": 0, "output": 0}, "options": {"num_ctx": 1}'),
  provider('"options": {"baseURL": "${HOST}/v1", "apiKey": "{env:UNSET}"}, "models": {"limits": {}, "context": {}}'),
  '{\n  // "a": "{file:gone}",\n  "//": "one", "//": "two"\n}',
])("%j is sound", async (text) => {
  expect([await check(text, 1), await check(text, 2)]).toEqual([[], []])
})

test("each major is held to its own rules", async () => {
  const native = (limit: string) => `{"providers": {"p": {"models": {"m": {"limit": ${limit}}}}}}`
  expect(await check(native('{"context": 1}'), 2)).toEqual([])
  expect((await check(native('{"context": "1"}'), 2))[0].message).toEndWith("OpenCode skips the entry that holds it.")
  expect((await check("// only a comment", 1))[0].message).toEndWith("OpenCode will not start.")
  expect(await check("// only a comment", 2)).toEqual([])
})
