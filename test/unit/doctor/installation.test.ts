import { expect, test } from "bun:test"
import { resolveSettings } from "../../../plugin/runtime/settings"
import { effectiveFor } from "../../../scripts/doctor/effective"
import { activityFindings } from "../../../scripts/doctor/installation"
import type { Major } from "../../../scripts/install/locations"
import { entriesOf, type Config } from "../../../scripts/install/setup"
import { repository } from "../../support/builds"

test.each([
  [1, {}, "neither the plugin nor the patches"],
  [1, { plugin: ["/gone/toolmend"] }, "names /gone/toolmend, which does not exist"],
  [1, { plugin: ["git+file:///gone/toolmend"] }, "a package that OpenCode has not fetched"],
  [1, { plugins: [repository] }, "in a place that OpenCode 1.x ignores or overrides"],
  [2, { plugins: [repository, "-toolmend"] }, "switches toolmend off"],
  [2, { plugins: ["-toolmend", repository] }, "does not load toolmend from"],
])("when %d.x runs without toolmend, %j explains it", (major, value, why) => {
  const config: Config = { path: "/config/opencode.json", scope: "global", readBy: [1, 2], text: "", value }
  const places = { projectRoot: "/project", globalDirectory: "/config", directories: [] }
  const setup = { ...places, configs: [config], plugins: entriesOf(config), unreadable: [] }
  const idle = { plugin: false, patches: [], repairs: false }
  const findings = activityFindings(setup, effectiveFor(setup, major as Major), idle, resolveSettings([]).settings)
  expect(findings).toMatchObject([{ level: "problem", message: expect.stringContaining(why) }])
})
