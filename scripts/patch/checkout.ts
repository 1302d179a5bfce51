import { isUtf8 } from "node:buffer"
import fs from "node:fs"
import path from "node:path"
import { parseJsonc } from "../../plugin/runtime/jsonc"
import { UserError } from "../cli/command"
import { isInPackage, PACKAGE } from "./parse"

/** A file's content, or `null` if there is no such file. */
export type Content = string | null

/** Files are named by their path in upstream's repository, also in a vendored copy. */
export type Read = (file: string) => Content

export interface Checkout {
  /** Where packages/opencode is. */
  directory: string
  version: string
  dependencies: string[]
  /** A vendored copy may come without them. */
  hasTests: boolean
  pathOf(file: string): string
  read: Read
}

interface Manifest {
  name?: string
  version?: string
  dependencies?: object
  devDependencies?: object
}

/** Takes the root of an OpenCode 1.x repository, its packages/opencode, or a vendored copy of that package. */
export function openCheckout(given: string): Checkout {
  const root = path.resolve(given)
  const directory = fs.existsSync(path.join(root, PACKAGE)) ? path.join(root, PACKAGE, ".") : root
  const manifest = manifestIn(directory)
  const isOpenCode = manifest.name === "opencode" && fs.existsSync(path.join(directory, "src"))
  const version = (isOpenCode ? manifest : manifestIn(path.join(root, "packages/cli"))).version ?? "0.0.0"
  const usePlugin = "Use the plugin instead, which needs no source: toolmend install"
  if (Number.parseInt(version) >= 2 && (isOpenCode || fs.existsSync(path.join(root, "packages/core")))) {
    throw new UserError(`${root} is OpenCode ${version}, and the patches are for 1.x. ${usePlugin}`)
  }
  if (!isOpenCode) {
    const fault = fs.existsSync(root) ? "is not an OpenCode 1.x source checkout" : "does not exist"
    throw new UserError(`${root} ${fault}. For OpenCode 2.x or a released build, use the plugin: toolmend install`)
  }

  const pathOf = (file: string) => {
    if (!isInPackage(file)) throw new UserError(`Refusing to touch ${file}, which is outside ${PACKAGE}.`)
    return path.join(directory, file.slice(PACKAGE.length))
  }
  return {
    directory,
    version,
    dependencies: Object.keys({ ...manifest.dependencies, ...manifest.devDependencies }),
    hasTests: fs.existsSync(path.join(directory, "test")),
    pathOf,
    read: (file) => readExactly(pathOf(file)),
  }
}

function manifestIn(directory: string): Manifest {
  const file = path.join(directory, "package.json")
  try {
    return (parseJsonc(readExactly(file) ?? "") ?? {}) as Manifest
  } catch (error) {
    throw error instanceof SyntaxError ? new UserError(`${file}: ${error.message}.`) : error
  }
}

function readExactly(file: string): Content {
  if (!fs.existsSync(file)) return null
  const bytes = fs.readFileSync(file)
  if (!isUtf8(bytes)) throw new UserError(`${file} is not UTF-8, so it could not be restored exactly.`)
  return bytes.toString("utf8")
}
