import { Worker } from "node:worker_threads"
import { readPack } from "./pack"
import { PARSING, TIME_LIMITS_MS, WORKER_IN_PACK, type Answer, type Change } from "./protocol"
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
    private readonly limits: typeof TIME_LIMITS_MS = TIME_LIMITS_MS,
  ) {}

  /** Checks take turns, so that each has the whole time limit. Never rejects. */
  check(change: Change): Promise<Answer> {
    const answer = this.queue.then(() => this.ask(change)).catch((): Answer => ({ failure: "no-parser" }))
    this.queue = answer
    return answer
  }

  private async ask(change: Change): Promise<Answer> {
    const worker = this.worker ?? this.start()
    // An error that nothing listens for would be thrown in OpenCode's own thread.
    if (!this.worker) this.worker = worker.on("error", () => this.discard(worker))
    const answer = await new Promise<Answer>((resolve) => {
      const giveUpAfter = (ms: number) => setTimeout(() => receive({ failure: "timeout" }), ms)
      const failToStart = () => receive({ failure: "no-parser" })
      let timer = giveUpAfter(this.limits.loading)
      const receive = (message: Answer | typeof PARSING) => {
        clearTimeout(timer)
        if (message === PARSING) return void (timer = giveUpAfter(this.limits.parsing))
        worker.off("message", receive).off("error", failToStart)
        resolve(message)
      }
      worker.on("message", receive).on("error", failToStart).postMessage(change)
    })
    // An idle worker must not keep OpenCode from exiting.
    worker.unref()
    // The worker may still be busy, and a WebAssembly parser that has crashed cannot be trusted again.
    if ("failure" in answer) this.discard(worker)
    return answer
  }

  private discard(worker: Worker): void {
    if (this.worker !== worker) return
    this.worker = undefined
    void worker.terminate()
  }
}

function startWorker(): Worker {
  const pack = readPack()
  if (!pack) return new Worker(new URL("worker/main.ts", import.meta.url))
  return new Worker(unpack(pack, WORKER_IN_PACK).toString(), { eval: true, workerData: pack })
}
