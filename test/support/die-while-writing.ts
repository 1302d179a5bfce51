/** Preloaded into `toolmend`: kills it just before it renames or removes a file of the checkout for the `DIE_AT`th time. */
import fs from "node:fs"

let remaining = Number(process.env.DIE_AT)
for (const name of ["renameSync", "rmSync"] as const) {
  const original: any = fs[name]
  fs[name] = (file: any, other?: any) => {
    if (String(file).includes("packages/opencode") && --remaining === 0) process.kill(process.pid, "SIGKILL")
    original(file, other)
  }
}
