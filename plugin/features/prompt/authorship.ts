import { createHash } from "node:crypto"
import type { Log } from "../../runtime/log"
import { RELEASED_TEXTS } from "./released-texts"

/** Whether the text found in one of OpenCode's own places is still as OpenCode wrote it. `part` names the place. */
export type IsOriginal = (part: string, text: string) => boolean

/**
 * Another plugin can change any text before toolmend sees it, and nothing shows where its words begin. So beside other
 * plugins a text counts as OpenCode's only if a release is known to have it. Without them, its place is proof enough.
 */
export function originalityCheck(hasOtherPlugins: () => boolean, log: Log): IsOriginal {
  const logged = new Set<string>()
  return (part, text) => {
    if (!hasOtherPlugins()) return true
    const checksum = createHash("sha256").update(text).digest("hex").slice(0, 8)
    if (RELEASED_TEXTS.has(checksum)) return true
    if (!logged.has(part)) log("prompt-kept", { part, checksum })
    logged.add(part)
    return false
  }
}
