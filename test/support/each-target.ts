import { describe } from "bun:test"
import path from "node:path"
import { allTargets, patched, withPlugin, type Target } from "./builds"

/** Each of these covers both majors and both paths. */
const HALVES = [
  [withPlugin.v1, patched.v2],
  [withPlugin.v2, patched.alone],
]

/**
 * A suite for each target. Their tests run one at a time, so that each target needs only one server.
 * Where the targets include `allTargets`, `npm test` plays two of those four, and `npm run test:full` the other two.
 * The name of the test file decides which, so that `npm test` as a whole covers all four.
 */
export function eachTarget(targets: Target[], suite: (target: Target) => void) {
  const hasAll = allTargets.every((target) => targets.includes(target))
  const deferred = hasAll ? HALVES[Bun.hash.crc32(path.basename(Bun.main)) % HALVES.length] : []
  for (const target of targets) {
    describe((deferred.includes(target) ? onlyInFull(target) : target).name, () => suite(target))
  }
}

/** The same target, under a name that leaves its tests to `npm run test:full`. */
export function onlyInFull(target: Target): Target {
  // A copy would read `executable`, and so patch a release that may not be needed.
  return Object.create(target, { name: { value: `${target.name} [full]`, enumerable: true } })
}
