import { calls } from "../toolmend/hosts/v1/calls"
import { builtIn } from "./built-in"

/** Repairs malformed tool calls before they are decoded, and refuses those that were cut off. */
export const MendToolCallsPlugin = builtIn("mend-tool-calls", calls)
