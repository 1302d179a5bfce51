import { describe } from "bun:test"
import type { Target } from "./builds"

/** A suite for each target. Their tests run one at a time, so that each target needs only one server. */
export function eachTarget(targets: Target[], suite: (target: Target) => void) {
  for (const target of targets) describe(target.name, () => suite(target))
}
