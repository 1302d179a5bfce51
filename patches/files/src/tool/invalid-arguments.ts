import type { Schema } from "effect"
import { explainInvalid } from "../toolmend/calls/explain"
import { ToolJsonSchema } from "./json-schema"
import type { Tool } from "./tool"

type JsonSchema = Parameters<typeof explainInvalid>[1]

// The decoder quotes the value that it rejected, which can be a whole file.
const MAX_DECODER_LENGTH = 500
const NESTED_PATH = /\bat (\[[^\n]{1,100}\]\[[^\n]{1,100}\])\)?$/

/** The detail of an InvalidArgumentsError: what is wrong with the call, and what a right one looks like. */
export function describeInvalidArguments(
  tool: Pick<Tool.Def, "parameters" | "jsonSchema">,
  args: unknown,
  error: unknown,
) {
  const decoder = String(error)
  const detail = explain(tool, args)
  if (!detail) return decoder.length > MAX_DECODER_LENGTH ? `${decoder.slice(0, MAX_DECODER_LENGTH)}...` : decoder
  const path = NESTED_PATH.exec(decoder)?.[1]
  return path ? `${detail}.\nThe first problem is at ${path}` : detail
}

function explain(tool: Pick<Tool.Def, "parameters" | "jsonSchema">, args: unknown) {
  try {
    return explainInvalid(
      args,
      (tool.jsonSchema ?? ToolJsonSchema.fromSchema(tool.parameters as Schema.Top)) as JsonSchema,
    )
  } catch {
    // Not every schema has a JSON Schema form. The decoder's message is still right.
    return undefined
  }
}
