import { field, rows, smallest, type Reader } from "./reader"

export const liteLlm: Reader = async (get, model) => {
  const deployments = rows(await get("/model/info"), "data")
  if (!deployments?.some((each) => "model_name" in each)) return undefined
  // A request may go to any deployment of that name.
  const sizes = deployments
    .filter((each) => each.model_name === model)
    .map((each) => field(each, "model_info", "max_input_tokens"))
  return { server: "litellm", window: smallest(sizes) }
}
