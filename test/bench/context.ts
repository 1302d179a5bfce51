import { planLimits } from "../../plugin/window/plan-limits"
import { maxTokensOf, ownPromptTokens, promptBytes } from "../../plugin/window/token-estimate"
import { watchReply } from "../../plugin/window/watch-reply"
import { eventsOf } from "../../scripts/sandbox/scripted-model"

async function fastestMs(work: () => unknown) {
  let best = Infinity
  for (let round = 0; round < 30; round++) {
    const start = performance.now()
    await work()
    best = Math.min(best, performance.now() - start)
  }
  return best.toFixed(3)
}

/** What keeping the context inside the window costs for each turn. */
export async function run() {
  const results = Array.from({ length: 200 }, () => ({ role: "tool", content: 'const name = "value"\n'.repeat(100) }))
  const body = JSON.stringify({ max_tokens: 8192, messages: [{ role: "user" }, ...results], tools: [{}] })
  const events = eventsOf({ text: "word".repeat(2000) }, "call", 4).map((event) => Buffer.from(event))
  const source = () =>
    new ReadableStream({
      start(controller) {
        for (const event of events) controller.enqueue(event)
        controller.close()
      },
    })
  const through = (stream: TransformStream) => new Response(source().pipeThrough(stream)).arrayBuffer()
  const idle = async () => undefined

  console.table({
    [`measuring a request of ${Math.round(body.length / 1000)} KB`]: {
      "ours, ms": await fastestMs(() => [
        promptBytes(body),
        ownPromptTokens(body),
        maxTokensOf(body),
        planLimits({ loaded: 262_144 }, { major: 1 }),
      ]),
      "beside, ms": `${await fastestMs(() => JSON.parse(body))} (JSON.parse)`,
    },
    [`watching a reply of ${events.length} events`]: {
      "ours, ms": await fastestMs(() => through(watchReply({ error: idle, end: idle }))),
      "beside, ms": `${await fastestMs(() => through(new TransformStream()))} (an empty stream stage)`,
    },
  })
}
