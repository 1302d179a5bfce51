import { isDeepStrictEqual } from "node:util"
import { pathName } from "../../../plugin/runtime/json-schema"
import { lineAt } from "../../install/json-edit"
import type { Major } from "../../install/locations"
import type { Config } from "../../install/setup"
import type { Build } from "../../sandbox/sandbox"
import type { Effective } from "../effective"
import { problem, warning, type Finding } from "../finding"
import { askOpenCode } from "./ask-opencode"
import type { Fault } from "./fault"
import { ownFaults } from "./own-checks"

/** What OpenCode would reject or misread in the configs. Without a `build` to ask, only the usual mistakes. */
export async function badConfigFindings({ major, configs, unreadable }: Effective, build?: Build): Promise<Finding[]> {
  const found = unreadable.map(({ file, message }): Finding => {
    const finding = problem("bad-config", message, "Correct it. Until then, what it sets is not checked.", file)
    return { ...finding, line: Number(/: line (\d+)/.exec(message)?.[1] ?? 1) }
  })
  for (const config of configs.filter(({ text }) => text)) {
    const own = ownFaults(config, major)
    const isWorthAsking = build && Object.keys(config.value).some((key) => key !== "$schema")
    // A sandbox that cannot be made is reported with the test run.
    const judged = isWorthAsking ? await askOpenCode(build, config.value, own).catch(() => []) : []
    const further = judged.filter(({ at }) => !own.some((each) => isDeepStrictEqual(each.at, at)))
    found.push(...[...own, ...further].map((fault) => findingOf(fault, config, major)))
  }
  return found
}

function findingOf(fault: Fault, config: Config, major: Major): Finding {
  const { at, effect, cause, fix = "Correct it.", line = lineAt(config.text, [...at]) } = fault
  const outcome = major === 1 ? " OpenCode will not start." : " OpenCode skips the entry that holds it."
  const what = at.length ? `${pathName(at)} ${cause}` : cause
  const message = `${config.path}: line ${line}: ${what}.${effect === "invalid" ? outcome : ""}`
  return { ...(effect === "ignored" ? warning : problem)("bad-config", message, fix, config.path), line }
}
