import { beforeAll, describe } from "bun:test"
import type { Target } from "./builds"

/** A suite for each target. Their tests run side by side, since one OpenCode leaves a core half idle. */
export function eachTarget(targets: Target[], suite: (target: Target) => void) {
  // Patching a release blocks this process, and with it the scripted server of any test under way.
  beforeAll(() => void targets.map(({ executable }) => executable))
  for (const target of targets) describe.concurrent(target.name, () => suite(target))
}
