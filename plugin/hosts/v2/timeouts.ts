import type { Runtime } from "../../runtime/runtime"
import { isPatientWith, PATIENCE_MS } from "../../pipeline/keep-alive"
import type { Context } from "./api"
import type { Timeouts } from "../../pipeline/pipeline"

/**
 * Has 2.x wait for a slow server's first token. Its timer starts before any hook sees the response, so the setting itself
 * is raised. The config is laid over this, so a timeout that the user adds later still wins.
 */
export async function raiseTimeouts(runtime: Runtime, { provider, session }: Context): Promise<void> {
  const patient = new Set<string>()
  await provider.transform((providers) => {
    for (const id of patient)
      providers.update(id, (draft) => void (draft.settings = { headerTimeout: PATIENCE_MS, ...draft.settings }))
  })

  // The config's providers are added after every plugin's transform, so they are known only later.
  async function findSlowProviders(): Promise<void> {
    const { data } = await provider.list()
    const found = data.filter(
      ({ id, settings = {} }) => isPatientWith(settings) && !runtime.settings.excludeProviders.includes(id),
    )
    if (found.every(({ id }) => patient.has(id))) return
    for (const { id } of found) patient.add(id)
    await provider.reload()
  }
  await session.hook("prompt", runtime.safely("timeouts", findSlowProviders))
}

/** A provider's timeouts, without the one that `raiseTimeouts` has set. */
export async function usersTimeouts(host: Context, providerID: string): Promise<Timeouts> {
  const { settings = {} } = (await host.provider.list()).data.find(({ id }) => id === providerID) ?? {}
  return settings.headerTimeout === PATIENCE_MS ? { ...settings, headerTimeout: undefined } : settings
}
