/** A line without what a formatter may change. */
export const keyOf = (line: string): string => line.replace(/[\s"';,]+/g, "")

export const keysOf = (text: string): Set<string> => new Set(text.split("\n").map(keyOf).filter(Boolean))

/** Enough of read's output to hold the file's path and its first lines. */
const IDENTIFYING_LENGTH = 500

const keysShownBy = (output: string): string[] =>
  [...output.matchAll(/^\d+: (.+)/gm)].flatMap(({ 1: line = "" }) => keyOf(line) || [])

/** What the model believes a file to contain: the lines that it was shown, and those that it wrote. */
export class SeenLines {
  keys = new Set<string>()
  /** The model has been shown the file with read's line numbers. */
  wasRead = false
  /** Some read or write has covered the whole file, so any line that the model has not seen was added since. */
  wasWhole = false
  /** The start of the latest read's output, and the lines that only that read has shown. */
  private latestRead: { start: string; keys: string[] } | undefined

  /** Takes the lines from read's output, which may be less than the call asked for. */
  read(output: string, isPartial: boolean): void {
    const keys = keysShownBy(output)
    this.latestRead = { start: output.slice(0, IDENTIFYING_LENGTH), keys: keys.filter((key) => !this.keys.has(key)) }
    if (!isPartial && (/^(\d+): /m.exec(output)?.[1] ?? "1") === "1") this.wrote("")
    for (const key of keys) this.keys.add(key)
    this.wasRead = true
  }

  /** If `whole` is the latest read's output, forgets the lines that were cut from it before the model saw it. */
  resultCut(whole: string, shown: string): void {
    if (!this.latestRead || !whole.startsWith(this.latestRead.start)) return
    const kept = new Set(keysShownBy(shown))
    for (const key of this.latestRead.keys) if (!kept.has(key)) this.keys.delete(key)
    this.wasWhole = false
  }

  wrote(text: string): void {
    this.keys = keysOf(text)
    this.wasWhole = true
  }

  /** The model's own edit or command turned `before` into `after`. Other lines stay as seen or unseen as they were. */
  changed(before: string, after: string): void {
    const [had, has] = [keysOf(before), keysOf(after)]
    for (const key of had) if (!has.has(key)) this.keys.delete(key)
    for (const key of has) if (!had.has(key)) this.keys.add(key)
  }

  /** A command such as `cat` printed `output`, and the file now holds `text`. */
  printed(output: string, text: string): void {
    const [shown, has] = [keysOf(output), keysOf(text)]
    if ([...has].every((key) => shown.has(key))) return this.wrote(text)
    for (const key of has) if (shown.has(key)) this.keys.add(key)
  }
}
