import { brotliDecompressSync } from "node:zlib"
import type { Pack } from "./protocol"

export function unpack(pack: Pack, name: string): Buffer {
  const packed = pack[name]
  if (packed === undefined) throw new Error(`${name} was not packed`)
  return brotliDecompressSync(Buffer.from(packed, "base64"))
}
