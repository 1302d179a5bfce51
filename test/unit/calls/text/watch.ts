import { TextCallDetector } from "../../../../plugin/features/calls/text/detector"

/** Plays a reply to a detector. `shown` is what the user sees if the calls run, and `held` the rest. */
export function watch(pieces: Iterable<string>) {
  const detector = new TextCallDetector()
  const streamed = Array.from(pieces, (piece) => detector.push(piece)).join("")
  const end = detector.end()
  const calls = end.calls.map((call) => ({ name: call.name, arguments: JSON.parse(call.arguments) }))
  return { ...end, calls, shown: streamed + end.shown, held: detector.flush() }
}
