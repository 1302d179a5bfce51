import { isRecord, type Path } from "../../../plugin/runtime/json-schema"

/** Something in a config that OpenCode does not take as it was meant. It never quotes a value, which may be a key. */
export interface Fault {
  at: Path
  /** The line, where it cannot be worked out from `at`. */
  line?: number
  /** `invalid` stops 1.x from starting, and has 2.x skip the setting. `ignored` does no harm by itself. */
  effect: "invalid" | "misread" | "ignored"
  /** The rest of a sentence that starts with the setting's name. */
  cause: string
  fix?: string
}

/** Every key and item in a value, parents first. */
export function pathsIn(value: unknown, from: Path = []): Path[] {
  const members = Array.isArray(value) ? [...value.entries()] : isRecord(value) ? Object.entries(value) : []
  return members.flatMap(([step, member]) => [[...from, step], ...pathsIn(member, [...from, step])])
}

export function valueAt(value: unknown, at: Path): unknown {
  return at.reduce<unknown>(
    (inner, step) =>
      inner && typeof inner === "object" && Object.hasOwn(inner, step) ? Reflect.get(inner, step) : undefined,
    value,
  )
}

export function startsWith(path: Path, start: Path): boolean {
  return start.every((step, index) => path[index] === step)
}
