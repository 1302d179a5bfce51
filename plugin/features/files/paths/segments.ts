import type { PlatformPath } from "node:path"

export function contains(path: PlatformPath, directory: string, file: string): boolean {
  const relative = path.relative(directory, file)
  return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative)
}

export function segments(path: PlatformPath, file: string): string[] {
  return file.slice(path.parse(file).root.length).split(path.sep).filter(Boolean)
}
