/** A map that forgets its least recently used entry, so that per-session state stays bounded. */
export class Recent<Key, Value> {
  private readonly entries = new Map<Key, Value>()
  /** Most lookups are for the most recent key, which need not be moved to the end again. */
  private newest: Key | undefined

  constructor(private readonly capacity: number) {}

  get(key: Key): Value | undefined {
    const value = this.entries.get(key)
    return value === undefined || key === this.newest ? value : this.set(key, value)
  }

  set(key: Key, value: Value): Value {
    if (key !== this.newest) this.entries.delete(key)
    this.newest = key
    this.entries.set(key, value)
    if (this.entries.size > this.capacity) this.entries.delete(this.entries.keys().next().value as Key)
    return value
  }

  /** Forgets an entry, and gives it. */
  delete(key: Key): Value | undefined {
    const value = this.entries.get(key)
    this.entries.delete(key)
    return value
  }
}
