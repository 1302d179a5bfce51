import { smallAgent } from "../toolmend/hosts/v1/small-agent"
import { builtIn } from "./built-in"

/** Adds an agent that saves a small model's code blocks. */
export const SmallAgentPlugin = builtIn("small-agent", smallAgent)
