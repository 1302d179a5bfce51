import { COMMON_ERRORS } from "./common-errors"
import { liteLlm } from "./litellm"
import { llamaCpp } from "./llama-cpp"
import { llamaSwap } from "./llama-swap"
import { lmStudio } from "./lm-studio"
import { ollama } from "./ollama"
import { proxy } from "./proxy"
import type { ErrorWordings, Server } from "./server"
import { sglang } from "./sglang"
import { vllm } from "./vllm"

/** When several records recognise a server and none of them finds a window, the first in this list names it. */
export const SERVERS: readonly Server[] = [llamaCpp, lmStudio, ollama, vllm, sglang, liteLlm, llamaSwap, proxy]

export function serverOfKind(kind: string | undefined): Server | undefined {
  return SERVERS.find((server) => server.kind === kind)
}

/** The wordings of all servers for one sort of error. */
export function wordingsOf<Sort extends keyof ErrorWordings>(sort: Sort): NonNullable<ErrorWordings[Sort]> {
  const lists = [...SERVERS.map(({ errors }) => errors), COMMON_ERRORS].map((errors) => errors?.[sort] ?? [])
  return lists.flat() as NonNullable<ErrorWordings[Sort]>
}
