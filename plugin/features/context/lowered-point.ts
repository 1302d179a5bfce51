import type { Runtime } from "../../runtime/runtime"
import { readStore, isSameModel, updateLowered, type LoweredPoint, type ServedModel } from "./store"

const RISE = 1.5

/** The point after another pair of empty calls. */
export function lowered(before: LoweredPoint | undefined, now: LoweredPoint): LoweredPoint {
  if (!before) return now
  return { ...now, compactAt: Math.min(before.compactAt, now.compactAt), relapses: (before.relapses ?? 0) + 1 }
}

/**
 * The point after a session has reached it with its calls intact, or none once it is back at `usual`.
 * Each time that the point had to be lowered again triples the sessions that a rise takes. So a model that really does
 * fail at that depth is seldom taken there again.
 */
export function raised({ passes = 0, ...point }: LoweredPoint, usual: number): LoweredPoint | undefined {
  if (passes + 1 < 3 ** (point.relapses ?? 0)) return { ...point, passes: passes + 1 }
  const compactAt = Math.floor(point.compactAt * RISE)
  return compactAt < usual ? { ...point, compactAt } : undefined
}

/** One model's lowered compaction point at one server. It is kept in the store, which other processes change too. */
export class StoredPoint {
  private point: LoweredPoint | undefined
  private isRead = false
  /** The store could not be written, so the point lasts only in this process. */
  private isUnsaved = false

  constructor(
    private readonly runtime: Runtime,
    private readonly model: ServedModel,
  ) {}

  get compactAt(): number | undefined {
    if (!this.isRead && !this.isUnsaved) {
      const points = this.runtime.guard("context-store", () => readStore().lowered)
      this.point = points?.find((each) => isSameModel(each, this.model))
      this.isRead = true
    }
    return this.point?.compactAt
  }

  /** Another process, or `toolmend reset`, may have changed the store. */
  readAgain(): void {
    this.isRead = false
  }

  lower(compactAt: number): void {
    this.change((point) => lowered(point, { ...this.model, compactAt, time: new Date().toISOString() }))
  }

  /** A session reached the point with its calls intact. `usual` is where it would compact with no lowered point. */
  passed(usual: number): void {
    this.change((point) => point && raised(point, usual))
  }

  private change(next: (point: LoweredPoint | undefined) => LoweredPoint | undefined): void {
    const { model, isUnsaved } = this
    const saved = !isUnsaved && this.runtime.guard("context-store", () => ({ point: updateLowered(model, next) }))
    this.point = saved ? saved.point : next(this.point)
    this.isUnsaved = !saved
  }
}
