import { describe } from "bun:test"
import type { Target } from "./builds"

/** A suite for each target. The patched build's is reported as skipped when there is no such build. */
export function eachTarget(targets: Target[], suite: (target: Target) => void) {
  for (const target of targets) describe.skipIf(!target.executable)(target.name, () => suite(target))
}
