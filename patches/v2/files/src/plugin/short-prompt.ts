import { prompt } from "../toolmend/hosts/v2/prompt.js"
import { builtIn } from "./built-in.js"

/** Shortens the system prompt and the built-in tools' descriptions for a model with a small window. */
export const withShortPrompt = builtIn(prompt)
