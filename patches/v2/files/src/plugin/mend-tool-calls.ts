import { calls } from "../toolmend/hosts/v2/calls.js"
import { builtIn } from "./built-in.js"

/** Repairs malformed tool calls before they are validated, and refuses those that were cut off. */
export const withMendToolCalls = builtIn(calls)
