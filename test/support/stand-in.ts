/**
 * A small tree with the shapes that the patches match, written from their patterns.
 * Its source files run, so that the patched glue can be called.
 */
const files = {
  "package.json": `{
  "name": "opencode",
  "version": "1.18.0",
  "type": "module",
  "dependencies": { "@opencode-ai/plugin": "*", "diff": "*", "effect": "*", "jsonc-parser": "*", "xdg-basedir": "*" }
}
`,

  "src/tool/json-schema.ts": `export const ToolJsonSchema = {
  fromSchema: (fields) => ({ type: "object", properties: fields, required: Object.keys(fields) }),
}
`,

  "src/tool/write.ts": `export const Parameters = {
  content: { type: "string" },
  filePath: { type: "string" },
}
`,

  "src/tool/tool.ts": `import assert from "node:assert"

/** Makes a tool report why its decoder rejects a call. */
export function wrap(subject) {
  subject.execute = (call, _context) => {
    const rejection = subject.decode(call)
    assert(rejection)
    return {
      detail: subject.formatValidationError ? subject.formatValidationError() : String(rejection),
    }
  }
  return subject
}
`,

  "src/provider/provider.ts": `import assert from "node:assert"

export function describeModel(known) {
  assert(known)
  const parsedModel = {
    price: { output: known.price ?? 0 },
    limit: {
      context: known.context ?? 0,
      input: known.input,
      output: known.output ?? 0,
    },
  }
  return parsedModel
}
`,

  "src/plugin/index.ts": `import type { PluginInput } from "@opencode-ai/plugin"

const Effect = {
  *promise(start) {
    return yield start()
  },
}

function* steps(host, loaded, settings) {
  const input: PluginInput = host
  const hooks = []
  for (const each of loaded) hooks.push(yield each(input))

  // Every plugin sees the settings.
  for (const set of hooks) yield set.config?.(settings)
  return hooks
}

export async function startPlugins(host, external, settings) {
  const run = steps(host, external, settings)
  let step = run.next()
  while (!step.done) step = run.next(await step.value)
  return step.value
}
`,

  "test/tool/parameters.test.ts": `test("read", check)
test("write", check)
`,

  "test/tool/__snapshots__/parameters.test.ts.snap": `exports[\`(stand-in) other 1\`] = \`[
  "content",
  "filePath",
]\`;

exports[\`(stand-in) write 1\`] = \`[
  "content",
  "filePath",
]\`;
`,

  "test/provider/provider.test.ts": `check(
  "a title",
  Effect.gen(function* () {
    expect(found.context).toBe(0)
    expect(found.output).toBe(0)
  }),
  { config: { provider: { "no-limit": {} } } },
)
`,
}

export const standIn: Record<string, string> = Object.fromEntries(
  Object.entries(files).map(([name, text]) => [`packages/opencode/${name}`, text]),
)
