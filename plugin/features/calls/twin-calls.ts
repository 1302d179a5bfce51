import { identityOfCall } from "../../pipeline/call-identity"
import type { Call } from "../../pipeline/wire/events"

/** Shortens each run of identical calls to `length`. A call that comes back after a different one is meant. */
export function withShortRuns<Each extends Call>(calls: Each[], length: number): Each[] {
  if (calls.length <= length) return calls
  const identities = calls.map(identityOfCall)
  let copies = 0
  return calls.filter((_, at) => (copies = identities[at] === identities[at - 1] ? copies + 1 : 1) <= length)
}
