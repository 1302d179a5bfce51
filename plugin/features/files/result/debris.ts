import { isProgram, isSource } from "../file-types"
import { clip, isBlank, lineEnd } from "../lines"
import type { Finding } from "../verdict"
import type { FileChange } from "./change"

const TAGS = "parameter|function|tool_call|function_calls|invoke|arg_key|arg_value|think"
/** A control token is recognised by its shape, as in `<|im_end|>`, `<|channel>`, `<tool_call|>` and `<|"|>`. */
const CONTROL =
  '<[|｜][\\w"▁]{1,40}[|｜]?>|<\\w{1,40}\\|>|<(?:start|end)_(?:of_turn|function_call)>|\\[/?(?:TOOL_CALLS|INST)\\]'
/** The second group is the slash of a closing tag, and the third is the tag's name. */
const TOKEN = new RegExp(`(${CONTROL})|<(/?)(?:\\w{1,20}:)?(${TAGS})(?:>|(?==| name=))`, "g")
const MAX_TAIL = 200
const TRUNCATED = /(?:\.{3}|…) ?[[(<](?!line )(?:[\w ]{1,30} )?truncated[\w ]{0,30}[\])>]|^\[(?:\.{3} ?)?truncated\]$/i

/** Finds markup of the model's chat template in a path. */
export function findDebrisInPath(given: string): Finding | undefined {
  const [token] = given.match(TOKEN) ?? TRUNCATED.exec(given) ?? []
  const evidence = `The path contains ${token}, which is markup from your reply. Send the call again with only the path.`
  return token === undefined ? undefined : { kind: "debris", evidence, isCertain: true }
}

/** Finds markup of the model's chat template, or a truncation mark, in the text that a change adds. */
export function findDebris(change: FileChange): Finding | undefined {
  const cut = change.newLines.find(({ text, start }) => {
    const found = /truncated/i.test(text) && TRUNCATED.exec(text.trimEnd())
    return found && !change.isQuoted(start + found.index, found[0].length)
  })
  if (cut && !/truncated[\])>]/i.test(change.before)) {
    const evidence = `Line ${change.numberOf(cut)} has a truncation mark, so text is missing there: ${clip(cut.text.trim())}\nSend the full text, in several smaller edits if it is long.`
    return { kind: "debris", evidence }
  }
  const token = change.newLines.some(({ text }) => text.search(TOKEN) >= 0) && strayToken(change)
  const evidence = `The text contains ${token}, which is markup from your reply, and would end up in ${change.name}. Send it without.`
  return token ? { kind: "debris", evidence } : undefined
}

/**
 * A file may be about such tokens. It then has them in strings or code blocks, or opens each tag that it closes. Prose,
 * data and templates may also have them bare, so there only the first bare token can be a leak.
 */
function strayToken(change: FileChange): string | undefined {
  const { name, before, after, added } = change
  const [from, to] = [added[0]?.start ?? 0, lineEnd(after, added.at(-1)?.start ?? 0)]
  const known = new Set(before.match(TOKEN))
  const opened = new Set<string>()
  for (const { 0: token, 1: control, 2: slash, 3: tag = "", index } of after.matchAll(TOKEN)) {
    const end = index + token.length
    const isOpening = !control && !slash
    if (isOpening) opened.add(tag)
    // A leak can also end a comment, but never a string, whose closing quote would follow.
    const endsComment =
      to - end < MAX_TAIL && /\S/.test(after[index - 1] ?? "") && isBlank(after.slice(end, to).replace(TOKEN, ""))
    if (change.isQuoted(index, token.length) && !(endsComment && to >= after.trimEnd().length)) continue
    const isNew = index >= from && end <= to && !known.has(token)
    const isThought = after.startsWith("<|channel>thought", index) || (index === 0 && tag === "think" && isSource(name))
    if (isNew && isThought) return token
    const isStray = isNew && !isOpening && !opened.has(tag)
    if (isProgram(name) && isStray) return token
    if (!isProgram(name)) return isStray && endsReply(token, after[index - 1], after.slice(end, to)) ? token : undefined
  }
  return undefined
}

/** A token after a space is a word or a value. A leaked one closes a call, or has nothing but tokens after it. */
function endsReply(token: string, previous: string | undefined, rest: string): boolean {
  if (previous === undefined || (previous === " " && !rest.startsWith("</"))) return false
  return /^<\/|^<\w+\|>|^<\|"\|>/.test(token) || !/[\p{L}\p{N}]/u.test(rest.replace(TOKEN, ""))
}
