/** The agent as OpenCode knows it. */
export const SMALL_AGENT = {
  name: "small",
  description: "For small models: name a file and a change, and the model's code block is saved to it.",
  prompt: "You are a programmer. Make the change that the user asks for, and no other.",
} as const
