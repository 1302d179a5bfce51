import assert from "node:assert"
import path from "node:path"
import { pathToFileURL } from "node:url"
import { bundleDropIn } from "../../scripts/install/drop-in"
import { installedCopyIn } from "../../scripts/install/installed-copy"
import type { Sandbox } from "../../scripts/sandbox/sandbox"
import { playIn, repository, sandboxFor, stock, type Target } from "../support/builds"
import { call, inDialect } from "../support/dialect"
import { inTimeSlices, type Job } from "./time-slices"
import { median } from "./timing"

const CALLS = 200
const LOADS = 5
/** 2.x is nearer the aim, so it needs the narrower interval. `t` is Student's, for 95% from that many rounds. */
const SERIES = [
  { target: stock.v2, rounds: 40, t: 2.023 },
  { target: stock.v1, rounds: 12, t: 2.201 },
]

/** Puts toolmend into a sandbox in one of its forms, and gives its folder and its entry file. */
type Form = (box: Sandbox) => { spec: string; entry: string }

const bundle = await bundleDropIn()
const FORMS: Record<string, Form> = {
  installed(box) {
    const spec = installedCopyIn(box.configDirectory)
    box.write({ "index.js": bundle }, spec)
    return { spec, entry: path.join(spec, "index.js") }
  },
  "from source": () => ({ spec: repository, entry: path.join(repository, "plugin/index.ts") }),
}

async function session(target: Target, form?: Form): Promise<Job & { box: Sandbox }> {
  const content = "A line of an ordinary file.\n".repeat(20)
  const calls = Array.from({ length: CALLS }, (_, at) =>
    at % 2 ? call("read", { filePath: `${at - 1}.txt` }) : call("write", { filePath: `${at}.txt`, content }),
  )
  const box = sandboxFor(target)
  const settings = { turns: inDialect(target, calls), plugins: form ? [form(box)] : [], chunk: 16, timeoutMs: 600_000 }
  // Only the first start on a machine makes OpenCode's database and transpiles the plugin.
  await playIn(box, target, { plugins: settings.plugins })
  async function run() {
    const { results, log } = await playIn(box, target, settings)
    assert.equal(results.length, CALLS)
    assert.equal(log.includes(" loaded"), form !== undefined)
  }
  return { box, mark: box.home, run }
}

/** Loads toolmend from inside another plugin, so that the time is taken in OpenCode's own runtime. One time for each start. */
async function timeLoads(target: Target, form: Form) {
  const box = sandboxFor(target)
  try {
    const probe = path.join(box.root, "probe")
    const entry = JSON.stringify(pathToFileURL(form(box).entry).href)
    const source = `import fs from "node:fs"
      const timed = (name) => async (host) => {
        if (name === "setup" && !host.tool) return
        const start = performance.now()
        const hooks = await (await import(${entry})).default[name](host)
        fs.writeFileSync(${JSON.stringify(path.join(box.project, "ms"))}, String(performance.now() - start))
        return hooks
      }
      export default { id: "probe", server: timed("server"), setup: timed("setup") }`
    box.write({ "index.js": source, "package.json": '{"type": "module", "main": "index.js"}' }, probe)
    const times = []
    while (times.length <= LOADS)
      times.push(Number((await playIn(box, target, { plugins: [{ spec: probe }] })).files.ms))
    return times
  } finally {
    box.remove()
  }
}

/** One run varies by more than the plugin costs, so the ratio is the geometric mean of the rounds, with its interval. */
function ratioOf(mended: number[], plain: number[], t: number) {
  const logs = mended.map((ms, index) => Math.log(ms / plain[index]))
  const sum = (values: number[]) => values.reduce((a, b) => a + b)
  const mean = sum(logs) / logs.length
  const margin = t * Math.sqrt(sum(logs.map((each) => (each - mean) ** 2)) / (logs.length - 1) / logs.length)
  const [ratio, low, high] = [mean, mean - margin, mean + margin].map((each) => Math.exp(each).toFixed(3))
  return `${ratio} (${low} to ${high})`
}

export async function run() {
  for (const { target, rounds, t } of SERIES) {
    const sides = [undefined, ...Object.values(FORMS)].map((form) => ({ form, times: [] as number[] }))
    for (let round = 0; round < rounds; round++) {
      // Each side starts first in turn.
      const order = sides.map((_, index) => sides[(index + round) % sides.length])
      const jobs = await Promise.all(order.map(({ form }) => session(target, form)))
      const times = await inTimeSlices(jobs).finally(() => jobs.forEach(({ box }) => box.remove()))
      order.forEach((side, index) => side.times.push(times[index]))
    }
    const [plain, ...mended] = sides.map(({ times }) => times)
    const rows = []
    for (const [index, [name, form]] of Object.entries(FORMS).entries()) {
      const [first, ...later] = await timeLoads(target, form)
      rows.push({
        build: target.name,
        plugin: name,
        [`${CALLS} calls on stock, s`]: (median(plain) / 1000).toFixed(1),
        "ratio (aim <= 1.03)": ratioOf(mended[index], plain, t),
        "first load, ms": first.toFixed(0),
        "later loads, ms (aim < 50)": median(later).toFixed(0),
      })
    }
    console.table(rows)
  }
}
