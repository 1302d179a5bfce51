/** The branches of a conditional need not parse side by side: each may open the same block. */
import { blank, positionsIn, type Problem } from "../parser"

/** Comments and strings are matched too, since a `#` in one starts no directive. */
const DIRECTIVE =
  /\/\*[^]*?(?:\*\/|$(?![^]))|\/\/.*|R"(\w*)\([^]*?(?:\)\1"|$(?![^]))|("{3,})[^]*?(?:\2|$(?![^]))|@\$?"(?:[^"]|"")*"|"(?:[^"\\\n]|\\[^])*"?|'(?:[^'\\\n]|\\.){1,4}'|^[ \t]*#[ \t]*(\w*)((?:\\\n|"(?:[^"\\\n]|\\.)*"|\/\/.*|\/\*[^]*?(?:\*\/|$(?![^]))|.)*)/gm

const SWITCHED_OFF = /^\s*(0|false)\s*($|\/)/

/**
 * The text with no directives, and one branch of each conditional. That is the branch which holds the offset
 * `changedAt`, or else the first that is not switched off.
 */
export function withoutDirectives(source: string, changedAt = 0): { text: string; problems: Problem[] } {
  const changed = branchesAt(source, changedAt)
  const positionOf = positionsIn(source)
  const open: { start: number; line: number; isActive: boolean; wasTaken: boolean }[] = []
  const problems: Problem[] = []
  let [text, inactive] = ["", 0]
  for (const { 0: found, 3: name, 4: rest = "", index } of source.matchAll(DIRECTIVE)) {
    if (name === undefined) continue
    const code = source.slice(text.length, index)
    text += (inactive ? blank(code) : code) + blank(found)
    const message = inactive ? undefined : faultOf(name, rest)
    if (message) problems.push({ line: positionOf(index).line, message })
    if (!/^(if|el|endif)/.test(name)) continue
    const { line } = positionOf(index)
    const previous = name.startsWith("if") ? { start: index, line, isActive: true, wasTaken: false } : open.pop()
    if (!previous) problems.push({ line, message: `#${name} without #if` })
    if (previous && !previous.isActive) inactive--
    if (!previous || name === "endif") continue
    const chosen = changed.get(previous.start)
    const isActive = chosen === undefined ? !previous.wasTaken && !SWITCHED_OFF.test(rest) : chosen === index
    open.push({ start: previous.start, line: previous.line, isActive, wasTaken: previous.wasTaken || isActive })
    if (!isActive) inactive++
  }
  problems.push(...open.map(({ line }) => ({ line, message: "#if without #endif" })))
  return { text: text + source.slice(text.length), problems }
}

/** For each conditional around an offset, by the offset of its `#if`: the offset of the branch that holds it. */
function branchesAt(source: string, offset: number): Map<number, number> {
  const open: { start: number; branch: number; isOff: boolean }[] = []
  for (const { 0: found, 3: name = "", 4: rest = "", index } of source.matchAll(DIRECTIVE)) {
    if (index + found.length >= offset) break
    const previous = /^(el|endif)/.test(name) ? open.pop() : undefined
    const start = name.startsWith("if") ? index : name === "endif" ? undefined : previous?.start
    if (start !== undefined) open.push({ start, branch: index, isOff: SWITCHED_OFF.test(rest) })
  }
  return new Map(open.filter(({ isOff }) => !isOff).map(({ start, branch }) => [start, branch]))
}

/** The parser never sees a directive, so what is plainly wrong with one is found here. */
function faultOf(name: string, rest: string): string | undefined {
  if (name === "include" && /^\s*("[^"]*|<[^>]*)?$/.test(rest)) return "#include without a whole file name"
  if (name !== "define") return undefined
  if (!rest.trim()) return "#define without a name"
  const code = rest.replace(/\/\*[^]*?\*\/|\/\/.*|"(?:[^"\\]|\\[^])*"|'(?:[^'\\]|\\.)*'/g, "")
  // A pair of macros may open and close a block, as in `({` and `})`.
  const isHalf = code.split("{").length !== code.split("}").length
  return isHalf || code.split("(").length === code.split(")").length ? undefined : "Unmatched parenthesis in #define"
}
