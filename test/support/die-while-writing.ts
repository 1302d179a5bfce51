/** Preloaded into `toolmend`: kills it just before its `DIE_AT`th step on a file in the checkout. */
import fs from "node:fs"

let remaining = Number(process.env.DIE_AT)
for (const name of ["renameSync", "rmSync"] as const) {
  const original: any = fs[name]
  fs[name] = (file: any, other?: any) => {
    if (String(file).includes("packages/opencode") && --remaining === 0) process.kill(process.pid, "SIGKILL")
    original(file, other)
  }
}
