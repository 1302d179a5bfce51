import { CLOSING, errorLine, type ErrorsByFile, type LspError } from "./format"
import { keyOf } from "./files"

/** Where one of OpenCode's blocks stands in a result, header included. */
export interface Block {
  /** The file's key in the metadata. */
  file: string
  opening: string
  start: number
  end: number
}

const OPENING = /\n\nLSP errors detected in [^\n]*:\n<diagnostics file="([^\n]*)">/g
const TRUNCATION_NOTICE =
  /\n\n\.{3}\d+ (?:bytes|lines) truncated\.{3}\n\nThe tool call succeeded but the output was truncated\.[^\n]*\n[^\n]*/g
const PART_OF_A_HEADER = /^\n?(?:\nLSP errors detected in [^\n]*)?$/

/**
 * Finds the blocks, or gives `undefined` if one is not what the metadata says it should be.
 * Messages are not escaped and may hold any markup, so a block is compared with its errors, never parsed.
 */
export function findBlocks(output: string, errors: ErrorsByFile, truncated: boolean): Block[] | undefined {
  const notice = truncated ? [...output.matchAll(TRUNCATION_NOTICE)].at(-1) : undefined
  const text = output.slice(0, notice?.index)
  const blocks: Block[] = []
  const openings = new RegExp(OPENING)
  for (let match = openings.exec(text); match; match = openings.exec(text)) {
    const file = keyOf(match[1] as string, errors)
    const listed = errors.get(file)
    const end = listed?.length ? endOfBlock(text, openings.lastIndex, listed, notice !== undefined) : undefined
    if (end === undefined) return undefined
    blocks.push({ file, opening: match[0], start: match.index, end })
    openings.lastIndex = end
  }
  // If only diagnostics were truncated, OpenCode's notice about that is replaced along with them.
  const last = blocks.at(-1)
  if (notice && last && PART_OF_A_HEADER.test(text.slice(last.end))) last.end = text.length + notice[0].length
  return blocks
}

function endOfBlock(text: string, start: number, errors: LspError[], mayBeCut: boolean): number | undefined {
  const isCutIn = (piece: string, at: number) => mayBeCut && piece.startsWith(text.slice(at))
  let at = start
  for (const [index, error] of errors.entries()) {
    const line = errorLine(error)
    if (text.startsWith(line, at)) {
      at += line.length
      continue
    }
    const ending = `\n... and ${errors.length - index} more${CLOSING}`
    if (text.startsWith(ending, at)) return at + ending.length
    return isCutIn(line, at) || isCutIn(ending, at) ? text.length : undefined
  }
  if (text.startsWith(CLOSING, at)) return at + CLOSING.length
  return isCutIn(CLOSING, at) ? text.length : undefined
}

/** Puts `replacement` where the first block stood, drops the other blocks, and keeps all text around them. */
export function replaceBlocks(output: string, blocks: Block[], replacement: string): string {
  const between = blocks.map((block, index) => output.slice(block.end, blocks[index + 1]?.start))
  return output.slice(0, blocks[0]?.start) + replacement + between.join("")
}
