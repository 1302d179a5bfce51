import type { Context } from "./api"
import { mountPlugin } from "./mount"

export function setup(context: Context): Promise<void> {
  return mountPlugin(context, [])
}
