/**
 * Patches, a drop-in file and the package can all be loaded at once, and each fix must happen once.
 * They are separate bundles, possibly of different releases, so they agree on a leader through a global of fixed shape.
 */
type Leaders = WeakMap<object, { rank: number }>

const shared = globalThis as Record<symbol, Leaders | undefined>
const leaders = (shared[Symbol.for("toolmend.leaders.v1")] ??= new WeakMap())

/**
 * Registers a copy of toolmend for one open project, and gives a function that says whether that copy is the leader.
 * A plugin beats the patches, which may be only part of the series, and one with options beats one without.
 */
export function registerCopy(project: object, via: "plugin" | "patch", options: unknown): () => boolean {
  const hasOptions = typeof options === "object" && options !== null && Object.keys(options).length > 0
  const copy = { rank: via === "patch" ? 0 : hasOptions ? 2 : 1 }
  if (copy.rank > (leaders.get(project)?.rank ?? -1)) leaders.set(project, copy)
  return () => leaders.get(project) === copy
}

/** Call this when the leader is unloaded, so that the next copy to register takes over. */
export function releaseLead(project: object): void {
  leaders.delete(project)
}
