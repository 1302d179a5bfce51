import { Worker } from "node:worker_threads"
import { readPack } from "./pack"
import { TIME_LIMIT_MS, WORKER_IN_PACK, type Answer, type Change } from "./protocol"
import { unpack } from "./unpack"

/**
 * Runs the parsers in a worker thread. Only there can a parser that does not finish be stopped, and its crashes and
 * globals stay out of OpenCode.
 */
export class ParserThread {
  private worker: Worker | undefined
  private queue: Promise<unknown> = Promise.resolve()

  constructor(
    private readonly start: () => Worker = startWorker,
    private readonly timeLimitMs: number = TIME_LIMIT_MS,
  ) {}

  /** Checks take turns, so that each has the whole time limit. Never rejects. */
  check(change: Change): Promise<Answer> {
    const answer = this.queue.then(() => this.ask(change)).catch((): Answer => ({ failure: "no-parser" }))
    this.queue = answer
    return answer
  }

  private async ask(change: Change): Promise<Answer> {
    const worker = (this.worker ??= this.start().on("error", () => (this.worker = undefined)))
    const answer = await new Promise<Answer>((resolve) => {
      const settle = (result: Answer) => {
        clearTimeout(timer)
        worker.off("message", settle).off("error", failToStart)
        resolve(result)
      }
      const failToStart = () => settle({ failure: "no-parser" })
      const timer = setTimeout(settle, this.timeLimitMs, { failure: "timeout" })
      worker.on("message", settle).on("error", failToStart).postMessage(change)
    })
    // An idle worker must not keep OpenCode from exiting.
    worker.unref()
    // A WebAssembly parser that has crashed cannot be trusted again.
    if ("failure" in answer && answer.failure !== "no-parser") {
      this.worker = undefined
      void worker.terminate()
    }
    return answer
  }
}

function startWorker(): Worker {
  const pack = readPack()
  if (!pack) return new Worker(new URL("worker/main.ts", import.meta.url))
  return new Worker(unpack(pack, WORKER_IN_PACK).toString(), { eval: true, workerData: pack })
}
