import type { Schema } from "../../plugin/runtime/json-schema"
import { offer } from "../../plugin/features/calls/tools"
import type { ChatRequest } from "../../plugin/pipeline/wire/chat"

const text = { type: "string" }
const flag = { type: "boolean" }
const count = { type: "integer", minimum: 0 }
const list = (items: Schema) => ({ type: "array", items })

export function object(required: Record<string, Schema>, optional: Record<string, Schema> = {}): Schema {
  return { type: "object", properties: { ...required, ...optional }, required: Object.keys(required) }
}

/** The keys and types of OpenCode 1.x's tools. An end-to-end test checks them against what a real build offers. */
export const builtInSchemas: Record<string, Schema> = {
  apply_patch: object({ patchText: text }),
  bash: object(
    { command: text },
    { timeout: { type: "integer", exclusiveMinimum: 0, description: "milliseconds" }, workdir: text },
  ),
  edit: object({ filePath: text, oldString: text, newString: text }, { replaceAll: flag }),
  glob: object({ pattern: text }, { path: text }),
  grep: object({ pattern: text }, { path: text, include: text }),
  question: object({
    questions: list(
      object(
        { question: text, header: text, options: list(object({ label: text, description: text })) },
        { multiple: flag },
      ),
    ),
  }),
  read: object({ filePath: text }, { offset: count, limit: count }),
  skill: object({ name: text }),
  task: object({ description: text, prompt: text, subagent_type: text }, { task_id: text, command: text }),
  todowrite: object({ todos: list(object({ content: text, status: text, priority: text })) }),
  webfetch: object(
    { url: text },
    {
      format: { type: "string", enum: ["text", "markdown", "html"] },
      timeout: { type: "number", description: "seconds" },
    },
  ),
  write: object({ content: text, filePath: text }),
}

export function requestOffering(schemas: Record<string, object> = builtInSchemas): ChatRequest {
  const tools = Object.entries(schemas).map(([name, parameters]) => ({ function: { name, parameters } }))
  return { stream: true, max_tokens: 32000, messages: [], tools }
}

export const offering = (schemas: Record<string, object>) =>
  new Map(Object.entries(schemas).map(([name, schema]) => [name, offer(name, () => schema)]))
export const builtInTools = offering(builtInSchemas)
