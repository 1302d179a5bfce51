import { Scanner } from "../calls/json/scanner"
import type { Tools } from "../calls/tools"
import { toJson, type Tree } from "../calls/json/tree"
import type { CallDelta } from "./chat"

/** A call as the stream has delivered it so far. */
export interface StreamedCall {
  id: string | undefined
  name: string
  arguments: string
  /** A server's own fields, such as a thought signature that it wants back. */
  extras: Record<string, unknown>
  /** The faults of the stream that were mended for it. */
  faults: Set<string>
}

/** Puts tool-call deltas together, whatever the server does with `index` and `id`. */
export class CallAssembler {
  readonly calls: StreamedCall[] = []
  private readonly byIndex = new Map<number, StreamedCall>()
  private readonly byId = new Map<string, StreamedCall>()

  constructor(private readonly tools: Tools) {}

  /** `data` is the text of the event, in which the delta is number `position` of the first choice. */
  add(delta: CallDelta, data: string, position: number): void {
    const { index, function: parts } = delta
    const id = typeof delta.id === "string" && delta.id !== "" ? delta.id : undefined
    const name = typeof parts?.name === "string" ? parts.name : ""
    const sent = parts?.arguments ?? ""
    const piece = typeof sent === "string" ? sent : (spelledArguments(data, position) ?? JSON.stringify(sent))

    const slot = typeof index === "number" ? this.byIndex.get(index) : undefined
    const call = this.continued(slot, typeof index === "number", id, name, piece) ?? this.start(slot !== undefined)
    if (typeof index === "number") this.byIndex.set(index, call)
    else call.faults.add("no-index")
    if (id !== undefined && call.id === undefined && !this.byId.has(id)) {
      call.id = id
      this.byId.set(id, call)
    }
    if (name !== call.name) call.name += name
    call.arguments += piece
    if (typeof sent !== "string") call.faults.add("object-arguments")
    for (const key in delta) {
      if (key !== "index" && key !== "function" && key !== "id" && key !== "type") {
        call.extras[key] = (delta as Record<string, unknown>)[key]
      }
    }
  }

  private start(isIndexReused: boolean): StreamedCall {
    const call = {
      id: undefined,
      name: "",
      arguments: "",
      extras: {},
      faults: new Set(isIndexReused ? ["reused-index"] : []),
    }
    this.calls.push(call)
    return call
  }

  /** The call that a delta belongs to, unless it starts a new one. */
  private continued(
    slot: StreamedCall | undefined,
    hasIndex: boolean,
    id: string | undefined,
    name: string,
    piece: string,
  ) {
    const identified = id === undefined ? undefined : this.byId.get(id)
    const isNewId = id !== undefined && !identified
    if (name === "") {
      if (isNewId && hasIndex && !slot) return undefined
      // An id that several calls share leads to the first of them, so an index counts for more.
      return (slot?.id === undefined ? slot : undefined) ?? identified ?? slot ?? this.calls.at(-1)
    }
    const call = hasIndex ? slot : (identified ?? this.calls.at(-1))
    if (!call || call.name === "") return call
    if (name === call.name) {
      // Some servers repeat the name, and even make up a new id, for each piece of the arguments.
      const startsAfresh = isNewId && call.id !== undefined && (piece === "" || piece.startsWith("{"))
      return startsAfresh && call.arguments.trimEnd().endsWith("}") ? undefined : call
    }
    const isRestOfName =
      !isNewId && call.arguments === "" && (!this.tools.has(name) || this.tools.has(call.name + name))
    return isRestOfName ? call : undefined
  }
}

/** Arguments that came as an object, read again from the event's text, since parsing has turned `1.10` into 1.1. */
function spelledArguments(data: string, position: number): string | undefined {
  const step = (tree: Tree | undefined, key: string | number) => {
    if (typeof key === "number") return Array.isArray(tree) ? tree[key] : undefined
    return tree instanceof Map ? tree.get(key) : undefined
  }
  try {
    const path = ["choices", 0, "delta", "tool_calls", position, "function", "arguments"]
    const tree = path.reduce(step, new Scanner(data).value())
    return tree === undefined ? undefined : toJson(tree)
  } catch {
    return undefined
  }
}
