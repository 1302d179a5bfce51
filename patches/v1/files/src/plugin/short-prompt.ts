import { prompt } from "../toolmend/hosts/v1/prompt"
import { builtIn } from "./built-in"

/** Shortens the system prompt and the built-in tools' descriptions for a model with a small window. */
export const ShortPromptPlugin = builtIn("short-prompt", prompt)
