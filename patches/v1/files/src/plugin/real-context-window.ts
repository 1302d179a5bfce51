import { context } from "../toolmend/hosts/v1/context"
import { builtIn } from "./built-in"

/** Derives a local model's limits from the window that its server has loaded. */
export const RealContextWindowPlugin = builtIn("real-context-window", context)
