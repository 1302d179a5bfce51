import { context } from "../toolmend/hosts/v2/context.js"
import { builtIn } from "./built-in.js"

/** Derives a local model's limits from the window that its server has loaded. */
export const withRealContextWindow = builtIn(context)
