/** Identifies the release of a copy of toolmend. Two commits can share a version, so the plugin's source is digested too. */
import { createHash } from "node:crypto"
import fs from "node:fs"
import path from "node:path"

export interface Release {
  version: string
  /** A drop-in of the first release has none. */
  digest?: string
}

/** The release of a package with its source. */
export function releaseOfSource(root: string): Required<Release> {
  const { version } = JSON.parse(fs.readFileSync(path.join(root, "package.json"), "utf8")) as Release
  return { version, digest: digestOfSource(path.join(root, "plugin")) }
}

export function digestOfSource(folder: string): string {
  const names = fs.readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".ts"))
  const hash = createHash("sha256")
  for (const name of names.map((each) => each.replaceAll(path.sep, "/")).sort()) {
    // git may check the same commit out with CRLF.
    hash.update(fs.readFileSync(path.join(folder, name), "utf8").replaceAll("\r", ""))
  }
  return hash.digest("hex").slice(0, 12)
}

/** The release of any copy on disk: a package, an installed folder or a drop-in. Anything else gives `undefined`. */
export function releaseOf(copy: string): Release | undefined {
  try {
    if (fs.existsSync(path.join(copy, "plugin", "index.ts"))) return releaseOfSource(copy)
    const bundle = fs.statSync(copy).isDirectory() ? path.join(copy, "index.js") : copy
    const [, version, digest] = /^\/\/ \S+ drop-in (\S+)(?: (\w+))?/.exec(fs.readFileSync(bundle, "utf8")) ?? []
    return version ? { version, digest } : undefined
  } catch {
    return undefined
  }
}

/** Negative when `a` is the earlier version. A pre-release counts as its release. */
export function compareVersions(a: string, b: string): number {
  const core = (version: string) => version.replace(/[-+].*/, "")
  return core(a).localeCompare(core(b), "en", { numeric: true })
}
