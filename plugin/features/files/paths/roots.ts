import { commonEnds } from "../lines"
import type { PathUse, Project } from "./project"
import { contains, segments } from "./segments"

/** Directories that hold people's projects, under which a model makes up a root. Others, such as /etc, are meant. */
const HOMES = /^(?:home|users)$/i
const WORK_AREAS = /^(?:tmp|mnt|opt|srv|root|app|workspaces?|work|code|repo|projects?)$/i
const STOCK_ROOTS = /^(?:app|workspaces?|repo|(?:my-?|your-?)?project|testbed|code)$/i
/** The system has these too, but a missing file in them is the project's with a slash before it. */
const SHARED_FOLDERS = /^(?:lib|bin)$/
/** At the top of the file system, nobody means to create these. */
const SOURCE_FOLDERS = /^(?:src|tests?|spec|docs?|scripts|components|pages|public|utils)$/

/** How many segments of a path exist. */
function existingDepth(file: string, { path, kindOf, directory }: Project): number {
  let existing = file
  while (!kindOf(existing) && existing !== path.dirname(existing)) existing = path.dirname(existing)
  const [top = "", ...deeper] = segments(path, existing)
  if (!deeper.length && SHARED_FOLDERS.test(top) && kindOf(path.join(directory, top))) return 0
  return segments(path, existing).length
}

/** Whether a path outside the project leads nowhere, as opposed to a missing file in a real place. */
export function isMadeUp(file: string, { purpose }: PathUse, project: Project): boolean {
  const { path, root } = project
  const parts = segments(path, file)
  const depth = existingDepth(file, project)
  if (depth === 0) return true
  // A hidden folder outside the project holds some program's settings.
  const isHidden = (part: string) => part.startsWith(".") && !segments(path, root).includes(part)
  const slip = rootLength(parts, project)
  if (
    depth === parts.length ||
    parts
      .slice(0, slip ?? depth + 1)
      .slice(0, parts.length - 1)
      .some(isHidden)
  )
    return false
  if (slip !== undefined && slip > depth && (slip < parts.length || purpose !== "create")) return true
  if (depth === parts.length - 1) return false
  const [top = ""] = parts
  if ((HOMES.test(top) && depth === 1) || lacksProjectName(file, project)) return true
  const isAboveProject = contains(path, path.join(path.parse(file).root, ...parts.slice(0, depth)), root)
  return purpose !== "create" && (isAboveProject || depth <= (HOMES.test(top) ? 2 : Number(WORK_AREAS.test(top))))
}

/** Whether a path is that of one of the project's files, but for the last segment of the root. */
function lacksProjectName(file: string, { path, root, kindOf, mayRead }: Project): boolean {
  const meant = path.join(root, path.relative(path.dirname(root), file))
  return contains(path, path.dirname(root), file) && mayRead(meant) && kindOf(meant) === "file"
}

/** How many of the first segments stand for the project's root: a slip away from it, or ending in its name. */
function rootLength(parts: string[], { path, root }: Project): number | undefined {
  const real = segments(path, root)
  const slips = real.filter((name, index) => name !== parts[index])
  if (slips.length <= 2 && real.every((name, index) => isSlip(name, parts[index] ?? ""))) return real.length
  const named = parts.findIndex((part) => part.toLowerCase() === real.at(-1)?.toLowerCase())
  return named < 0 ? undefined : named + 1
}

export function looksLikeRoot(file: string, project: Project): boolean {
  const parts = segments(project.path, file)
  return rootLength(parts, project) !== undefined
}

/** Whether two names differ only in case, in separators, or in a stretch of two characters. */
function isSlip(name: string, typed: string): boolean {
  const [a = "", b = ""] = [name, typed].map((each) => each.toLowerCase().replace(/[-_. ]/g, ""))
  const [head, tail] = commonEnds(a, b)
  const longer = Math.max(a.length, b.length)
  return longer - head - tail <= Math.min(2, Math.floor(longer / 3))
}

/** The ends of a path outside the project, placed inside it, the longest first. */
export function rerooted(file: string, { purpose }: PathUse, project: Project): string[] {
  const { path, root, directory } = project
  const parts = segments(path, file)
  const depth = existingDepth(file, project)
  const under = (base: string, dropped: number) => path.join(base, ...parts.slice(dropped))
  const fewest = depth > 0 && !lacksProjectName(file, project) ? depth + 1 : depth
  const tails = parts.flatMap((_, dropped) =>
    dropped < fewest ? [] : [...new Set([directory, root])].map((base) => under(base, dropped)),
  )
  const known = rootLength(parts, project) ?? 0
  const stock =
    parts.slice(0, purpose === "search" ? undefined : -1).findLastIndex((part) => STOCK_ROOTS.test(part)) + 1
  const afterKnown = known > depth ? [under(root, known)] : []
  const afterStock = stock > depth ? [under(directory, stock)] : []
  if (purpose !== "create") return [...afterKnown, ...tails, ...afterStock]

  const [top = ""] = parts
  const isOwn = parts.length === 1 || (depth === 0 && SOURCE_FOLDERS.test(top))
  // In a home that does not exist, the project would be the first folder.
  const afterHome = HOMES.test(top) && depth <= 1 ? [under(directory, Math.min(3, parts.length - 1))] : []
  const familiar = tails.filter((tail) => isOwn || isFamiliar(tail, project))
  return [...afterKnown, ...familiar, ...afterStock, ...afterHome]
}

/** Whether a file that is to be written is there, or would go into one of the project's folders. */
export function isFamiliar(file: string, project: Project): boolean {
  const { path, root, directory } = project
  const folder = path.dirname(file)
  if (folder !== root && folder !== directory) return project.kindOf(folder) !== undefined
  return project.mayRead(file) && project.kindOf(file) !== undefined
}

/** A path inside the project, without a repeat of the last folders of the directory that it starts from. */
export function unrepeated(file: string, { purpose }: PathUse, project: Project): string[] {
  const { path, directory, root } = project
  return [...new Set([directory, root])].flatMap((base) => {
    const own = segments(path, base)
    const parts = path.relative(base, file).split(path.sep)
    const repeats = (count: number) => own.slice(-count).every((name, index) => name === parts[index])
    const count = own.map((_, index) => own.length - index).find(repeats)
    if (!count) return []
    const meant = path.join(base, ...parts.slice(count))
    // A package is often named like its project, so a folder of that name may be there already, or well be new.
    const isPackage =
      project.kindOf(path.join(base, ...parts.slice(0, count))) || (count === 1 && !isFamiliar(meant, project))
    return purpose === "create" && (isPackage || count === parts.length) ? [] : [meant]
  })
}
