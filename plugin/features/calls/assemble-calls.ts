import type { CallPiece } from "../../pipeline/wire/events"
import { Scanner } from "./json/scanner"
import { toJson, type Tree } from "./json/tree"

/** A call as the stream has delivered it so far. */
export interface StreamedCall {
  id?: string
  name: string
  arguments: string
  extras: Record<string, unknown>
  /** The faults in the stream, such as a missing index, that were repaired to assemble it. */
  faults: Set<string>
}

/** Puts tool-call deltas together, whatever the server does with `index` and `id`. */
export class CallAssembler {
  readonly calls: StreamedCall[] = []
  private readonly byIndex = new Map<number, StreamedCall>()
  private readonly byId = new Map<string, StreamedCall>()

  constructor(private readonly tools: { has(name: string): boolean }) {}

  add(piece: CallPiece): void {
    const { index, id, name, sentAsObject, extras } = piece
    const atIndex = index === undefined ? undefined : this.byIndex.get(index)
    const call = this.continued(atIndex, piece) ?? this.start(atIndex !== undefined)
    if (index === undefined) call.faults.add("no-index")
    else this.byIndex.set(index, call)
    if (id !== undefined && call.id === undefined && !this.byId.has(id)) {
      call.id = id
      this.byId.set(id, call)
    }
    if (name !== call.name) call.name += name
    call.arguments += (sentAsObject && argumentsAsSpelled(sentAsObject)) ?? piece.arguments
    if (sentAsObject) call.faults.add("object-arguments")
    if (extras) Object.assign(call.extras, extras)
  }

  private start(isIndexReused: boolean): StreamedCall {
    const call = { name: "", arguments: "", extras: {}, faults: new Set(isIndexReused ? ["reused-index"] : []) }
    this.calls.push(call)
    return call
  }

  /** The call that a delta continues, or `undefined` if it starts a new one. */
  private continued(atIndex: StreamedCall | undefined, { index, id, name, arguments: piece }: CallPiece) {
    const hasIndex = index !== undefined
    const identified = id === undefined ? undefined : this.byId.get(id)
    const isNewId = id !== undefined && !identified
    if (name === "") {
      if (isNewId && hasIndex && !atIndex) return undefined
      // Some servers give several calls the same id, which then finds only the first. So the index is trusted more.
      return (atIndex?.id === undefined ? atIndex : undefined) ?? identified ?? atIndex ?? this.calls.at(-1)
    }
    const call = hasIndex ? atIndex : (identified ?? this.calls.at(-1))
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

/** Reads arguments that came as an object again from the event's text, because parsing turned `1.10` into 1.1. */
function argumentsAsSpelled({ json, path }: NonNullable<CallPiece["sentAsObject"]>): string | undefined {
  const step = (tree: Tree | undefined, key: string | number) => {
    if (typeof key === "number") return Array.isArray(tree) ? tree[key] : undefined
    return tree instanceof Map ? tree.get(key) : undefined
  }
  try {
    const tree = path.reduce(step, new Scanner(json).value())
    return tree === undefined ? undefined : toJson(tree)
  } catch {
    return undefined
  }
}
