import { expect, test } from "bun:test"
import fc from "fast-check"
import { withLastingNotes, type UserMessage } from "../../../plugin/features/prompt/history"
import { PLAN_ENDED_NOTE } from "../../../plugin/features/prompt/wording"

const REMINDER = "<system-reminder>OpenCode's own.</system-reminder>"
const withheld = [{ name: "general", description: "Does anything." }]
const said = (agent: string, text: string | undefined = "go", day = "Monday") => ({ agent, text, day })

/** The request that 1.x sends for the last of these messages, with our notes. */
function sent(stored: UserMessage[], storesReminders = false) {
  const { agent } = stored.at(-1)!
  const hasReminder = agent === "plan" || (agent === "build" && stored.some((each) => each.agent === "plan"))
  const messages = stored.flatMap(({ text }, index) => {
    const isLatest = index === stored.length - 1
    const parts = [text ? { type: "text", text } : { type: "image_url" }] as { type: string; text?: string }[]
    if (isLatest && hasReminder) parts.push({ type: "text", text: REMINDER })
    const user = { role: "user", content: parts.length === 1 && text ? text : parts }
    // OpenCode passes a tool's image on as a message from the user.
    return isLatest ? [user] : [user, { role: "assistant", content: "ok" }, { role: "user", content: "An image:" }]
  })
  const list = ["- explore: Reads.", ...(agent === "plan" ? [] : ["- general: Does anything."]), "- review: Mine."]
  const tools = [{ function: { name: "task", description: ["Agents:", ...list].join("\n") } }]
  const reminder = hasReminder && !storesReminders ? REMINDER : undefined
  return withLastingNotes({ messages, tools }, { messages: stored, reminder, withheld })
}

test("whatever the agents and days, each request begins with the one before and says which mode and day it is", () => {
  const message = fc.record({
    agent: fc.constantFrom("build", "plan", "custom"),
    text: fc.constantFrom("go", "go on"),
    day: fc.constantFrom("Monday", "Tuesday"),
  })
  const property = fc.property(fc.array(message, { minLength: 2, maxLength: 7 }), (stored) => {
    const [before, after] = [sent(stored.slice(0, -1)), sent(stored)]
    expect(after.messages.slice(0, before.messages.length)).toEqual(before.messages)
    expect(after.tools).toEqual(before.tools)
    const text = JSON.stringify(after.messages)
    expect(text).not.toContain(REMINDER)
    expect(text.lastIndexOf("Plan mode is on") > text.lastIndexOf(PLAN_ENDED_NOTE)).toBe(
      stored.at(-1)!.agent === "plan",
    )
    expect(text.match(/Monday|Tuesday/g)?.at(-1) ?? stored[0].day).toBe(stored.at(-1)!.day)
  })
  fc.assert(property, { seed: 1 })
})

test.each([
  ["OpenCode stores its reminders", [said("build"), said("plan")], true],
  ["the latest message has no text to find it by", [said("plan"), said("plan", "")], false],
  ["the message in plan mode cannot be found", [said("plan", ""), said("build")], false],
])("OpenCode's reminder stays, and ours are not added, where %s", (_, stored, storesReminders) => {
  const text = JSON.stringify(sent(stored, storesReminders).messages)
  expect(text).toContain(REMINDER)
  expect(text).not.toContain("Plan mode")
})
