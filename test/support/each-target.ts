import { describe } from "bun:test"
import type { Target } from "./builds"

/** A suite for each target. */
export function eachTarget(targets: Target[], suite: (target: Target) => void) {
  for (const target of targets) describe(target.name, () => suite(target))
}
