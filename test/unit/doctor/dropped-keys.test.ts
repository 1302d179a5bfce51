import { expect, test } from "bun:test"
import { droppedKeys } from "../../../scripts/doctor/config/dropped-keys"

test.each([
  ["a misspelt key", { model: "a/b", modle: "a/b" }, { model: "a/b" }, [["modle"]]],
  [
    "one under a renamed parent",
    { provider: { p: { nmae: "x" } } },
    { providers: { p: {} } },
    [["provider", "p", "nmae"]],
  ],
  ["a restructured key", { small: "a/b" }, { title: { provider: "a", id: "b" } }, []],
  ["one of two that look alike", { small: "a/b", smal: "a/b" }, { title: "a/b" }, []],
  ["a switch", { tools: { write: false } }, { permissions: ["edit", "deny"] }, []],
  ["a comment", { _note: "mine" }, {}, []],
])("%s", (_, config, echo, dropped) => {
  expect(droppedKeys(config, echo)).toEqual(dropped)
})
