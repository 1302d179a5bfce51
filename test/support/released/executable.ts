import fs from "node:fs"

/**
 * A Bun executable for Linux holds its modules in one block, the last that is loaded into memory:
 * a length, the modules' bytes, a table with a row for each, a footer and this trailer.
 */
const TRAILER = "\n---- Bun! ----\n"
const FOOTER = { size: 32, length: 0, table: 8, tableLength: 12 }
const ROW = { size: 52, text: 8, textLength: 12, bytecode: 24, bytecodeEnd: 40, encoding: 48, loader: 49 }
const ELF = { segments: 32, sections: 40, segmentSize: 54, segmentCount: 56, sectionCount: 60 }
const SEGMENT = { type: 0, start: 8, fileSize: 32, memorySize: 40 }
const [JAVASCRIPT, LATIN1, UTF16, LOAD] = [1, 1, 2, 1]

export interface Module {
  row: number
  text: string
}

export interface Executable {
  bytes: Buffer
  /** Where the block starts, and where its footer does. */
  start: number
  footer: number
  modules: Module[]
}

/** The JavaScript in a released executable. Change a module's `text`, then write the executable anew. */
export function readExecutable(file: string): Executable {
  const bytes = fs.readFileSync(file)
  const footer = bytes.lastIndexOf(TRAILER) - FOOTER.size
  if (footer < 0 || bytes.toString("latin1", 1, 4) !== "ELF")
    throw new Error(`${file} is not a Bun executable for Linux`)
  const start = footer - Number(bytes.readBigUInt64LE(footer + FOOTER.length))
  const table = start + bytes.readUInt32LE(footer + FOOTER.table)
  const length = bytes.readUInt32LE(footer + FOOTER.tableLength) / ROW.size
  if (!Number.isInteger(length)) throw new Error(`${file} has a module table of another layout`)
  const rows = Array.from({ length }, (_, index) => table + index * ROW.size)
  const scripts = rows.filter((row) => bytes[row + ROW.loader] === JAVASCRIPT)
  return { bytes, start, footer, modules: scripts.map((row) => ({ row, text: textAt(bytes, start, row) })) }
}

function textAt(bytes: Buffer, start: number, row: number): string {
  const from = start + bytes.readUInt32LE(row + ROW.text)
  const encoding = bytes[row + ROW.encoding] === UTF16 ? "utf16le" : "latin1"
  return bytes.toString(encoding, from, from + bytes.readUInt32LE(row + ROW.textLength))
}

/** Inserts a statement after the module's first line, which must stay first: it tells Bun not to transpile the module. */
export function prepend(statement: string, module: Module): void {
  module.text = module.text.replace("\n", () => `\n${statement}\n`)
}

/** Writes a copy of the executable. The changed modules are appended after the old trailer, and followed by a new one. */
export function writeExecutable({ bytes, start, footer, modules }: Executable, file: string): void {
  const end = footer + FOOTER.size + TRAILER.length
  const head = Buffer.from(bytes.subarray(0, end))
  const texts: Buffer[] = []
  let position = end
  for (const { row, text } of modules.filter(({ row, text }) => text !== textAt(bytes, start, row))) {
    const ascii = text.replace(/[\u0080-\uffff]/g, (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, "0")}`)
    head.writeUInt32LE(position - start, row + ROW.text)
    head.writeUInt32LE(ascii.length, row + ROW.textLength)
    // The module's bytecode is cleared, or Bun would run it in place of the new text.
    head.fill(0, row + ROW.bytecode, row + ROW.bytecodeEnd)
    head[row + ROW.encoding] = LATIN1
    texts.push(Buffer.from(`${ascii}\0`, "latin1"))
    position += ascii.length + 1
  }
  const tail = Buffer.from(bytes.subarray(footer, end))
  tail.writeBigUInt64LE(BigInt(position - start), FOOTER.length)
  head.writeBigUInt64LE(BigInt(position + tail.length - start), start - 8)
  loadUpTo(head, position + tail.length)
  fs.writeFileSync(file, head, { mode: 0o755 })
  fs.appendFileSync(file, Buffer.concat([...texts, tail]))
}

/** Grows the last loaded segment to `end`. That overwrites the table of sections, which a program can run without. */
function loadUpTo(elf: Buffer, end: number): void {
  const first = Number(elf.readBigUInt64LE(ELF.segments))
  const length = elf.readUInt16LE(ELF.segmentCount)
  const segments = Array.from({ length }, (_, index) => first + index * elf.readUInt16LE(ELF.segmentSize))
  const last = segments.findLast((segment) => elf.readUInt32LE(segment + SEGMENT.type) === LOAD)!
  const size = BigInt(end) - elf.readBigUInt64LE(last + SEGMENT.start)
  elf.writeBigUInt64LE(size, last + SEGMENT.fileSize)
  elf.writeBigUInt64LE(size, last + SEGMENT.memorySize)
  elf.writeBigUInt64LE(0n, ELF.sections)
  elf.writeUInt32LE(0, ELF.sectionCount)
}
