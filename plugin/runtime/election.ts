/**
 * Patches, a drop-in file and the package can all be loaded at once, and each fix must happen once.
 * They are separate bundles, possibly of different releases, so they meet in a global whose shape is fixed.
 */
type Leaders = WeakMap<object, { rank: number }>

const shared = globalThis as Record<symbol, Leaders | undefined>
const leaders = (shared[Symbol.for("toolmend.leaders.v1")] ??= new WeakMap())

/**
 * Enters a copy for one open project, and returns whether it leads at the time of asking.
 * A plugin beats the patches, which may be only part of the series, and one with options beats one without.
 */
export function stand(project: object, via: "plugin" | "patch", options: unknown): () => boolean {
  const hasOptions = typeof options === "object" && options !== null && Object.keys(options).length > 0
  const copy = { rank: via === "patch" ? 0 : hasOptions ? 2 : 1 }
  if (copy.rank > (leaders.get(project)?.rank ?? -1)) leaders.set(project, copy)
  return () => leaders.get(project) === copy
}

/** Lets the next copy that stands lead, once the leader is unloaded. */
export function vacate(project: object): void {
  leaders.delete(project)
}
