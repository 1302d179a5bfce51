import type { Context } from "./api"
import { calls } from "./calls"
import { context } from "./context"
import { files } from "./files"
import { mountPlugin } from "./mount"

export function setup(host: Context): Promise<void> {
  return mountPlugin(host, [calls, files, context])
}
