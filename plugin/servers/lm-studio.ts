import { asWindow, field, rows, smallest, type Reader } from "./reader"

export const lmStudio: Reader = async (get, model) => {
  const models = rows(await get("/api/v1/models"), "models")
  if (models?.some((each) => "loaded_instances" in each)) {
    const instances = (each: unknown) => rows(each, "loaded_instances") ?? []
    const byName = models.flatMap(instances).filter((instance) => instance.id === model)
    const byKey = models.filter((each) => each.key === model || each.selected_variant === model).flatMap(instances)
    const sizes = (byName.length ? byName : byKey).map((instance) => field(instance, "config", "context_length"))
    return { server: "lmstudio", window: smallest(sizes) }
  }
  const older = rows(await get("/api/v0/models"), "data")
  if (!older?.some((each) => "state" in each || "loaded_context_length" in each)) return undefined
  return { server: "lmstudio", window: asWindow(older.find((each) => each.id === model)?.loaded_context_length) }
}
