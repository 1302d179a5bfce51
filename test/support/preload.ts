import { afterAll } from "bun:test"
import { removePatched } from "./released/patched-once"

// `bun test` ends without an exit event.
afterAll(removePatched)
