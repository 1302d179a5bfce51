import path from "node:path"
import { isRecord } from "../../runtime/json-schema"

const PATTERN_KEYS = new Map([
  ["glob", "pattern"],
  ["grep", "include"],
])

/**
 * OpenCode matches a file pattern against relative paths, so an absolute one finds nothing.
 * Gives the arguments with such a pattern made relative, if it lies inside the folder that is searched.
 */
export function withRelativePattern(tool: string, args: unknown, directory: string): object | undefined {
  const key = PATTERN_KEYS.get(tool)
  const pattern = key && isRecord(args) && args[key]
  if (typeof pattern !== "string" || !key || !isRecord(args) || !path.isAbsolute(pattern)) return undefined
  const slashed = (text: string) => text.replaceAll(path.sep, "/")
  const folder = `${slashed(path.resolve(directory, typeof args.path === "string" ? args.path : "."))}/`
  if (!slashed(pattern).startsWith(folder)) return undefined
  const rest = slashed(pattern).slice(folder.length)
  // A pattern with no slash would match at any depth.
  return { ...args, [key]: rest.includes("/") ? rest : `/${rest}` }
}
