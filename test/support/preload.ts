import { afterAll } from "bun:test"
import { removePatched } from "./released/patched-once"
import { stopServers } from "./serve/served-sandbox"

// `bun test` ends without an exit event.
afterAll(() => {
  stopServers()
  removePatched()
})
