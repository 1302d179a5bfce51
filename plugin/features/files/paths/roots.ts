import { commonEnds } from "../../../runtime/line-diff"
import type { Project, Purpose } from "./project"
import { contains, segments } from "./segments"

/** Directories that hold people's projects, under which a model makes up a root. Others, such as /etc, are meant. */
const HOMES = /^(?:home|users)$/i
const WORK_AREAS = /^(?:tmp|mnt|opt|srv|root|app|workspaces?|work|code|repo|projects?)$/i
/** What models call a project's root when they do not know it. */
const GENERIC_ROOTS = /^(?:app|workspace|repo|(?:my-?|your-?)?project|testbed)$/i
/** The system has these folders too, but a missing file in them is the project's, with a slash before it. */
const SHARED_FOLDERS = /^(?:lib|bin)$/
/** Nobody means to create these at the top of the file system. */
const SOURCE_FOLDERS = /^(?:src|tests?|spec|docs?|scripts|components|pages|public|utils)$/
/** The most segments that an unfamiliar root may have. In a longer prefix, some are probably folders of the project. */
const MAX_ROOT = { change: 2, changeInHome: 3, read: 4 }

/** How many segments of a path exist. */
function existingDepth(file: string, { path, kindOf, directory }: Project): number {
  let existing = file
  while (!kindOf(existing) && existing !== path.dirname(existing)) existing = path.dirname(existing)
  const [top = "", ...deeper] = segments(path, existing)
  if (!deeper.length && SHARED_FOLDERS.test(top) && kindOf(path.join(directory, top))) return 0
  return segments(path, existing).length
}

/** Whether a path outside the project has an invented root, as opposed to naming a missing file in a real place. */
export function isMadeUp(file: string, purpose: Purpose, project: Project): boolean {
  const { path, root } = project
  const parts = segments(path, file)
  const depth = existingDepth(file, project)
  if (depth === 0) return true
  // A hidden folder outside the project holds some program's settings.
  const isHidden = (part: string) => part.startsWith(".") && !segments(path, root).includes(part)
  const length = ownRootLength(parts, project)
  if (depth === parts.length || parts.slice(0, Math.min(length ?? depth + 1, parts.length - 1)).some(isHidden))
    return false
  if (length !== undefined && length > depth && (length < parts.length || purpose !== "create")) return true
  if (depth === parts.length - 1) return false
  const [top = ""] = parts
  if ((HOMES.test(top) && depth === 1) || withProjectName(file, project)) return true
  const isAboveProject = contains(path, path.join(path.parse(file).root, ...parts.slice(0, depth)), root)
  return purpose !== "create" && (isAboveProject || depth <= (HOMES.test(top) ? 2 : Number(WORK_AREAS.test(top))))
}

/** The project's file that a path names, if the path only lacks the last segment of the root. */
function withProjectName(file: string, { path, root, kindOf, mayRead }: Project): string | undefined {
  const meant = path.join(root, path.relative(path.dirname(root), file))
  return contains(path, path.dirname(root), file) && mayRead(meant) && kindOf(meant) === "file" ? meant : undefined
}

/** How many leading segments stand for the project's root, by being a typo of it or by ending in its name. */
export function ownRootLength(parts: string[], { path, root }: Project): number | undefined {
  const real = segments(path, root)
  const typos = real.filter((name, index) => name !== parts[index])
  if (typos.length <= 2 && real.every((name, index) => isTypo(name, parts[index] ?? ""))) return real.length
  const named = parts.findIndex((part) => part.toLowerCase() === real.at(-1)?.toLowerCase())
  return named < 0 ? undefined : named + 1
}

/** Whether two names differ only in case, in separators, or in at most two adjacent characters. */
function isTypo(name: string, typed: string): boolean {
  const [a = "", b = ""] = [name, typed].map((each) => each.toLowerCase().replace(/[-_. ]/g, ""))
  const [head, tail] = commonEnds(a, b)
  const longer = Math.max(a.length, b.length)
  const isSwap =
    a.length === b.length && longer - head - tail === 2 && a[head] === b[head + 1] && b[head] === a[head + 1]
  return isSwap || longer - head - tail <= Math.min(2, Math.floor(longer / 3))
}

