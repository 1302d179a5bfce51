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

/** What a call wants of its path. `create` makes a file, `read` and `edit` need one, and `search` also takes a folder. */
export type Purpose = "create" | "edit" | "read" | "search"
