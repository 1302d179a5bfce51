import type { PlatformPath } from "node:path"
import { commonEnds } from "../../runtime/line-diff"
import type { Project, Purpose } from "./paths/project"
import { isFamiliar, isMadeUp, ownRootLength, rerooted, unrepeated } from "./paths/roots"
import { contains, segments } from "./paths/segments"
import { refused, UNCHANGED, type Finding, type Verdict } from "./verdict"

const MAX_LISTED = 10
/** No other name looks like such a one, except in case, so a large folder need not be listed for it. */
const ONE_SPELLING = /^[\w.-]+$/
const CJK = "[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}]"
const SPACE_BY_CJK = new RegExp(` +(?=${CJK})|(?<=${CJK}) +`, "gu")
/** A Windows drive as Git Bash, WSL and Cygwin spell it. */
const POSIX_DRIVE = /^\/(?:mnt\/|cygdrive\/)?([a-z]):?(?:[\\/]|$)/i

/** Repairs or refuses a path at which nothing exists. `target` is what the host resolves `given` to. */
export async function checkPath(
  given: string,
  target: string,
  purpose: Exclude<Purpose, "create">,
  project: Project,
): Promise<Verdict<{ path: string }>> {
  const { path, root } = project
  const spelled = respell(given, target, project)
  const isInside = contains(path, root, spelled)
  if (!isInside && !isMadeUp(spelled, purpose, project)) return UNCHANGED

  const missing = (more: string) => refused("path", `File not found: ${given}\n${more}`)
  const rootHint = `The project's root is ${root}.`
  const suggest = (files: string[]) => {
    const more = files.length > MAX_LISTED ? [`and ${files.length - MAX_LISTED} more`] : []
    return missing(["Did you mean one of these?", ...files.slice(0, MAX_LISTED), ...more].join("\n"))
  }
  const repaired = (file: string) => ({ outcome: "repaired" as const, kinds: ["path" as const], path: file })

  const meant = withRealRoot(spelled, purpose, project)
  const found: string[] = []
  for (const file of meant.map((each) => findTwin(each, purpose, project)).filter((each) => each !== target)) {
    // Whether a file that may not be read exists must not show, so the search ends at its folder.
    if (!project.mayRead(file) && project.kindOf(path.dirname(file))) return isInside ? UNCHANGED : missing(rootHint)
    if (project.kindOf(file)) found.push(file)
  }
  const [first, second] = found
  if (first) {
    // An edit goes only to the very file that it names, not to one of two, or to one whose name just looks the same.
    const isNamed = !second && meant.some((each) => each.normalize() === first.normalize())
    return purpose !== "edit" || isNamed ? repaired(first) : suggest(found)
  }

  const named = purpose === "search" ? [] : await project.filesNamed(path.basename(spelled))
  const candidates = closest(named.filter(project.mayRead), spelled, path)
  const [only, another] = candidates
  if (!only) return isInside || !ownRootLength(segments(path, spelled), project) ? UNCHANGED : missing(rootHint)
  const endsInGiven = (file: string) => only.endsWith(path.sep + path.relative(project.directory, file))
  return purpose === "read" && !another && meant.some(endsInGiven) ? repaired(only) : suggest(candidates)
}

/** A new file is never sent elsewhere. It is stopped if it would be a stray copy of a file or folder of the project. */
export function findStrayPath(given: string, target: string, project: Project): Finding | undefined {
  const { path, root } = project
  const tidy = respell(given, target, project)
  // A new file may have an odd name on purpose.
  const spelled = contains(path, root, tidy) && !isFamiliar(tidy, project) ? target : tidy
  if (!contains(path, root, spelled) && !isMadeUp(spelled, "create", project)) return undefined
  const twins = withRealRoot(spelled, "create", project).map((each) => findTwin(each, "create", project))
  const meant = twins.find((each) => each !== target)
  const evidence = `${given} does not exist, and looks like a mistake for ${meant}. Use that path.`
  return meant === undefined ? undefined : { kind: "path", evidence }
}

function withRealRoot(file: string, purpose: Purpose, project: Project): string[] {
  const isInside = contains(project.path, project.root, file)
  return isInside ? [file, ...unrepeated(file, purpose, project)] : rerooted(file, purpose, project)
}

/** The target without stray quotes and spaces around it, and with this system's separators and drives. */
function respell(given: string, target: string, { path, directory, kindOf }: Project): string {
  let spelled = given.trim().replace(/^(["'`])(.+)\1$/, "$2")
  if (path.sep === "/") spelled = spelled.replace(/^[A-Za-z]:(?=[\\/])/, "/$&").replaceAll("\\", "/")
  else
    spelled = spelled.replace(POSIX_DRIVE, (all, drive: string) =>
      kindOf(`${drive}:\\`) ? `${drive.toUpperCase()}:\\` : all,
    )
  return spelled === given ? target : path.resolve(directory, spelled)
}

/** The path with each missing name replaced by the one existing name that looks the same. */
function findTwin(file: string, purpose: Purpose, project: Project): string {
  const { path, root, kindOf } = project
  if (!contains(path, root, file)) return file
  const looks = (name: string) => {
    const plain = name.normalize().replace(/\s/g, " ").replace(/[‘’]/g, "'").replace(SPACE_BY_CJK, "")
    return purpose === "create" ? plain : plain.toLowerCase()
  }
  let found = root
  for (const name of path.relative(root, file).split(path.sep)) {
    const parent = found
    found = path.join(parent, name)
    if ((purpose === "create" && ONE_SPELLING.test(name)) || kindOf(found)) continue
    const look = looks(name)
    const names = project.list(parent).filter((each) => looks(each) === look)
    const [twin, another] = names.filter((each) => project.mayRead(path.join(parent, each)))
    if (twin && !another) found = path.join(parent, twin)
  }
  return found
}

/** The files whose paths share the most trailing segments with `wanted`. */
function closest(files: string[], wanted: string, path: PlatformPath): string[] {
  const reversed = (file: string) => segments(path, file).reverse()
  const shared = files.map((file) => commonEnds(reversed(file), reversed(wanted))[0])
  const most = shared.reduce((a, b) => Math.max(a, b), 0)
  return files.filter((_, index) => shared[index] === most).sort()
}
