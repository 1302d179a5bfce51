import { commonEnds } from "../../runtime/line-diff"
import { wordsOf } from "../../runtime/words"
import { isProgram } from "./languages"
import { omissionsOf, type Omission } from "./omissions"
import { definitionsIn, outlineOf, withoutStrings } from "./outline"
import { splice } from "./splice"

export type Change =
  | { kind: "write"; content: string; removes: boolean }
  /** `kept` is what the block left out, which stays in the file. */
  | { kind: "edit"; oldString: string; newString: string; kept: Omission[] }
  | { kind: "unchanged" }
  | { kind: "too-large" }
  | { kind: "partial"; omissions: Omission[]; mayRemove: boolean }

export interface Proposal {
  name: string
  /** The file and the block, both with LF. */
  text: string
  code: string
  /** What the model was shown of the file. */
  shown: string
  prompt: string
  isLabelled: boolean
  /** What the model was told that an earlier block for this file would remove. */
  warnedOf: Omission[]
}

// These words never cause a removal by themselves. Where they are missing, nothing is removed.
const REMOVES = "remov|delet|drop|strip|renam|inlin|get rid of"
const THINS_OUT = new RegExp(`\\b(?:${REMOVES}|dedup|trim|clean|split|extract|mov[ei])`, "i")
const RESTRUCTURES = /\b(?:simplif|rewrit|refactor|convert|translat|merg|combin|renam|inlin)/i
/** The words after a verb of removal, up to where they stop naming what is to go. */
const REMOVAL = new RegExp(
  `(?<!(?:not|n't|never|without) )\\b(?:${REMOVES})\\w* (.*?)(?= (?:from|in|inside|of|to|but|except|and|that|which|so)\\b|[.;,] |$)`,
  "gim",
)
const ADDS = /\b(?:add|append|insert|implement)/i

/** Decides what a code block does to a file that has content. */
export function planChange(proposal: Proposal): Change {
  const { name, text, shown, prompt, warnedOf } = proposal
  const code = text.endsWith("\n") ? proposal.code : proposal.code.replace(/\n$/, "")
  if (code.trim() === text.trim()) return { kind: "unchanged" }
  const isWhole = shown === text
  const omissions = isWhole ? omissionsOf(name, text, code, ADDS.test(prompt)) : []
  if (isWhole && omissions.every((each) => isAskedFor(each, prompt) && !isStillUsed(each, code))) {
    return { kind: "write", content: code, removes: omissions.length > 0 }
  }

  const mayOnlyAdd = (proposal.isLabelled || !isWhole) && ADDS.test(prompt)
  const spliced = isProgram(name) ? splice(text, code, { shown, mayOnlyAdd }) : undefined
  if (spliced !== undefined && spliced !== text)
    return { kind: "edit", ...smallestEdit(text, spliced), kept: omissions }
  if (!isWhole) return { kind: spliced === text ? "unchanged" : "too-large" }

  const mayRemove = omissions.every(({ kind }) => kind === "body") || mayBeWanted(omissions, proposal)
  const wasWarned = omissions.every(({ what }) => warnedOf.some((each) => each.what === what))
  return mayRemove && wasWarned
    ? { kind: "write", content: code, removes: true }
    : { kind: "partial", omissions, mayRemove }
}

/** Whether the prompt says to remove this very thing, as in "delete the helper function" but not "... from helper". */
function isAskedFor({ kind, what }: Omission, prompt: string): boolean {
  const objects = [...prompt.matchAll(REMOVAL)].flatMap(([, object = ""]) => wordsOf(object))
  // A line is named by all of its words, and a definition or an import by its last.
  const needed = kind === "line" ? wordsOf(what) : wordsOf(what).slice(-1)
  return kind !== "body" && needed.length > 0 && needed.every((word) => objects.includes(word))
}

/** Whether a prompt that does not name what is left out may still mean it, as "remove the unused functions" does. */
function mayBeWanted(omissions: Omission[], { name, text, code, prompt }: Proposal): boolean {
  const linesOf = (source: string) => source.split("\n").map((line) => line.trim())
  const [oldLines, lines] = [new Set(linesOf(text)), linesOf(code)]
  // A block that shows just what the prompt speaks of is a quotation of that part.
  const promptWords = new Set(wordsOf(prompt))
  const namesIn = (source: string) => definitionsIn(outlineOf(source).units).map(([, unit]) => unit.name)
  const oldNames = new Set(isProgram(name) ? namesIn(text) : [])
  const hasSubject = namesIn(code).some((each) => oldNames.has(each) && promptWords.has(each))
  const keepsTarget = lines.some((what) => isAskedFor({ kind: "line", what }, prompt))
  if (hasSubject || keepsTarget || omissions.some((each) => isStillUsed(each, code))) return false

  const onlyDeletes = lines.every((line) => !line || oldLines.has(line))
  const isMostOfFile = code.length * 3 >= text.length * 2
  return THINS_OUT.test(prompt) ? onlyDeletes || isMostOfFile : RESTRUCTURES.test(prompt) && isMostOfFile
}

function isStillUsed({ kind, what }: Omission, code: string): boolean {
  if (kind !== "definition" && kind !== "import") return false
  return wordsOf(withoutStrings(code)).includes(wordsOf(what).at(-1) ?? "")
}

/** The lines that differ, with as many around them as it takes for them to occur only once. */
function smallestEdit(before: string, after: string): { oldString: string; newString: string } {
  const [old, fresh] = [before.split("\n"), after.split("\n")]
  let [head, tail] = commonEnds(old, fresh)
  for (;;) {
    const [oldString = "", newString = ""] = [old, fresh].map((lines) =>
      lines.slice(head, lines.length - tail).join("\n"),
    )
    const isUnique = oldString.trim() && newString.trim() && before.indexOf(oldString) === before.lastIndexOf(oldString)
    if (isUnique || head + tail === 0) return { oldString, newString }
    ;[head, tail] = [Math.max(head - 1, 0), Math.max(tail - 1, 0)]
  }
}
