import type { PlatformPath } from "node:path"
import { commonEnds } from "./lines"
import type { PathUse, Project } from "./paths/project"
import { isFamiliar, isMadeUp, looksLikeRoot, rerooted, unrepeated } from "./paths/roots"
import { contains, segments } from "./paths/segments"
import { refused, UNCHANGED, type Verdict } from "./verdict"

export type PathVerdict = Verdict<{ path: string }>

const MAX_LISTED = 10
/** Apart from its case, no other name looks like such a one, so a large folder need not be listed. */
const ONE_SPELLING = /^[\w.-]+$/
const CJK = "[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}]"
const SPACE_BY_CJK = new RegExp(` +(?=${CJK})|(?<=${CJK}) +`, "gu")

/** Looks for what was meant by `given`, which the host resolves to `target`, where nothing exists. */
export async function checkPath(given: string, target: string, use: PathUse, project: Project): Promise<PathVerdict> {
  const { path, root } = project
  const tidy = respell(given, target, project)
  // A new file may have an odd name.
  const isOddName = use.purpose === "create" && contains(path, root, tidy) && !isFamiliar(tidy, project)
  const spelled = isOddName ? target : tidy
  const isInside = contains(path, root, spelled)
  if (!isInside && !isMadeUp(spelled, use, project)) return UNCHANGED

  const meant = (isInside ? [spelled, ...unrepeated(spelled, use, project)] : rerooted(spelled, use, project))
    .map((each) => findTwin(each, use, project))
    .filter((each) => each !== target)
  if (use.purpose === "create") return checkCreate(given, meant[0])

  const missing = (more: string) => refused("path", `File not found: ${given}\n${more}`)
  const rootHint = `The project's root is ${root}.`
  for (const file of meant) {
    // Whether a file that may not be read exists must not show, so the search ends at its folder.
    if (!project.mayRead(file) && project.kindOf(path.dirname(file))) return isInside ? UNCHANGED : missing(rootHint)
    if (!project.kindOf(file)) continue
    return use.confirms?.(file) === false ? missing(`Did you mean ${file}?`) : mended(file)
  }

  const named = use.purpose === "search" ? [] : await project.filesNamed(path.basename(spelled))
  const candidates = closest(
    named.filter((file) => project.mayRead(file)),
    spelled,
    path,
  )
  const [only] = candidates
  if (!only) return isInside || !looksLikeRoot(spelled, project) ? UNCHANGED : missing(rootHint)
  // Packages side by side have files of the same name and text, so an edit does not cross from one to another.
  const [from, to] = [path.dirname(spelled), path.dirname(only)]
  const crosses = isInside && project.kindOf(from) && !contains(path, from, to) && !contains(path, to, from)
  if (candidates.length === 1 && (!use.confirms || (!crosses && use.confirms(only)))) return mended(only)
  const more = candidates.length > MAX_LISTED ? [`and ${candidates.length - MAX_LISTED} more`] : []
  return missing(["Did you mean one of these?", ...candidates.slice(0, MAX_LISTED), ...more].join("\n"))
}

function mended(file: string): PathVerdict {
  return { outcome: "mended", kinds: ["path"], path: file }
}

/** A write is never sent elsewhere. It is stopped where it would make a stray copy of a file or of the project's folders. */
function checkCreate(given: string, file: string | undefined): PathVerdict {
  if (!file) return UNCHANGED
  return refused(
    "path",
    `Nothing was written: ${given} does not exist, and looks like a slip for ${file}. Send the call again with that ` +
      "path. To use the first on purpose, create it with the shell before you write.",
  )
}

/** The target without stray quotes and spaces around it, and with this system's separators. */
function respell(given: string, target: string, { path, directory }: Project): string {
  let spelled = given.trim().replace(/^(["'`])(.+)\1$/, "$2")
  if (path.sep === "/") spelled = spelled.replace(/^[A-Za-z]:(?=[\\/])/, "/$&").replaceAll("\\", "/")
  return spelled === given ? target : path.resolve(directory, spelled)
}

/** The path with each missing name replaced by the one existing name that looks the same. */
function findTwin(file: string, { purpose }: PathUse, project: Project): string {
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

/** The files that end in the most segments of `wanted`. */
function closest(files: string[], wanted: string, path: PlatformPath): string[] {
  const reversed = (file: string) => segments(path, file).reverse()
  const shared = files.map((file) => commonEnds(reversed(file), reversed(wanted))[0])
  const most = shared.reduce((a, b) => Math.max(a, b), 0)
  return files.filter((_, index) => shared[index] === most).sort()
}
