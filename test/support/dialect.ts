import type { Build } from "../../scripts/sandbox/sandbox"
import type { Turn } from "../../scripts/sandbox/scripted-model"

/** Rewrites data written with 1.x's tool and key names for the build at hand. */
export function inDialect<Data>({ major }: Build, data: Data): Data {
  if (major === 1) return data
  const text = JSON.stringify(data).replaceAll("filePath", "path")
  // In an argv, `bash` is the program.
  return JSON.parse(text.replace(/\bbash\b(?!\\", \\"-)/g, "shell"))
}

export const call = (name: string, args: unknown): Turn => ({ calls: [{ name, args }] })
