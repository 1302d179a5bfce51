import { isDeepStrictEqual } from "node:util"
import type { Limit } from "../../features/context/default-limit"
import type { Listing } from "../../servers/hosted-providers"
import type { Facts } from "../../features/context/plan-limits"
import type { Context, ModelInfo, ModelRef } from "./api"
import { ASSUMED_CONTEXT } from "./context-rules"

export interface Inspected extends Pick<Facts, "declared" | "catalogue">, Omit<Listing, "baseURL"> {
  apiID: string
}

interface Entry {
  ref: ModelRef
  /** The model as the catalogue and the config's limit make it, before our change. */
  original?: { limit: Limit; released: number; canonical: string }
  override?: (original: Limit) => Limit
  inspected?: Promise<Inspected>
  inForce?: Limit
  reloaded?: Promise<void>
}

const FIELDS = ["context", "input", "output"] as const
/** What the default-limit patch gives a model that nobody knows. */
const PATCHED_CONTEXT = 76_000

function hasPatchedDefault({ time, limit }: ModelInfo): boolean {
  return time.released === 0 && limit.context === PATCHED_CONTEXT
}

/** Reads and sets the limits of the models in use. */
export class ModelLimits {
  private readonly entries = new Map<string, Entry>()
  private listedProviders = new Set<string>()
  private isLifted = false

  constructor(private readonly host: Context) {}

  async register(): Promise<void> {
    // The config's own providers are added after this.
    await this.host.provider.transform((providers) => {
      this.listedProviders = new Set(providers.list().map(({ provider }) => provider.id))
    })
    await this.host.model.transform((models) => {
      // A resumed session is checked before any hook sees its model, and would be compacted even in a large window.
      for (const { providerID, id } of models.list().filter(hasPatchedDefault)) {
        models.update(providerID, id, (draft) => void (draft.limit = { ...draft.limit, context: ASSUMED_CONTEXT }))
      }
      for (const entry of this.entries.values()) {
        const { providerID, id } = entry.ref
        const model = models.get(providerID, id)
        if (!model) continue
        const canonical = models.provider.get(providerID)?.provider.canonical ?? providerID
        const original = { limit: { ...model.limit }, released: model.time.released, canonical }
        // The config was edited while OpenCode runs.
        if (entry.original && !isDeepStrictEqual(entry.original, original)) entry.override = entry.inspected = undefined
        entry.original = original
        const limit = this.isLifted && entry.inForce ? undefined : entry.override?.(original.limit)
        if (limit) models.update(providerID, id, (draft) => void (draft.limit = limit))
      }
    })
  }

  /** Resolves to the same object until the model's definition changes. */
  inspect(ref: ModelRef): Promise<Inspected> {
    const entry = this.entryOf(ref)
    return (entry.inspected ??= this.findDeclared(entry))
  }

  async set(ref: ModelRef, limit: Limit | undefined): Promise<void> {
    const entry = this.entryOf(ref)
    if (entry.inspected && !isDeepStrictEqual(entry.inForce, limit)) {
      entry.inForce = limit
      entry.override = limit && (() => ({ ...limit }))
      entry.reloaded = this.host.model.reload()
    }
    await entry.reloaded
  }

  get areInForce(): boolean {
    return [...this.entries.values()].some(({ inForce }) => inForce)
  }

  /** While our limits are lifted, every model has its own. */
  async setLifted(isLifted: boolean): Promise<void> {
    if (isLifted === this.isLifted) return
    this.isLifted = isLifted
    await this.host.model.reload()
  }

  /** Nothing says which fields the user declared, but those win over a plugin's: nudge each, and see which stay. */
  private async findDeclared(entry: Entry): Promise<Inspected> {
    const { providerID, id } = entry.ref
    const nudged = ({ context, input, output }: Limit): Required<Limit> => {
      const nudge = (value: number | undefined) => (value || 1e9) + 1
      return { context: nudge(context), input: nudge(input), output: nudge(output) }
    }
    entry.original = undefined as Entry["original"]
    entry.inForce = undefined
    entry.override = nudged
    let listed: ModelInfo | undefined
    try {
      await this.host.model.reload()
      listed = (await this.host.model.list()).data.find((model) => model.providerID === providerID && model.id === id)
    } finally {
      entry.override = entry.inForce = undefined
      await this.host.model.reload()
    }
    const { original } = entry
    if (!listed || !original) throw new ReferenceError("the model is not listed")
    const { limit, modelID: apiID } = listed
    const stayed = FIELDS.filter((field) => limit[field] !== nudged(original.limit)[field])
    const declared: Partial<Limit> = Object.fromEntries(stayed.map((field) => [field, limit[field]]))
    const modelListed =
      original.released > 0 || (declared.context === undefined && original.limit.context !== ASSUMED_CONTEXT)
    return {
      providerID: original.canonical,
      providerListed: this.listedProviders.has(original.canonical),
      modelListed,
      apiID,
      declared,
      catalogue: modelListed && original.limit.context > 0 ? original.limit : undefined,
    }
  }

  private entryOf(ref: ModelRef): Entry {
    const name = `${ref.providerID}/${ref.id}`
    const entry = this.entries.get(name) ?? { ref }
    this.entries.set(name, entry)
    return entry
  }
}
