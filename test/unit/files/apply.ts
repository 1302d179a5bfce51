import { checkEdit } from "../../../plugin/features/files/check-edit"
import { checkWrite } from "../../../plugin/features/files/check-write"
import type { Case } from "./cases"

/** What a literal tool leaves of a file once the checks have had their say, or their refusal. */
export function apply({ name, before = "", read = false, args }: Omit<Case, "what" | "after">) {
  const bom = before.startsWith("\uFEFF") ? "\uFEFF" : ""
  const file = { name, text: before.slice(bom.length), wasRead: read }
  if ("content" in args) {
    const verdict = checkWrite(args.content, file)
    if (verdict.outcome === "refused") return verdict
    const { content } = verdict.outcome === "mended" ? verdict : args
    return content.startsWith(bom) ? content : bom + content
  }

  const verdict = checkEdit(args, file, { expandsDollars: true, forcesCrlf: true })
  if (verdict.outcome === "refused") return verdict
  if (verdict.outcome === "mended" && verdict.endings !== undefined) return bom + verdict.endings
  const { oldString, newString } = verdict.outcome === "mended" ? verdict.edit : args
  const ended = (text: string) => text.replace(/\r?\n/g, file.text.includes("\r\n") ? "\r\n" : "\n")
  const pieces = file.text.split(ended(oldString))
  const isAll = verdict.outcome === "unchanged" && args.replaceAll
  if (pieces.length !== 2 && !(isAll && pieces.length > 2))
    throw new Error(`no exact, unique text: ${JSON.stringify(oldString)}`)
  return bom + pieces.join(ended(newString))
}
