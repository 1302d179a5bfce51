/** The branches of a conditional need not parse side by side: each may open the same block. */
import { blank, positionsIn, type Problem } from "../parser"

/** Comments and strings are matched too, since a `#` in one starts no directive. */
const DIRECTIVE =
  /\/\*[^]*?(?:\*\/|$(?![^]))|\/\/.*|R"(\w*)\([^]*?(?:\)\1"|$(?![^]))|("{3,})[^]*?(?:\2|$(?![^]))|@\$?"(?:[^"]|"")*"|"(?:[^"\\\n]|\\[^])*"?|'(?:[^'\\\n]|\\.){1,4}'|^[ \t]*#[ \t]*(\w*)((?:\\\n|"(?:[^"\\\n]|\\.)*"|\/\/.*|\/\*[^]*?(?:\*\/|$(?![^]))|.)*)/gm

/** The text with no directives, and one branch of each conditional: the first, unless that is switched off. */
export function withoutDirectives(source: string): { text: string; problems: Problem[] } {
  const positionOf = positionsIn(source)
  const open: { line: number; isActive: boolean; wasTaken: boolean }[] = []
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
    const previous = name.startsWith("if") ? { line, isActive: true, wasTaken: false } : open.pop()
    if (!previous) problems.push({ line, message: `#${name} without #if` })
    if (previous && !previous.isActive) inactive--
    if (!previous || name === "endif") continue
    const isActive = !previous.wasTaken && !/^\s*(0|false)\s*($|\/)/.test(rest)
    open.push({ line: previous.line, isActive, wasTaken: previous.wasTaken || isActive })
    if (!isActive) inactive++
  }
  problems.push(...open.map(({ line }) => ({ line, message: "#if without #endif" })))
  return { text: text + source.slice(text.length), problems }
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
