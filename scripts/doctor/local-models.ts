import fs from "node:fs"
import path from "node:path"
import type { Endpoint } from "../../plugin/servers/ask-server"
import type { Limit } from "../../plugin/features/context/default-limit"
import { isHosted, usesOtherProtocol } from "../../plugin/servers/hosted-providers"
import type { Settings } from "../../plugin/runtime/options"
import { dataDirectory } from "../../plugin/runtime/paths"
import { cacheDirectory } from "../install/identify"
import { merge, section, type Effective, type Fields } from "./effective"

/** A model in the config that no hosted provider serves. */
export interface LocalModel {
  providerID: string
  modelID: string
  /** Missing when the config gives no usable address. */
  endpoint?: Endpoint
  declared: Partial<Limit>
  catalogue?: Limit
  /** The provider is in `excludeProviders`, so toolmend does not ask its server. */
  isExcluded: boolean
  /** Its requests are chat completions that toolmend reads, so it can get the short prompt. */
  isRead: boolean
  /** The key of the config that holds the provider. 2.x reads both. */
  providersKey: "provider" | "providers"
}

export function localModels({ major, merged }: Effective, settings: Settings): LocalModel[] {
  const catalogue = readJson(path.join(cacheDirectory, "models.json"))
  const providers = merge([section(merged, "provider"), major === 2 ? section(merged, "providers") : {}])
  const enabled = (id: string) =>
    !list(merged.disabled_providers).includes(id) && list(merged.enabled_providers ?? [id]).includes(id)

  return Object.keys(providers)
    .filter(enabled)
    .flatMap((providerID) => {
      const provider = section(providers, providerID)
      const listing = section(catalogue, providerID)
      // Without OpenCode's catalogue on disk, a provider that names no SDK must be one that the catalogue knows.
      const providerListed = Object.keys(catalogue).length ? "models" in listing : !(provider.npm ?? provider.package)
      const connection = merge([section(provider, "options"), section(provider, "settings")])
      const baseURL = text(connection.baseURL ?? provider.api ?? listing.api)

      const isExcluded = settings.excludeProviders.includes(providerID)
      // A provider that names no SDK gets the catalogue's, which for the likes of `openai` has the provider's name.
      const sdk = text(provider.npm ?? provider.package ?? listing.npm) ?? `/${providerID}`

      return Object.keys(section(provider, "models")).flatMap((modelID): LocalModel[] => {
        const entry = section(provider, "models", modelID)
        const model = text(entry.modelID ?? entry.id) ?? modelID
        const listed = limitIn(section(listing, "models", model))
        if (entry.disabled || isHosted({ providerID, providerListed, modelListed: !!listed.context, baseURL }))
          return []
        const reachable = baseURL && /^https?:/i.test(baseURL) && URL.canParse(baseURL)
        const headers = headersOf(providerID, provider, connection, entry)
        return [
          {
            providerID,
            modelID,
            endpoint: reachable ? { baseURL, headers, model } : undefined,
            declared: limitIn(entry),
            catalogue: listed.context ? { context: listed.context, output: 0, ...listed } : undefined,
            isExcluded,
            isRead: !isExcluded && !usesOtherProtocol(sdk),
            providersKey: major === 2 && providerID in section(merged, "providers") ? "providers" : "provider",
          },
        ]
      })
    })
}

/** What OpenCode sends to this provider: its key from the config, the environment or a login, and its own headers. */
function headersOf(providerID: string, provider: Fields, connection: Fields, entry: Fields): Record<string, string> {
  const key =
    text(connection.apiKey) ??
    list(provider.env).flatMap((name) => text(process.env[String(name)]) ?? [])[0] ??
    text(section(readJson(path.join(dataDirectory, "auth.json")), providerID).key)
  const own = [connection, provider, entry].flatMap((each) => Object.entries(section(each, "headers")))
  const all = [...(key ? [["authorization", `Bearer ${key}`]] : []), ...own]
  return Object.fromEntries(all.map(([name, value]) => [String(name).toLowerCase(), String(value)]))
}

function limitIn(entry: Fields): Partial<Limit> {
  const limit = section(entry, "limit")
  const fields = ["context", "input", "output"].filter((field) => typeof limit[field] === "number")
  return Object.fromEntries(fields.map((field) => [field, limit[field]]))
}

/** Reads one of OpenCode's own files. If it is missing or damaged, doctor goes on without it. */
function readJson(file: string): Fields {
  try {
    return section(JSON.parse(fs.readFileSync(file, "utf8")))
  } catch {
    return {}
  }
}

const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : [])
const text = (value: unknown): string | undefined => (typeof value === "string" && value ? value : undefined)
