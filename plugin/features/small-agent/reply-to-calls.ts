import fs from "node:fs"
import path from "node:path"
import type { Call } from "../../pipeline/wire/events"
import { forbidsAction } from "../../pipeline/users-move"
import { readText } from "../../runtime/disk"
import { assignBlocks, sharesContent, type Assignment } from "./block-target"
import { readBlocks, type CodeBlock } from "./code-blocks"
import { isProse, isShellLanguage } from "./languages"
import type { Omission } from "./omissions"
import { planChange, type Change } from "./plan-change"
import { newOwnCallId, type Turn } from "./turn"
import { listOf, takesBlocks, type Problem } from "./wording"

/** A call that the agent makes in place of the model, for the file of that name. */
export type OwnCall = Call & { id: string; file: string }

/** What is to become of a reply that has no tool call. `note` is for the user. */
export type Outcome = { calls: OwnCall[]; note?: string } | { problem: Problem }

type FileOutcome = { call: OwnCall; kept?: string } | Problem

const LAST_QUESTION = /[^.!?。？]{0,300}[?？؟][\s*_"')]*$/
const ASKS_FIRST = /\b(?:apply|write|save|overwrite|replace|proceed|go ahead|shall I|should I|ok(?:ay)?)\b/i
const ENDING_LENGTH = 400

export function ownCall(turn: Turn, tool: string, name: string, args: object = {}): OwnCall {
  const { directory, pathKey } = turn.workplace
  return {
    id: newOwnCallId(),
    file: name,
    name: tool,
    arguments: JSON.stringify({ [pathKey]: path.join(directory, name), ...args }),
  }
}

/** Turns a reply's code blocks into calls. They all become calls, or none does. */
export function replyToCalls(reply: string, isCutOff: boolean, turn: Turn): Outcome {
  const { blocks, closingProse } = readBlocks(reply, turn.names)
  const question = LAST_QUESTION.exec(closingProse.slice(-ENDING_LENGTH))?.[0]
  const isWaiting = question !== undefined && (blocks.length === 0 || ASKS_FIRST.test(question))
  if (isWaiting || forbidsAction(turn.prompt)) return { calls: [] }

  const assigned = assignBlocks(blocks, turn)
  // Once something is saved, models show it again, and not always as it was.
  const isWanted = ({ name, isLabelled }: Assignment) =>
    !turn.changed.has(name) && (isLabelled || turn.changed.size === 0)
  const byFile = new Map<string, Assignment[]>()
  for (const each of assigned.filter(isWanted)) byFile.set(each.name, [...(byFile.get(each.name) ?? []), each])
  if (turn.mayHaveActed && byFile.size === 0) {
    const differs = ({ name, block }: Assignment) => !currentText(turn, name)?.includes(block.code.trim())
    return { calls: [], note: assigned.some(differs) ? "The code in this last reply was not saved." : undefined }
  }
  if (blocks.length > 0 && (isCutOff || blocks.some(({ isClosed }) => !isClosed)))
    return { problem: { kind: "cut-off" } }
  if (byFile.size === 0) return { problem: whyNoFile(blocks, turn) }

  const outcomes = [...byFile].map(([name, own]) => outcomeFor(name, own, blocks, turn))
  const made = outcomes.filter((each) => "call" in each)
  const problems = outcomes.filter((each) => "kind" in each)
  const problem = problems.find(({ kind }) => kind !== "unchanged")
  if (problem) return { problem }
  if (made.length === 0) return turn.mayHaveActed || !problems[0] ? { calls: [] } : { problem: problems[0] }
  const reads = made.filter(({ call }) => call.name === "read")
  if (reads.length > 0) return { calls: reads.map(({ call }) => call) }

  const unplaced = blocks.filter((block) => block.label && !assigned.some((each) => each.block === block))
  const notes = [...made.flatMap(({ kept }) => kept ?? []), ...unplaced.map(({ label }) => `${label} was not saved.`)]
  return { calls: made.map(({ call }) => call), note: notes.join(" ") || undefined }
}

function whyNoFile(blocks: CodeBlock[], turn: Turn): Problem {
  const tooLarge = turn.names.find((name) => !takesBlocks(name, turn.views.get(name)))
  if (tooLarge !== undefined) return { kind: "too-large", name: tooLarge }
  if (blocks.length === 0) return { kind: "no-code" }
  return { kind: blocks.every(({ language }) => isShellLanguage(language)) ? "command" : "no-file" }
}

function currentText(turn: Turn, name: string): string | undefined {
  return readText(path.join(turn.workplace.directory, name))?.replaceAll("\r\n", "\n")
}

function outcomeFor(name: string, own: Assignment[], blocks: CodeBlock[], turn: Turn): FileOutcome {
  const file = path.join(turn.workplace.directory, name)
  const [text, view] = [currentText(turn, name), turn.views.get(name)]
  const isCurrent = view !== undefined && view.text === text?.replace(/\n$/, "")
  if (view && text === undefined) return { kind: "unreadable", name }
  if (fs.existsSync(file) && !isCurrent && view?.extent !== "excerpt") {
    // The model has not seen the file as it is now, so its code could undo someone's work.
    if (text !== undefined && !turn.readLate.has(name)) return { call: ownCall(turn, "read", name) }
    if (!view) return { kind: "unreadable", name }
  }
  // A bare fence inside the file looks like the end of its block, and what follows like further blocks.
  const mayHoldFences = isProse(name) || /^ {0,3}```/m.test(text ?? "")
  const isFollowed = ({ block }: Assignment) => {
    const following = blocks[blocks.indexOf(block) + 1]
    return following?.fence === block.fence && following.label === undefined && following.language === ""
  }
  if (mayHoldFences && own.some(isFollowed)) return { kind: "nested", name }

  const shown = isCurrent ? (text ?? "") : (view?.text ?? "")
  const chosen = text?.trim() ? changeOf(name, own, { text, shown }, turn) : creationOf(name, own)
  if ("kind" in chosen) return chosen
  const { change, code } = chosen
  if (change.kind === "unchanged" || change.kind === "too-large") return { kind: change.kind, name }
  if (change.kind === "partial") {
    if (!takesBlocks(name, view)) return { kind: "too-large", name }
    if (change.mayRemove) turn.warnedOf.set(name, change.omissions)
    return { ...change, name }
  }
  // A file check lets a call through when it comes again, but a small model repeats itself without meaning to insist.
  const wasRefused = turn.failures.some(({ id }) => turn.blocks.get(id) === code.trim())
  if (wasRefused && !(change.kind === "write" && change.removes)) return { kind: "refused", name }

  const call =
    change.kind === "write"
      ? ownCall(turn, "write", name, { content: withEndingsOf(file, change.content) })
      : ownCall(turn, "edit", name, { oldString: change.oldString, newString: change.newString })
  turn.blocks.set(call.id, code.trim())
  return { call, kept: change.kind === "edit" ? keptNote(name, change.kept, turn) : undefined }
}

type Choice = { change: Change; code: string } | Problem

function creationOf(name: string, own: Assignment[]): Choice {
  const labelled = own.filter(({ isLabelled }) => isLabelled)
  const [code, other] = new Set((labelled.length > 0 ? labelled : own).map(({ block }) => codeOf(block, "")))
  if (code === undefined || other !== undefined) return { kind: "several", name }
  return { change: { kind: "write", content: code, removes: false }, code }
}

/** Of several blocks, one may be the change, if the others only quote the file or show how to use it. */
function changeOf(name: string, own: Assignment[], file: { text: string; shown: string }, turn: Turn): Choice {
  const { prompt } = turn
  const warnedOf = turn.warnedOf.get(name) ?? []
  const distinct = new Map(own.map((each) => [codeOf(each.block, file.text), each.isLabelled]))
  const choices = [...distinct].map(([code, isLabelled]) => {
    return { code, change: planChange({ name, ...file, code, prompt, isLabelled, warnedOf }) }
  })
  const fresh = choices.filter(({ code }) => !file.text.includes(code.trim()))
  const related = fresh.filter(({ code }) => sharesContent(name, file.text, code))
  const [only, other] = [related, fresh, choices].find((each) => each.length > 0) ?? []
  return only && !other ? only : { kind: "several", name }
}

/** A label on the first line is no part of the file, unless the file has that line. */
function codeOf({ code, isLabelInCode }: CodeBlock, text: string): string {
  const label = code.slice(0, code.indexOf("\n") + 1)
  return isLabelInCode && !text.startsWith(label) ? code.slice(label.length).replace(/^\n+/, "") : code
}

function keptNote(name: string, kept: Omission[], turn: Turn): string | undefined {
  const wasAskedForPart = turn.views.get(name)?.extent !== "rewrite"
  return wasAskedForPart || kept.length === 0 ? undefined : `${name} keeps ${listOf(kept)}, which this code leaves out.`
}

/** `write` would give a file with CRLF the model's LF. */
function withEndingsOf(file: string, content: string): string {
  const text = readText(file) ?? ""
  return text.includes("\r\n") && !/(?<!\r)\n/.test(text) ? content.replaceAll("\n", "\r\n") : content
}