/**
 * A path outside the project, with the project's root in place of one that does not exist. Where the root ends is
 * decided from the path's folders alone, never by dropping folders until some file fits.
 */
export function rerooted(file: string, purpose: Purpose, project: Project): string[] {
  const { path, root, directory, kindOf } = project
  const parts = segments(path, file)
  const folders = purpose === "search" ? parts : parts.slice(0, -1)
  const depth = existingDepth(file, project)
  const bases = [...new Set([directory, root])]
  const without = (count: number, starts = bases) => starts.map((base) => path.join(base, ...parts.slice(count)))
  const isOwnFolder = (name: string) => bases.some((base) => kindOf(path.join(base, name)) === "directory")
  const [top = ""] = parts
  // A slash before one of the project's own paths.
  if (depth === 0 && (!folders.length || isOwnFolder(top) || SOURCE_FOLDERS.test(top))) return without(0)

  const own = ownRootLength(parts, project) ?? 0
  const firstOwnFolder = folders.findIndex((name, index) => index > depth && isOwnFolder(name))
  let generic = folders.findIndex((name, index) => index >= depth && GENERIC_ROOTS.test(name) && !isOwnFolder(name)) + 1
  if (firstOwnFolder >= 0 && firstOwnFolder < generic) generic = 0
  // In /workspace/repo both segments are the root, but app is too common a folder inside a project.
  const next = folders[generic] ?? ""
  if (generic && GENERIC_ROOTS.test(next) && next !== "app" && !isOwnFolder(next)) generic++
  const isOwnFirst = (!generic || own <= generic + 1) && (firstOwnFolder < 0 || own <= firstOwnFolder + 1)
  if (own > depth && isOwnFirst) return without(own, [root])
  if (generic) return without(generic)

  const completed = withProjectName(file, project)
  if (completed) return purpose === "edit" ? [] : [completed]
  const isInHome = HOMES.test(top) && depth <= 1
  const changeLimit = isInHome ? MAX_ROOT.changeInHome : depth === 0 ? MAX_ROOT.change : 0
  if (firstOwnFolder >= 0 && firstOwnFolder <= (purpose === "edit" ? changeLimit : MAX_ROOT.read))
    return without(firstOwnFolder)
  // A new file is only stopped, with this as the suggestion. In a home, the project would be the first folder.
  return purpose === "create" && isInHome ? without(Math.min(MAX_ROOT.changeInHome, folders.length)) : []
}

/** Whether a file that is to be written exists, or would go into one of the project's folders. */
export function isFamiliar(file: string, project: Project): boolean {
  const { path, root, directory } = project
  const folder = path.dirname(file)
  if (folder !== root && folder !== directory) return project.kindOf(folder) !== undefined
  return project.mayRead(file) && project.kindOf(file) !== undefined
}

/** A path inside the project that starts by repeating the end of the root or working directory, without that repeat. */
export function unrepeated(file: string, purpose: Purpose, project: Project): string[] {
  const { path, directory, root } = project
  return [...new Set([directory, root])].flatMap((base) => {
    const own = segments(path, base)
    const parts = path.relative(base, file).split(path.sep)
    const repeats = (count: number) => own.slice(-count).every((name, index) => name === parts[index])
    const count = own.map((_, index) => own.length - index).find(repeats)
    // A package is often named like its project, so a folder of that name may exist, or be about to.
    if (!count || project.kindOf(path.join(base, ...parts.slice(0, count)))) return []
    const meant = path.join(base, ...parts.slice(count))
    const mayBeNew = count === parts.length || (count === 1 && !isFamiliar(meant, project))
    return purpose === "create" && mayBeNew ? [] : [meant]
  })
}
