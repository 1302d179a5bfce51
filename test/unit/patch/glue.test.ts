import { expect, test } from "bun:test"
import fs from "node:fs"
import path from "node:path"
import { repository } from "../../support/builds"
import { temporaryCheckouts } from "../../support/checkouts"
import { standIn } from "../../support/stand-in"

const checkoutOf = temporaryCheckouts()

test("a feature that fails to mount on 1.x is logged, and the next still starts", async () => {
  const tree = checkoutOf({ ...standIn, ".opencode/toolmend.json": '{ "log": false }' })
  tree.patch("apply", "--only", "4,6")
  tree.edit("src/toolmend/hosts/v1/calls.ts", () => 'export const calls = () => { throw new Error("broken") }')
  fs.symlinkSync(path.join(repository, "node_modules"), tree.at("node_modules"))
  const load = (name: string) => import(tree.at(`packages/opencode/src/plugin/${name}.ts`))
  const logged: object[] = []
  const client = { app: { log: async ({ body }) => logged.push(body) } }
  const input = { client, directory: tree.root, worktree: tree.root }

  expect(await (await load("mend-tool-calls")).MendToolCallsPlugin(input)).toEqual({})
  expect(logged).toMatchObject([{ level: "error", message: "failed to load mend-tool-calls: Error: broken" }])
  const hooks = await (await load("new-diagnostics-only")).NewDiagnosticsOnlyPlugin(input)
  expect(Object.keys(hooks)).toContain("tool.execute.after")
})
