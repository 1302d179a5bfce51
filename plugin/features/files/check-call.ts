import path from "node:path"
import { checkEdit, type EditQuirks } from "./check-edit"
import { checkPath } from "./check-path"
import { checkWrite } from "./check-write"
import type { Edit } from "./edit/exact"
import type { PathUse } from "./paths/project"
import { contains } from "./paths/segments"
import { noteFor, refused, UNCHANGED, type MendKind, type Verdict } from "./verdict"
import { filesNamed, kindOf, list, readText, realPath } from "./disk"
import { Permissions, type Rule } from "./permissions"
import { changesFile } from "../../pipeline/built-in-tools"

/** What differs between the majors' file tools. */
export interface FileTools extends EditQuirks {
  /** What relative paths start from, and the top of the project. */
  directory: string
  root: string
  /** The key of the path in read, edit and write. */
  pathKey: string
  /** The edit tool looks for `oldString` first, so that its error tells a match from a miss even in a denied file. */
  matchesBeforeAsking: boolean
  resolve(given: string): string
  resourceOf(file: string): string
}

export interface FileCall {
  tool: string
  args: Record<string, unknown>
  /** The key of the path in `args`, and the path. */
  key: string
  given: string
  rules(): Promise<Rule[]>
  /** Resolves when earlier calls have finished with this file. */
  waitFor(file: string): Promise<void>
  wasRead(file: string): boolean
}

export type CallVerdict = Verdict<{
  /** The arguments that change. */
  changes: Record<string, unknown>
  file: string
  note: string | undefined
  endings: string | undefined
}>

type ContentVerdict = Verdict<{ changes: Record<string, unknown>; endings?: string }>

type Access = Pick<Permissions, "effect" | "mayRead" | "isDeniedBehindLink">

const ALLOW_ALL: Access = { effect: () => "allow", mayRead: () => true, isDeniedBehindLink: () => false }

/** What a call is about. `change` is an edit, or the content of a write. */
interface Subject {
  target: string
  exists: boolean
  change: Edit | string | undefined
}

export async function checkCall(call: FileCall, tools: FileTools): Promise<CallVerdict> {
  const { tool, args, given } = call
  const target = tools.resolve(given)
  const content = tool === "write" && typeof args.content === "string" ? args.content : undefined
  const change = tool === "edit" && isEdit(args) ? args : content
  const isChange = changesFile(tool)
  if (isChange && change === undefined) return UNCHANGED
  if (isChange || tool === "read") await call.waitFor(target)
  const exists = kindOf(target) !== undefined
  if (exists && !isChange) return UNCHANGED

  const checkUnder = (permissions: Access) => check(call, { target, exists, change }, permissions, tools)
  // Asking for the rules takes longer than the check, and a new file that passes as it is shows nothing of any other.
  if (!exists && tool === "write" && (await checkUnder(ALLOW_ALL)).outcome === "unchanged") return UNCHANGED
  return checkUnder(permissionsFor(await call.rules(), tools))
}

/** Reads what the pure checks need, as far as the permission rules allow, and joins their verdicts. */
async function check(
  call: FileCall,
  { target, exists, change }: Subject,
  permissions: Access,
  tools: FileTools,
): Promise<CallVerdict> {
  const { tool, given } = call
  const edit = typeof change === "object" ? change : undefined
  const isChange = change !== undefined
  const mayRead = (file: string) => permissions.mayRead(file)
  const isReadable = mayRead(target)
  if (edit?.oldString && !isReadable && wouldLeak(target, permissions, tools)) {
    return refused("denied", `The user's permission rules deny access to ${given}. Nothing was changed.`)
  }
  const project = { ...tools, path, kindOf, list, mayRead, filesNamed: (name: string) => filesNamed(tools.root, name) }
  const place = exists ? UNCHANGED : await checkPath(given, target, useOf(tool, edit, tools), project)
  if (place.outcome === "refused") return place
  const mendedPath = place.outcome === "mended" ? place.path : undefined
  const file = mendedPath ?? target
  if (mendedPath && (isChange || tool === "read")) await call.waitFor(file)

  const mayCheck = isChange && (mendedPath ? mayRead(file) : isReadable) && permissions.effect("edit", file) !== "deny"
  const verdict = mayCheck ? checkContent(change, file, call, tools) : UNCHANGED
  if (verdict.outcome === "refused" || (verdict.outcome === "unchanged" && !mendedPath)) return verdict

  const { kinds = [], changes = {}, endings } = verdict.outcome === "mended" ? verdict : {}
  const pathKinds: MendKind[] = mendedPath ? ["path"] : []
  return {
    outcome: "mended",
    kinds: [...pathKinds, ...kinds],
    changes: mendedPath ? { ...changes, [call.key]: mendedPath } : changes,
    file,
    note: noteFor(kinds, mendedPath),
    endings,
  }
}

function isEdit(args: Record<string, unknown>): args is Record<string, unknown> & Edit {
  const { oldString, newString, replaceAll = false } = args
  return typeof oldString === "string" && typeof newString === "string" && typeof replaceAll === "boolean"
}

function permissionsFor(rules: Rule[], tools: FileTools): Permissions {
  const { root } = tools
  // The project may itself lie behind a link, and the rules know its files by the root as OpenCode spells it.
  const underRoot = (real: string) => {
    const realRoot = contains(path, root, real) ? root : realPath(root)
    return realRoot !== root && contains(path, realRoot, real) ? path.join(root, path.relative(realRoot, real)) : real
  }
  return new Permissions(rules, { ...tools, path, realPath: (file) => underRoot(realPath(file)) })
}

/** Whether OpenCode's answer to an edit would say something about the text of a file that may not be read. */
function wouldLeak(file: string, permissions: Access, { matchesBeforeAsking }: FileTools): boolean {
  return permissions.isDeniedBehindLink(file) || (matchesBeforeAsking && permissions.effect("edit", file) === "deny")
}

function useOf(tool: string, edit: Edit | undefined, quirks: EditQuirks): PathUse {
  if (tool === "write" || edit?.oldString === "") return { purpose: "create" }
  if (!edit) return { purpose: tool === "read" ? "open" : "search" }
  const confirms = (file: string) => {
    const text = readText(file)
    if (text === undefined) return false
    return checkEdit(edit, { name: path.basename(file), text, wasRead: false }, quirks).outcome !== "refused"
  }
  return { purpose: "open", confirms }
}

function checkContent(change: Edit | string, file: string, call: FileCall, quirks: EditQuirks): ContentVerdict {
  // With an empty oldString, edit creates a file.
  const isNew = (typeof change === "string" || !change.oldString) && !kindOf(file)
  const text = isNew ? "" : readText(file)
  if (text === undefined) return UNCHANGED
  const textFile = { name: path.basename(file), text, wasRead: !isNew && call.wasRead(file) }
  if (typeof change === "string" || isNew) {
    const [key, content] = typeof change === "string" ? ["content", change] : ["newString", change.newString]
    const verdict = checkWrite(content, textFile)
    return verdict.outcome === "mended" ? { ...verdict, changes: { [key]: verdict.content } } : verdict
  }
  const verdict = checkEdit(change, textFile, quirks)
  if (verdict.outcome !== "mended") return verdict
  return { ...verdict, changes: change.replaceAll ? { ...verdict.edit, replaceAll: false } : { ...verdict.edit } }
}
