import type { PlatformPath } from "node:path"

/** The project as the host sees it. All paths are absolute. */
export interface Project {
  path: PlatformPath
  /** What relative paths start from. */
  directory: string
  /** The top of the repository, or else `directory`. */
  root: string
  kindOf: (file: string) => "file" | "directory" | undefined
  /** The names in a directory. */
  list(directory: string): string[]
  /** The project's files of this name in any case, without those that it ignores. */
  filesNamed(name: string): Promise<string[]>
  /** Whether the permission rules let the model read a file without asking. */
  mayRead: (file: string) => boolean
}

export interface PathUse {
  /** `create` makes a file, and `open` needs one. `search` needs a file or a directory, and is never sent elsewhere by name. */
  purpose: "create" | "open" | "search"
  /** Whether a file is the one that the call describes. */
  confirms?: (file: string) => boolean
}
