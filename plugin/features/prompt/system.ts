import type { ChatRequest } from "../../pipeline/wire/chat"
import type { IsOriginal } from "./authorship"
import { CATALOG_INTRODUCTION, CATALOG_TOOLS } from "./wording"

/** The request with `edit` applied to the text of each system message. */
export function withSystemText(body: ChatRequest, edit: (text: string) => string): ChatRequest {
  const messages = body.messages.map((message) => {
    const { role, content } = message
    if (role !== "system" || !content) return message
    if (typeof content === "string") return { ...message, content: edit(content) }
    return { ...message, content: content.map((part) => (part.text ? { ...part, text: edit(part.text) } : part)) }
  })
  return { ...body, messages }
}

/** A block such as `<available_skills>`, whose tag says what it is, without the sentences that introduce it. */
export function withoutIntroduction(tag: string, text: string, isOriginal: IsOriginal): string {
  const start = text.indexOf(`\n<${tag}>\n`)
  return start > 0 && isOriginal(tag, text.slice(0, start)) ? text.slice(start + 1) : text
}

const NAMESPACE = /^- \S+ \(\d+ tools?\b/m
/** The heading of OpenCode's own namespace, its description, and its entries, whose last lines are not indented. */
const OWN_NAMESPACE = /^(- opencode \(.*?\)) \/\/ (.*)((?:\n(?!- ).+)*)/m
const OWN_ENTRY = /\n {2}- tools\.opencode\.(\w+)\(.*(?:\n(?! {2}- ).+)*/g

/** The catalog of Code Mode, with OpenCode's own tools cut to their names. Other tools stay as they are. */
export function shortCatalog(text: string, isOriginal: IsOriginal): string {
  const start = text.search(NAMESPACE)
  // The names alone are of use only with the introduction, which says how to get the parameters.
  if (start < 0 || !isOriginal("catalog", text.slice(0, start))) return text
  const shortNamespace = (whole: string, heading: string, about: string, entries: string) => {
    if (!isOriginal("namespace", about)) return whole
    const names: string[] = []
    const others = entries.replace(OWN_ENTRY, (entry, name: string) => {
      if (!CATALOG_TOOLS.has(name) || !isOriginal(name, entry)) return entry
      names.push(name)
      return ""
    })
    return names.length ? `${heading}: tools.opencode.${names.join(", .")}${others}` : whole
  }
  return CATALOG_INTRODUCTION + text.slice(start).replace(OWN_NAMESPACE, shortNamespace)
}
