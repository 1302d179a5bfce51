import { asWindow, field, type Reader } from "./reader"

export const llamaProps: Reader = async (get, model) => {
  const size = (props: unknown) => field(props, "default_generation_settings", "n_ctx")
  const own = size(await get("/props"))
  if (typeof own !== "number") return undefined
  // A router has no window of its own, and would load the model to answer unless told not to.
  const loaded = own || size(await get("/props", { query: { model, autoload: "false" } }))
  return { server: "llama.cpp", window: asWindow(loaded) }
}
