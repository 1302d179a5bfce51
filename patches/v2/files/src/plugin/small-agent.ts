import { smallAgent } from "../toolmend/hosts/v2/small-agent.js"
import { builtIn } from "./built-in.js"

/** Adds an agent that saves a small model's code blocks. */
export const withSmallAgent = builtIn(smallAgent)
