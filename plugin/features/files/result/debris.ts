import { isProgram, isSource } from "../file-types"
import { clip, lineEnd } from "../lines"
import type { Finding } from "../verdict"
import type { FileChange } from "./change"

const TAGS = "parameter|function|tool_call|function_calls|invoke|arg_key|arg_value|think"
/** A control token is recognised by its shape, as in `<|im_end|>`, `<|channel>`, `<tool_call|>` and `<|"|>`. */
const CONTROL =
  '<[|｜][\\w"▁]{1,40}[|｜]?>|<\\w{1,40}\\|>|<(?:start|end)_(?:of_turn|function_call)>|\\[/?(?:TOOL_CALLS|INST)\\]'
/** The second group is the slash of a closing tag, and the third is the tag's name. */
const TOKEN = new RegExp(`(${CONTROL})|<(/?)(?:\\w{1,20}:)?(${TAGS})(?:>|(?=[= ]))`, "g")
const TRUNCATED =
  /(?:\.{3}|…) ?[[(<](?!line )(?:[\w ]{1,30} )?truncated[\w ]{0,30}[\])>](?:\.{3})?$|^\[(?:\.{3} ?)?truncated\]$/i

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
    return found && !change.isQuoted(start + found.index, found[0].length) && !/truncated[\])>]/i.test(change.before)
  })
  if (cut) {
    const evidence = `Line ${cut.number} ends in a truncation mark, so text is missing there: ${clip(cut.text.trim().slice(-80))}\nSend the full text, in several smaller edits if it is long.`
    return { kind: "debris", evidence }
  }
  const token = change.newLines.some(({ text }) => text.search(TOKEN) >= 0) && strayToken(change)
  const evidence = `The text contains ${token}, which is markup from your reply, and would end up in ${change.name}. Send it without.`
  return token ? { kind: "debris", evidence } : undefined
}

/**
 * A file may be about such tokens. It then has them in strings or code blocks, or opens each tag that it closes, or
 * uses them throughout as a template does. A token that leaked has none of these excuses.
 */
function strayToken(change: FileChange): string | undefined {
  const { name, before, after, added } = change
  const [from, to] = [added[0]?.start ?? 0, lineEnd(after, added.at(-1)?.start ?? 0)]
  const opened = new Set<string>()
  const known = new Set(before.match(TOKEN))
  let isFirst = true
  for (const { 0: token, 1: control, 2: slash, 3: tag = "", index } of after.matchAll(TOKEN)) {
    const end = index + token.length
    const wasFirst = isFirst
    isFirst = false
    if (!control && !slash) opened.add(tag)
    if (index < from || end > to || known.has(token) || change.isQuoted(index, token.length)) continue

    const startsWithThought = index === 0 && /think|channel/.test(token) && isSource(name)
    if (startsWithThought || (control && isProgram(name))) return token
    // In prose and data, a token after a space is a word of a sentence or a value.
    const isGlued = index > 0 && after[index - 1] !== " "
    if (slash && !opened.has(tag) && (isProgram(name) || isGlued)) return token
    if (control && wasFirst && isGlued && isLeak(token, after.slice(end, to))) return token
  }
  return undefined
}

/** In a file that is not a program, a control token leaked if it closes a call, or if only other tokens follow it. */
function isLeak(token: string, rest: string): boolean {
  return /^<\w+\|>|^<\|"\|>/.test(token) || !/[\p{L}\p{N}]/u.test(rest.replace(TOKEN, ""))
}
