/** How a config names a plugin on disk, by OpenCode's rules. `paths` is `path.win32` or `path.posix`. */
import path, { type PlatformPath } from "node:path"
import { fileURLToPath } from "node:url"

/** The file or directory that a spec names, unless it is a package for OpenCode to fetch. */
export function localPath(spec: string, directory: string, paths: PlatformPath = path): string | undefined {
  if (spec.startsWith("file://")) return pathOfURL(spec, paths)
  // A drive letter makes a path on every system, as in a config that came from another machine.
  const isPath = spec.startsWith(".") || paths.isAbsolute(spec) || /^[a-z]:[\\/]/i.test(spec)
  return isPath ? paths.resolve(directory, spec) : undefined
}

function pathOfURL(url: string, paths: PlatformPath): string | undefined {
  try {
    return fileURLToPath(url, { windows: paths.sep === "\\" })
  } catch {
    return undefined
  }
}

/** Relative where `target` is under `root`, so that the entry also works in a synced or cloned copy of `root`. */
export function specFor(target: string, configFile: string, root: string, paths: PlatformPath = path): string {
  if (!isWithin(target, root, paths)) return target
  // 2.x takes only ./ and ../ for the start of a relative path.
  const relative = paths.relative(paths.dirname(configFile), target).replaceAll(paths.sep, "/")
  return relative.startsWith("../") ? relative : `./${relative || "."}`
}

export function isWithin(file: string, directory: string, paths: PlatformPath = path): boolean {
  const relative = paths.relative(directory, file)
  return relative.split(paths.sep)[0] !== ".." && !paths.isAbsolute(relative)
}

/** The name of the folder in which 1.x caches a package. */
export function cacheName(spec: string, paths: PlatformPath = path): string {
  return paths.sep === "\\" ? spec.replace(/[<>:"|?*]/g, "_") : spec
}
