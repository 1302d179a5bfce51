import { files } from "../toolmend/hosts/v2/files.js"
import { builtIn } from "./built-in.js"

/** Checks edits, writes and paths against the files before they run. */
export const withGuardFiles = builtIn(files)
