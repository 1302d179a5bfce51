/** Has the user's own OpenCode judge a copy of a config, so that the verdict follows its version. */
import { stripVTControlCharacters } from "node:util"
import { isRecord, type Path } from "../../../plugin/runtime/json-schema"
import { Sandbox, type Build } from "../../sandbox/sandbox"
import type { Fields } from "../effective"
import { droppedKeys } from "./dropped-keys"
import { pathsIn, startsWith, valueAt, type Fault } from "./fault"

const DIAGNOSTIC = /configuration \w+ diagnostic" .* path=("(?:[^"\\]|\\.)*"|\S+) kind=(\w+) action="([^"]*)"/g
const MISSING = "is missing"
const TIMEOUT_MS = 60_000
const MAX_TRIALS = 500

/** `known` are the faults that have been found already, which need no tracing. */
export async function askOpenCode(build: Build, config: Fields, known: Fault[]): Promise<Fault[]> {
  const box = new Sandbox(build)
  try {
    const value = withoutSideEffects(config)
    const { faults, echo } = await judge(box, value)
    const unexplained = faults.filter(
      ({ at }) => !known.some((each) => each.effect === "invalid" && startsWith(each.at, at)),
    )
    const traced = build.major === 2 ? await trace(box, value, unexplained) : unexplained
    const isNamed = (at: Path) => faults.some((each) => startsWith(at, each.at) || startsWith(each.at, at))
    const dropped = (echo ? droppedKeys(value, echo) : []).filter((at) => !isNamed(at))
    const fix = "Correct its spelling or place, or remove it."
    return [
      ...traced,
      ...dropped.map((at): Fault => ({ at, effect: "ignored", cause: "is ignored by this OpenCode", fix })),
    ]
  } finally {
    box.remove()
  }
}

/** A copy of the config with the same shape, but no plugin to fetch, program to start or repository to clone. */
function withoutSideEffects(config: Fields): Fields {
  const copy = structuredClone(config)
  delete copy.reference
  delete copy.references
  for (const at of pathsIn(copy)) {
    const isActive = /^plugins?\/\d+(\/0|\/package)?$|\/command\/0$/.test(at.join("/"))
    const parent = valueAt(copy, at.slice(0, -1)) as object
    if (isActive && typeof valueAt(copy, at) === "string") Reflect.set(parent, at.at(-1) ?? "", "-nothing")
  }
  return copy
}

async function judge(box: Sandbox, value: Fields): Promise<{ faults: Fault[]; echo?: Fields }> {
  box.write({ "opencode.json": JSON.stringify(value) }, box.configDirectory)
  // On 2.x the built-in plugins would act on the config, so they are switched off.
  if (box.build.major === 2) box.env.OPENCODE_CONFIG_CONTENT = JSON.stringify({ plugins: ["-*"] })
  const alone = box.build.major === 1 ? "--pure" : "--standalone"
  const { stdout, stderr } = await box.exec(["debug", "config", alone, "--print-logs"], TIMEOUT_MS)
  const said = stripVTControlCharacters(stderr)
  const paths = pathsIn(value)
  return { faults: [...rejections(said, paths), ...diagnostics(said, paths)], echo: echoIn(stdout) }
}

/** 1.x's lines, such as `↳ Expected number, got "1" provider.a.timeout`. */
function rejections(said: string, paths: Path[]): Fault[] {
  const faults = [...said.matchAll(/^↳ (.*)$/gm)].flatMap(([, line = ""]): Fault[] => {
    const unknown = /^Unrecognized keys?: (.*?) ?$/.exec(line)?.[1]?.split(", ")
    if (unknown)
      return unknown.map((key) => ({ at: [key], effect: "invalid", cause: "is no setting of this OpenCode" }))
    const missing = /^Missing key (.*)\.([^.]+)$/.exec(line)
    const at = longest(paths, (name) => (missing ? missing[1] === name : line.endsWith(` ${name}`)))
    if (missing) return [{ at: [...at, missing[2] ?? ""], effect: "invalid", cause: MISSING, fix: "Add it." }]
    const expected = /^Expected (.*?), got /.exec(line)?.[1]?.replaceAll(" | undefined", "")
    return [
      { at, effect: "invalid", cause: expected && expected.length < 100 ? `must be ${expected}` : "has a wrong form" },
    ]
  })
  // For an entry that can take several forms, it also lists what the other forms would need.
  const wrong = faults.filter(({ cause }) => cause !== MISSING)
  const isOtherForm = ({ at, cause }: Fault) =>
    cause === MISSING && wrong.some((each) => startsWith(each.at, at.slice(0, -1)))
  return faults.filter((fault) => !isOtherForm(fault))
}

