import { isPrivateAddress } from "./hosted-providers"
import { asWindow, field, rows, smallestWindow } from "./read-json"
import type { Server, WindowReader } from "./server"

const readWindow: WindowReader = async (get, model) => {
  const deployments = rows(await get("/model/info"), "data")
  if (!deployments?.some((each) => "model_name" in each)) return undefined
  // A request may go to any deployment of that name.
  const sizes = deployments.filter((each) => each.model_name === model).map(windowOf)
  return { window: smallestWindow(sizes) }
}

/** Where its config has no `max_input_tokens`, LiteLLM looks one up, which holds only for a hosted model. */
function windowOf(deployment: unknown): number | undefined {
  const param = (name: string) => field(deployment, "litellm_params", name)
  const info = (name: string) => field(deployment, "model_info", name)
  const stated = asWindow(info("max_input_tokens"))

  if (/^ollama(?:_chat)?\//.test(String(param("model")))) {
    // The trained length, from Ollama or from the price table, is filled in under every name at once.
    const isTrained = stated === info("max_tokens") && stated === info("max_output_tokens")
    return asWindow(param("num_ctx")) ?? (isTrained ? undefined : stated)
  }
  // A local server's model may only share its name with one in the price table.
  const isPricedByUser = [info("pricing_overrides")].flat().includes("input_cost_per_token")
  const isNamesake = info("input_cost_per_token") && !isPricedByUser && isPrivateAddress(param("api_base"))
  return isNamesake ? undefined : stated
}

export const liteLlm: Server = {
  kind: "litellm",
  readers: [readWindow],
  traits: { statesUncheckedWindow: true },
  advice: {
    enlargeWindow: (size) =>
      `Give the server behind LiteLLM a window of ${size}, and set model_info.max_input_tokens to that in LiteLLM's config.`,
  },
}
