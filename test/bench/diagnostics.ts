import { stock, withPlugin, type Target } from "../support/builds"
import { EditedProject } from "../support/edited-project"
import { broken, digest, numbered } from "../support/toy-language"
import { edit, playWithTypeScript, wrong } from "../support/typescript-session"

const EDITS = 20
const REPEATS = 15

export async function run() {
  const before = await session(stock.v1)
  const after = await session(withPlugin.v1)
  console.log(`${EDITS} edits of a file with 50 old errors, on real OpenCode with typescript-language-server`)
  console.table({ stock: before, toolmend: after })
  console.log(`toolmend / stock: ${(after.characters / before.characters).toFixed(2)} (aim: at most 0.20)\n`)

  const rows: Record<string, object> = {}
  for (const count of [1000, 10_000]) {
    const distinct = await milliseconds(numbered("name", count))
    const identical = await milliseconds(Array.from({ length: count }, () => "name"))
    rows[count] = { "distinct messages, ms": distinct, "one message, ms": identical }
  }
  console.log(`One edit at both ends of a file with this many diagnostics, median of ${REPEATS}`)
  console.table(rows)
}

/** Every edit shifts the old errors, and every fourth adds one at the end of the file. */
async function session(target: Target) {
  const turns = numbered("step", EDITS).map((name, index) =>
    index % 4 === 3
      ? edit("a.ts", "// end", `${name}\n// end`)
      : edit("a.ts", "export {}", `export {}\nexport const ${name} = 1`),
  )
  const files = { "a.ts": wrong(...numbered("old", 50), "// end") }
  const { results } = await playWithTypeScript(target, { files, turns })
  const caught = results.filter((result, index) => result.includes(`'step${index}'`))
  return { characters: results.join("").length, "new errors shown, of 5": caught.length }
}

/** Times both hooks, with their reading of the file. */
async function milliseconds(names: string[]) {
  using project = new EditedProject()
  let text = broken(...names)
  await project.change("a", text)
  const times: number[] = []
  for (const step of numbered("step", REPEATS)) {
    text = `${step}\n${text}${broken(step)}`
    project.nextReply()
    let elapsed = -performance.now()
    const finish = await project.begin("a", { alter: () => (elapsed -= performance.now()) })
    elapsed += performance.now()
    project.save("a", text)
    const output = await finish()
    times.push(elapsed + performance.now())
    if (digest(output).shown.length !== 1) throw new Error("the benchmark's edit should show exactly one error")
  }
  return Number(times.sort((one, other) => one - other)[REPEATS >> 1].toFixed(1))
}
