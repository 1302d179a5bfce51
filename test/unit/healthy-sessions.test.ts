// The sessions of the differential test without OpenCode, so that far more seeds can be tried.
import path from "node:path"
import { expect, test } from "bun:test"
import fc from "fast-check"
import { runs } from "../support/arbitraries"
import { healthySession } from "../support/healthy/session"
import { anyStep } from "../support/healthy/steps"
import { readReply } from "../support/repair"
import { pipelineWith } from "../support/pipeline"
import { requestOffering } from "../support/tools"
import { apply } from "./files/apply"

test("healthy writes and edits land as they were sent", async () => {
  const property = fc.asyncProperty(anyStep, async (step) => {
    const files = new Map<string, string>()
    for (const { name: tool, args } of step("own").flat() as any[]) {
      if (tool !== "write" && tool !== "edit") continue
      const before = files.get(args.filePath)
      const ended = (text: string) => (before?.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text)
      const after = args.content ?? before!.split(ended(args.oldString)).join(ended(args.newString))
      expect(await apply({ name: path.basename(args.filePath), before, read: true, args })).toBe(after)
      files.set(args.filePath, after)
    }
  })
  await fc.assert(property, runs)
})

test("healthy replies go on unchanged, and none is asked again", async () => {
  const essence = ({ text, reasoning, calls }) => ({ text, reasoning, calls })
  const property = fc.asyncProperty(fc.noShrink(fc.nat()), async (seed) => {
    for (const { events, breaks } of healthySession(seed, { major: 1 } as any, 1)) {
      if (breaks || !Array.isArray(events)) continue
      const { respond, logged, failures } = pipelineWith()
      const sent = readReply(events.join("").replaceAll("\r\n", "\n"))
      const request = requestOffering()
      const offered = request.tools!.map((tool) => tool.function.name)
      if (!sent.calls.every(({ name }) => offered.includes(name))) continue
      let requests = 0
      const response = await respond(request, async () => (requests++, new Response(events.join(""))))
      expect(essence(readReply((await response.text()).replaceAll("\r\n", "\n")))).toEqual(essence(sent))
      const news = logged.filter(({ event }) => !/^(?:window|limit|usage)$/.test(event))
      expect({ requests, news, failures }).toEqual({ requests: 1, news: [], failures: [] })
    }
  })
  await fc.assert(property, { ...runs, numRuns: Math.ceil(runs.numRuns / 100) })
})
