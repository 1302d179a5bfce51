/** A line without what a formatter may change. */
export const keyOf = (line: string): string => line.replace(/[\s"';,]+/g, "")

export const keysOf = (text: string): Set<string> => new Set(text.split("\n").map(keyOf).filter(Boolean))

const NUMBERED_LINE = /^(\d+): (.*)/gm

/** What the model believes a file to contain: the lines that it was shown, and those that it wrote. */
export class SeenLines {
  keys = new Set<string>()
  /** The model has been shown the file with read's line numbers. */
  wasRead = false
  /** Some read or write has covered the whole file, so any line that the model has not seen was added since. */
  wasWhole = false

  /** Takes the lines from read's output, which may be less than the call asked for. */
  read(output: string, isPartial: boolean): void {
    const lines = [...output.matchAll(NUMBERED_LINE)]
    if (!isPartial && (lines[0]?.[1] ?? "1") === "1") this.wrote("")
    for (const { 2: line = "" } of lines) this.keys.add(keyOf(line))
    this.keys.delete("")
    this.wasRead = true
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
