import { expect, test } from "bun:test"
import { Screen } from "../../../plugin/hosts/v1/screen"

test("1.x shows one toast at a time, so the summary never hides a warning or an error", () => {
  const shown: string[] = []
  const showToast = async ({ body }) => void shown.push(`${body.variant}: ${body.message}`)
  const screen = new Screen({ tui: { showToast }, app: { log: async () => {} } } as any)
  screen.inform("first", { afterError: false })
  screen.inform("second", { afterError: true })
  screen.warn("The window is too small.")
  screen.inform("third", { afterError: false })
  expect(shown).toEqual([
    "info: first",
    "warning: The window is too small.",
    "warning: The window is too small.\n\nthird",
  ])
})
