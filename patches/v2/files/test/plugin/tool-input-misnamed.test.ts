import { expect } from "bun:test"
import { Agent } from "@opencode/core/agent"
import { Plugin } from "@opencode/core/plugin"
import { ToolInputRepairPlugin } from "@opencode/core/plugin/tool-input-repair"
import { Session } from "@opencode/core/session"
import { SessionMessage } from "@opencode/core/session/message"
import { Tool } from "@opencode/core/tool"
import { Effect, Schema } from "effect"
import { testEffect } from "../lib/effect"
import { PluginTestLayer } from "./fixture"

const it = testEffect(PluginTestLayer)

it.effect("shows a misnamed key next to the expected ones", () =>
  Effect.gen(function* () {
    const plugins = yield* Plugin.Service
    const tools = yield* Tool.Service
    yield* plugins.activate([{ ...ToolInputRepairPlugin.Plugin, revision: "1" }])
    yield* tools.transform((editor) =>
      editor.add({
        name: "save",
        description: "Saves a note",
        options: { codemode: false },
        input: Schema.Struct({ path: Schema.String }),
        execute: () => Effect.die("invalid input reached the tool"),
      }),
    )

    const snapshot = yield* tools.snapshot()
    const error = yield* Effect.flip(
      snapshot.execute({
        sessionID: Session.ID.make("ses_misnamed"),
        messageID: SessionMessage.ID.make("msg_misnamed"),
        agent: Agent.ID.make("build"),
        call: { type: "tool-call", id: "call_misnamed", name: "save", input: { file: "a.txt" } },
      }),
    )

    expect(error.message).toContain('"file": "a.txt"')
    expect(error.message).toContain("Expected keys: path (string)")
  }),
)
