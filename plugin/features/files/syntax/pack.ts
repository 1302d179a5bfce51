import type { Pack } from "./protocol"

/**
 * An installed copy, a drop-in and a patched checkout have no node_modules of toolmend's, so they get another version
 * of this file, which gives the parsers (see scripts/install/pack-parsers.ts). A package loads them from node_modules.
 */
export function readPack(): Pack | undefined {
  return undefined
}
