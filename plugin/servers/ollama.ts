import { asWindow, rows, type Reader } from "./reader"

export const ollama: Reader = async (get, model) => {
  const running = rows(await get("/api/ps"), "models")
  const tagged = (name: unknown) =>
    String(name)
      .toLowerCase()
      .replace(/:latest$/, "")
  const entry = running?.find((each) => [each.name, each.model].map(tagged).includes(tagged(model)))
  return running && { server: "ollama", window: asWindow(entry?.context_length) }
}
