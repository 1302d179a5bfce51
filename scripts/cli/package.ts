import fs from "node:fs"
import path from "node:path"

/** Where this copy of toolmend is: a clone, or a folder in some node_modules. */
export const packageRoot: string = path.resolve(import.meta.dirname, "../..")

export const manifest = JSON.parse(fs.readFileSync(path.join(packageRoot, "package.json"), "utf8")) as {
  name: string
  version: string
  dependencies: Record<string, string>
}
