import type { Settings } from "../../runtime/options"

/** The most that a first request takes with the short prompt, before the user's own instructions and tools. */
export const SHORT_PROMPT_TOKENS = 2000

/** `ownTokens` is the size of the system prompt and the tools as OpenCode would send them. */
export function usesShortPrompt(
  { shortPrompt }: Pick<Settings, "shortPrompt">,
  window: number | undefined,
  ownTokens: number,
): boolean {
  return shortPrompt ?? (window !== undefined && ownTokens > window / 3)
}
