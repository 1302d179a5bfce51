/** The folder that `install` writes, so that nothing depends on where the command was run from. */
import fs from "node:fs"
import path from "node:path"
import { UserError } from "../cli/command"
import { packageRoot } from "../cli/package"
import { contentOf, type Draft } from "./draft"
import { bundleDropIn, DROP_IN_MARK } from "./drop-in"
import { INSTALLED_FOLDER } from "./identify"

/** With no package.json, which the .gitignore that 1.x writes would keep from a colleague's clone. */
const CODE = "index.js"
const SCHEMA = "options.schema.json"

export function installedCopyIn(directory: string): string {
  return path.join(directory, INSTALLED_FOLDER)
}

export async function writeInstalledCopy(draft: Draft, folder: string): Promise<void> {
  const isTaken = [CODE, "package.json"].some((name) => fs.existsSync(path.join(folder, name)))
  if (isTaken && !isInstalledCopy(folder)) {
    throw new UserError(`${folder} is in the way, and toolmend did not write it. Move it. Nothing was changed.`)
  }
  draft.setGenerated(path.join(folder, CODE), await bundleDropIn())
  draft.setGenerated(path.join(folder, SCHEMA), contentOf(path.join(packageRoot, SCHEMA)))
}

/** Whatever else the user has put in the folder stays. */
export function removeInstalledCopy(draft: Draft, folder: string): void {
  if (!isInstalledCopy(folder)) return
  const files = [SCHEMA, CODE].map((name) => path.join(folder, name))
  for (const file of files.filter((each) => fs.existsSync(each))) draft.setGenerated(file, undefined)
  draft.removeIfEmpty(folder)
  // Even an empty one has 1.x fetch its SDK.
  if (path.basename(path.dirname(folder)) === ".opencode") draft.removeIfEmpty(path.dirname(folder))
}

function isInstalledCopy(folder: string): boolean {
  return contentOf(path.join(folder, CODE))?.startsWith(DROP_IN_MARK) ?? false
}
