import { expect, test } from "bun:test"
import { CallDesk } from "../../../plugin/hosts/call-desk"
import { createRuntime } from "../../../plugin/runtime/runtime"
import { resolveSettings } from "../../../plugin/runtime/settings"
import { eventsOf } from "../../../scripts/sandbox/scripted-model"
import { builtInTools, requestOffering } from "../../support/tools"

function deskWith(options = {}, log = () => {}) {
  const desk = new CallDesk(createRuntime(resolveSettings([{ where: "here", options }]).settings, () => {}, log))
  const reply = (session: string, ...calls: object[]) => {
    desk.beginRequest(session, "local/m")
    const events = eventsOf({ calls: calls.map((args) => ({ name: "write", args })) })
    return desk.mend(session, requestOffering(), new Response(events.join(""))).text()
  }
  const refusal = (session: string) => {
    try {
      desk.admit(session, "call_0", "write", {}, builtInTools)
      return undefined
    } catch (error) {
      return (error as Error).message
    }
  }
  return { desk, reply, refusal }
}

const good = { filePath: "a", content: "" }

test("parallel sessions share no verdict, though their call ids are the same", async () => {
  const { reply, refusal } = deskWith()
  await Promise.all([reply("one", {}), reply("two", good)])
  expect([refusal("one"), refusal("two")]).toEqual([expect.stringContaining("no arguments"), undefined])
  await reply("one", good)
  expect(refusal("one")).toBeUndefined()
})

test("a run of failures is one session's, counts once a reply, and ends at a different failure", async () => {
  const { desk, reply, refusal } = deskWith()
  await reply("one", {}, {}, {}, {}, {}, {})
  await reply("two", {})
  await reply("one", {})
  expect(refusal("one")).not.toContain("in a row")
  await reply("one", {})
  expect(refusal("one")).toContain("3 times in a row")
  await reply("one", { content: "" })
  for (let count = 0; count < 5; count++) await reply("one", {})
  expect(desk.takeStop("one")).toBeUndefined()
  await reply("one", {})
  expect([desk.takeStop("two"), desk.takeStop("one"), desk.takeStop("one")]).toEqual([
    undefined,
    expect.stringContaining("write"),
    undefined,
  ])
})

test("the loop guard can be switched off", async () => {
  const { desk, reply, refusal } = deskWith({ loopGuard: false })
  for (let count = 0; count < 7; count++) await reply("one", {})
  expect([desk.takeStop("one"), refusal("one")]).toEqual([undefined, expect.not.stringContaining("in a row")])
})

test("a refusal stands even if recording it fails", async () => {
  const { reply, refusal } = deskWith({}, (event?: string) => {
    if (event !== "error") throw new Error("ours")
  })
  await reply("one", { ...good, append: true })
  expect(refusal("one")).toContain("append")
})
