import assert from "node:assert"
import fs from "node:fs"
import path from "node:path"
import { pathToFileURL } from "node:url"
import { play, repository, stock, withPlugin, type Target } from "../support/builds"
import { call, inDialect } from "../support/dialect"
import { median } from "./timing"

const CALLS = 200
const PAIRS = 20
const LOADS = 5
/** Student's t for a 95% interval from that many pairs. */
const T_95 = 2.093

async function timeRun(target: Target) {
  const content = "A line of an ordinary file.\n".repeat(20)
  const turns = Array.from({ length: CALLS }, (_, at) =>
    at % 2 ? call("read", { filePath: `${at - 1}.txt` }) : call("write", { filePath: `${at}.txt`, content }),
  )
  const start = performance.now()
  const { results } = await play(target, { turns: inDialect(target, turns), chunk: 16, timeoutMs: 600_000 })
  assert.equal(results.length, CALLS)
  return (performance.now() - start) / 1000
}

/** Loads toolmend from inside another plugin, so that the time is taken in OpenCode's own runtime. */
async function timeLoad(target: Target) {
  const { files } = await play(target, (box) => {
    const probe = path.join(box.root, "probe")
    const entry = JSON.stringify(pathToFileURL(path.join(repository, "plugin/index.ts")).href)
    const source = `import fs from "node:fs"
      const timed = (name) => async (host) => {
        if (name === "setup" && !host.tool) return
        const start = performance.now()
        const hooks = await (await import(${entry})).default[name](host)
        fs.writeFileSync(${JSON.stringify(path.join(box.project, "ms"))}, String(performance.now() - start))
        return hooks
      }
      export default { id: "probe", server: timed("server"), setup: timed("setup") }`
    fs.mkdirSync(probe)
    box.write({ "index.js": source, "package.json": '{"type": "module", "main": "index.js"}' }, probe)
    return { plugins: [{ spec: probe }] }
  })
  return Number(files.ms)
}

/** One run varies by more than the plugin costs, so the ratio is the geometric mean of pairs, with its interval. */
function ratioOf(mended: number[], plain: number[]) {
  const logs = mended.map((seconds, index) => Math.log(seconds / plain[index]))
  const sum = (values: number[]) => values.reduce((a, b) => a + b)
  const mean = sum(logs) / PAIRS
  const margin = T_95 * Math.sqrt(sum(logs.map((each) => (each - mean) ** 2)) / (PAIRS - 1) / PAIRS)
  const [ratio, low, high] = [mean, mean - margin, mean + margin].map((each) => Math.exp(each).toFixed(3))
  return `${ratio} (${low} to ${high})`
}

export async function run() {
  for (const major of ["v2", "v1"] as const) {
    const [plain, mended, loads] = [[], [], []] as number[][]
    const sides = [
      async () => plain.push(await timeRun(stock[major])),
      async () => mended.push(await timeRun(withPlugin[major])),
    ]
    for (let pair = 0; pair < PAIRS; pair++) for (const side of sides.reverse()) await side()
    for (let round = 0; round < LOADS; round++) loads.push(await timeLoad(stock[major]))
    console.table([
      {
        build: stock[major].name,
        [`${CALLS} calls, s`]: median(plain).toFixed(1),
        "with the plugin, s": median(mended).toFixed(1),
        "ratio (aim <= 1.03)": ratioOf(mended, plain),
        "load, ms (aim < 50)": median(loads).toFixed(0),
      },
    ])
  }
}