/** What both majors log about a setting that they go on without. */
function diagnostics(said: string, paths: Path[]): Fault[] {
  return [...said.matchAll(DIAGNOSTIC)].map(([, where = "", kind, action = ""]): Fault => {
    // $.a.b on 2.x, and ["a","b"] on 1.x.
    const text = where.startsWith('"') ? (JSON.parse(where) as string) : where
    const dotted = text.startsWith("[") ? (JSON.parse(text) as string[]).join(".") : text.slice("$.".length)
    const at = longest(paths, (name) => dotted === name || dotted.startsWith(`${name}.`))
    if (kind === "invalid") return { at, effect: "invalid", cause: "has a wrong form" }
    return {
      at,
      effect: "ignored",
      cause: `is not used by this OpenCode (${action})`,
      fix: "Remove it, unless another OpenCode needs it.",
    }
  })
}

/** Finds the path that OpenCode names. It joins the keys with dots, and a key may hold dots too, so the longest match wins. */
function longest(paths: Path[], fits: (name: string) => boolean): Path {
  return paths.filter((at) => fits(at.join("."))).sort((a, b) => b.length - a.length)[0] ?? []
}

/** The config as OpenCode printed it back. */
function echoIn(stdout: string): Fields | undefined {
  try {
    const printed: unknown = JSON.parse(stdout)
    const echo = Array.isArray(printed)
      ? valueAt(
          printed.find((source) => valueAt(source, ["info"]) && valueAt(source, ["path"])),
          ["info"],
        )
      : printed
    return isRecord(echo) ? echo : undefined
  } catch {
    return undefined
  }
}

/**
 * 2.x names only the provider, agent or server that it skips. One more run gives it copies of each,
 * with one key left out of every copy: the deepest key whose absence helps is the wrong one.
 */
async function trace(box: Sandbox, value: Fields, faults: Fault[]): Promise<Fault[]> {
  const copy = structuredClone(value)
  const trials = faults
    .filter(({ at, effect }) => effect === "invalid" && typeof at.at(-1) === "string" && at.length > 1)
    .flatMap((fault) => pathsIn(valueAt(value, fault.at)).map((inner) => ({ fault, inner })))
    .filter(({ inner }) => typeof inner.at(-1) === "string")
    .slice(0, MAX_TRIALS)
    .map(({ fault, inner }, index) => {
      const at = [...fault.at.slice(0, -1), `trial-${index}`]
      const entry = structuredClone(valueAt(value, fault.at))
      Reflect.deleteProperty(valueAt(entry, inner.slice(0, -1)) as object, inner.at(-1) ?? "")
      Reflect.set(valueAt(copy, at.slice(0, -1)) as object, `trial-${index}`, entry)
      return { fault, inner, at }
    })
  if (!trials.length) return faults
  const { faults: again, echo } = await judge(box, copy)
  const helped = trials.filter(({ at }) => !again.some((each) => each.effect === "invalid" && startsWith(each.at, at)))
  // A trial that is missing from OpenCode's output was never judged, so it proves nothing.
  const isKept = ({ at }: { at: Path }) => JSON.stringify(echo ?? "").includes(`"${at.at(-1)}"`)
  return faults.map((fault) => {
    const [deepest] = helped
      .filter((each) => each.fault === fault && isKept(each))
      .sort((a, b) => b.inner.length - a.inner.length)
    return deepest ? { ...fault, at: [...fault.at, ...deepest.inner] } : fault
  })
}
