import { writeAtomically } from "../../plugin/runtime/write-atomically"
import { UserError } from "../cli/command"

/** Writes a file atomically, and turns a failure into a message for the user. */
export function replaceFile(file: string, content: string | Uint8Array, mode?: number): void {
  try {
    writeAtomically(file, content, mode)
  } catch (error) {
    throw new UserError(`could not write ${file}, which is as it was: ${(error as Error).message}.`)
  }
}
