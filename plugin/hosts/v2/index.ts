import type { Context } from "./api"
import { calls } from "./calls"
import { context } from "./context"
import { files } from "./files"
import { mountPlugin, type Unmount } from "./mount"
import { prompt } from "./prompt"
import { smallAgent } from "./small-agent"

export function setup(host: Context): Promise<Unmount> {
  return mountPlugin(host, [calls, files, context, prompt, smallAgent])
}
