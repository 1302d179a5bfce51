import type { Schema } from "./json-schema"

const on = (description: string) => ({ type: "boolean", default: true, description }) as const
const names = (description: string, initial: readonly string[]) =>
  ({ type: "array", items: { type: "string" }, default: initial, description }) as const

/** The one definition of the options: their type, defaults, validation and published JSON Schema follow from it. */
export const optionsSchema = {
  type: "object",
  additionalProperties: false,
  properties: {
    repair: on("Repair tool calls, and refuse unsafe ones with an explanation."),
    textCalls: on("Run calls that the model wrote as text or reasoning."),
    bareJsonCalls: {
      type: "string",
      enum: ["none", "read-only", "all"],
      default: "all",
      description:
        "Which tools a call written as plain JSON, with no template markers, may reach under the rules for text.",
    },
    askAgain: on("Ask the model again, up to three times, when its reply is no answer."),
    loopGuard: on("Warn a model that repeats a call with the same result, and then end the turn."),
    commandGuard: on("Keep git from waiting for an editor, and stop once a command that would hang or empty a file."),
    mendRequests: on(
      "Send a request that the server rejects again in a shape that it takes, and wait for a slow server.",
    ),
    includeProviders: names("Providers whose traffic is repaired even though they do not look OpenAI-compatible.", []),
    excludeProviders: names("Providers whose traffic is left alone. Their arguments are still repaired.", []),

    fileGuard: on(
      "Check edits, writes and paths against the files: repair what has one reading, and stop what loses work.",
    ),

    context: on("Keep the context inside the model's window. Off switches off every option of this group."),
    compactAt: {
      type: "integer",
      minimum: 1000,
      description:
        "Compact at this many tokens, or sooner if the window is known to be too small for that. " +
        "Not for hosted models, or those with limit.input or a limit.context of 0.",
    },
    defaultLimit: on("Compact at 60,000 tokens when nothing says what a model's window is."),
    askServer: on("Ask the provider's own server which window it has loaded."),
    learnWindow: on("Take the window from the server's overflow error."),
    recoverOverflow: on(
      "After an overflow error, ask for a shorter reply, compact, or on 1.x shorten the request for a summary.",
    ),
    estimateUsage: on("Estimate token usage when the server reports none or has dropped messages (1.x)."),
    compactOnEmptyCalls: on(
      "After two empty calls in a row past 32,000 tokens, compact and lower the model's point. Under a declared limit, only advise it.",
    ),
    compactionGuard: on(
      "Do not compact after a finished answer. Where compacting cannot help, raise the point or stop, and name the server's setting.",
    ),
    fitResults: on("Cut a tool's result that does not fit the window, and tell the model how to get the rest."),
    checkSummaries: on("Ask again for a summary that is none, and add the user's latest request to it word for word."),

    shortPrompt: {
      type: "boolean",
      description:
        "Send a short system prompt and short descriptions of the built-in tools. " +
        "If this is not set, they are sent where OpenCode's own would take over a third of the window.",
    },

    smallAgent: on("Offer the agent named small, which saves a small model's code blocks to the files."),

    diagnostics: on("Show the model only the LSP errors that it has not seen."),
    cap: { type: "integer", minimum: 0, default: 3, description: "New diagnostics shown inline. 0 spills them all." },
    tools: names("The tools whose diagnostics are trimmed.", ["write", "edit", "apply_patch"]),
    tmpDir: {
      type: "string",
      minLength: 1,
      description:
        "Where spilled diagnostics go, from the project. By default OpenCode's tool-output directory; " +
        "any other outside the project needs the external_directory permission.",
    },

    summary: on("After a turn in which toolmend did something, say what in one line."),
    log: on("Append events to plugin-schema-fix.log in OpenCode's data directory."),
  },
} as const satisfies Schema

type Definitions = (typeof optionsSchema)["properties"]
type Primitives = { boolean: boolean; integer: number; string: string; array: readonly string[] }
type ValueOf<Definition extends { type: keyof Primitives }> = Definition extends { enum: readonly (infer Choice)[] }
  ? Choice
  : Primitives[Definition["type"]]

/** What a user may write. */
export type Options = { [Name in keyof Definitions]?: ValueOf<Definitions[Name]> }

/** The options with their defaults filled in. */
export type Settings = {
  readonly [Name in keyof Definitions]:
    ValueOf<Definitions[Name]> | (Definitions[Name] extends { default: unknown } ? never : undefined)
}
