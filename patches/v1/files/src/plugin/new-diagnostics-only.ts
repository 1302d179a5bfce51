import { diagnostics } from "../toolmend/hosts/v1/diagnostics"
import { builtIn } from "./built-in"

/** Leaves LSP errors that the model has already seen out of write, edit and apply_patch results. */
export const NewDiagnosticsOnlyPlugin = builtIn("new-diagnostics-only", diagnostics)
