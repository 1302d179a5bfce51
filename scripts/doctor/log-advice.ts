import { enlargeAdvice, tokens } from "../../plugin/window/advice"
import { readers } from "../../plugin/window/servers"
import { logFile } from "../../plugin/runtime/paths"
import { warning, type Finding } from "./finding"
import type { LogSummary, ModelEvents } from "./log-summary"
import type { ModelReport } from "./model-check"

/** Fewer than this is chance, not a pattern. */
const PATTERN = 3

const TEMPLATE_FIXES: Partial<Record<string, string>> = {
  "llama.cpp": "Start llama-server with --jinja, and with --chat-template-file if the GGUF's template lacks tools.",
  ollama: "Use a tag of the model whose template has tools: `ollama show <model>` lists them under Capabilities.",
  lmstudio: "In LM Studio, use a build of the model that is marked for tool use, with its own prompt template.",
  vllm: "Start vLLM with --enable-auto-tool-choice and the model's --tool-call-parser.",
  sglang: "Start SGLang with the model's --tool-call-parser.",
}
const TEMPLATE_FIX = "Give the server the model's own chat template and tool-call parser (llama-server: --jinja)."

/** Warnings only: the log tells of the past, which may have been put right since. */
export function logFindings({ models, errors }: LogSummary, reports: ModelReport[]): Finding[] {
  const found = models.flatMap((events) => {
    const server = reports.find((report) => report.name === events.model)?.server
    return patternsOf(events, server).map((finding) => ({ ...finding, subject: events.model }))
  })
  const failed = `toolmend's own code failed ${times(errors)}, and OpenCode went on without it.`
  return errors ? [...found, warning("own-errors", failed, `Report the "error" lines of ${logFile}.`)] : found
}

function patternsOf(seen: ModelEvents, server: ModelReport["server"] | undefined): Finding[] {
  const { model, events, repaired, refused, tooSmall } = seen
  const found: Finding[] = []
  const pattern = (id: string, count: number, what: string, fix: string) => {
    if (count >= PATTERN) found.push(warning(id, `${model} ${what.replace("#", times(count))}.`, fix))
  }
  const template = TEMPLATE_FIXES[server?.kind ?? ""] ?? TEMPLATE_FIX
  const unparsed = (repaired["text-call"] ?? 0) + (repaired.stream ?? 0) + (events.withheld ?? 0)
  pattern("chat-template", unparsed, "wrote a call # that its server did not parse", template)
  pattern(
    "empty-calls",
    events["empty-args"] ?? 0,
    "sent a call with no arguments #",
    "Late in a session, it has outgrown its window: lower the compactAt option. Early, check its chat template.",
  )
  pattern(
    "cut-off-calls",
    refused["cut-off"] ?? 0,
    "was cut off in a call #",
    "Raise the model's limit.output, and the server's window and its own cap on reply length.",
  )
  pattern(
    "overflows",
    events.overflow ?? 0,
    "overflowed its window #",
    "Declare the model's limit.context as the window that the server has loaded, or lower the compactAt option.",
  )
  // An idle Ollama cannot say what its window will be, but the log remembers.
  if (tooSmall && !server?.window) {
    const kind = readers.flatMap((reader) => reader.servers).find((each) => each === tooSmall.server)
    const message = `${model} last ran with a window of ${tokens(tooSmall.window)}, too small for OpenCode.`
    found.push(warning("window-was-too-small", message, enlargeAdvice(kind)))
  }
  return found
}

function times(count: number): string {
  return count === 1 ? "once" : `${count.toLocaleString("en-US")} times`
}
