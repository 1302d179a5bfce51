import { applyHunk } from "./apply-hunk"
import type { Checkout, Content } from "./checkout"
import { HunkError } from "./hunk-error"
import { filesOf, type Patch } from "./series"

/** Why a patch cannot be applied or reverted. */
export interface Problem {
  patch: string
  text: string
}

export interface Rendered {
  content: Content
  problems: Problem[]
}

/** The files that the patches touch in this checkout. */
export function filesIn(checkout: Checkout, patches: Patch[]): string[] {
  const files = [...new Set(patches.flatMap(filesOf))]
  return checkout.hasTests ? files : files.filter((file) => !file.startsWith(`${checkout.home}test/`))
}

/** One file with the patches applied to `original`. Files do not depend on each other. */
export function renderFile(file: string, original: Content, patches: Patch[]): Rendered {
  const problems: Problem[] = []
  let content = original
  for (const { name, newFiles, hunks } of patches) {
    const complain = (text: string) => problems.push({ patch: name, text: `${file}${text}` })
    const added = newFiles.get(file)
    if (added && original !== null) complain(" is in the way: toolmend has no record of creating it")
    else if (added) content ??= added.text

    for (const hunk of hunks.filter((each) => each.file === file)) {
      try {
        if (content === null) throw new HunkError("matches nowhere (there is no such file)")
        content = applyHunk(hunk, content)
      } catch (error) {
        if (!(error instanceof HunkError)) throw error
        const scope = hunk.scopes.length ? hunk.scopes.map((each) => `@@ ${each}`).join(" ") : "the whole file"
        complain(`, in ${scope}: the hunk on line ${hunk.line} of the patch ${error.message}`)
      }
    }
  }
  return { content, problems }
}

/** What a patch's new source files import, and neither the patch nor the checkout has. */
export function missingImports(checkout: Checkout, { name, newFiles }: Patch): Problem[] {
  const sources = [...newFiles].filter(([file]) => file.startsWith(`${checkout.home}src/`))
  return sources.flatMap(([file, { imports }]) =>
    [
      ...imports.packages.filter((each) => !checkout.dependencies.includes(each)),
      ...imports.files.filter((each) => !newFiles.has(each) && checkout.read(each) === null),
    ].map((missing) => ({ patch: name, text: `${file} imports ${missing}, which this checkout does not have` })),
  )
}
