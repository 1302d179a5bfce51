import { files } from "../toolmend/hosts/v1/files"
import { builtIn } from "./built-in"

/** Checks edits, writes and paths against the files before they run. */
export const GuardFilesPlugin = builtIn("guard-files", files)
