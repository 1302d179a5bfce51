import { errorOf } from "../pipeline/wire/errors"
import type { Failure } from "../pipeline/wire/events"
import { wordingsOf } from "./all"
import type { Rejection } from "./server"

const REJECTIONS = wordingsOf("rejections")

/** Why the server turned a request down, if it is for a reason that we know. */
export function rejectionOf({ body }: Failure): Rejection | undefined {
  const message = errorOf(body).message.slice(0, 4000)
  // A template's error quotes the lines around the one that raised it, which may hold other errors' wordings.
  const lastLine = message.trimEnd().split("\n").at(-1) ?? ""
  const matching = (text: string) => REJECTIONS.find(({ wording }) => wording.test(text))
  return matching(lastLine) ?? matching(message)
}
