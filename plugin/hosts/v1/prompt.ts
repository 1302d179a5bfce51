import type { Config } from "@opencode-ai/plugin"
import { originalityCheck, type IsOriginal } from "../../features/prompt/authorship"
import { withLastingNotes } from "../../features/prompt/history"
import { shortenPrompt, type Shortener } from "../../features/prompt/stage"
import { withSystemText } from "../../features/prompt/system"
import { withShortTools } from "../../features/prompt/tools"
import { SYSTEM_PROMPT } from "../../features/prompt/wording"
import type { Feature } from "./mount"
import { StoredHistory, type Agent } from "./prompt-history"

/** The block about the environment, with the line above it and the one before that, which names the model. */
const ENVIRONMENT = /^(.*)\n.*\n<env>\n(?: .*\n)+<\/env>$/m
const DAY = /(?<=: )\w{3} \w{3} \d\d \d{4}$/m
const OWN_SPEC = /(?:^|\/)(?:opencode-)?toolmend(?:\.js|\.git)?(?:[@#][^/]*)?$/

/** A short system prompt and short descriptions of the built-in tools, for small windows. */
export const prompt: Feature = (runtime, { client }, pipeline) => {
  if (runtime.settings.shortPrompt === false) return {}
  let hasOtherPlugins = true
  const isOriginal = originalityCheck(() => hasOtherPlugins, runtime.log)
  const builtIn = new Map<string, string>()
  const custom = new Set<string>()
  // A change of config starts the plugin anew, so the agents are read once.
  let agents: Agent[] | undefined

  const shortener: Shortener = async ({ session, kind, model }) => {
    if (kind !== "step") return undefined
    agents ??= (await client.app.agents({ throwOnError: true })).data as unknown as Agent[]
    const agent = agents.find(({ name }) => name === session.agent)
    if (!agent) return undefined
    const history = await session.slot(StoredHistory).read(client, agents, isOriginal)
    const facts = { agentPrompt: agent.prompt ?? "", providerID: model.providerID, day: history.messages[0]?.day }
    return (body) => {
      const short = withSystemText(body, (text) => shortSystemText(text, facts, isOriginal))
      return withLastingNotes(withShortTools(short, builtIn, isOriginal), history)
    }
  }
  pipeline.use("prompt", shortenPrompt(runtime, shortener))

  return {
    config: runtime.safely("prompt", (config: Config) => {
      hasOtherPlugins = (config.plugin ?? []).some((entry) => !isToolmend(Array.isArray(entry) ? entry[0] : entry))
    }),
    "tool.definition": runtime.safely("prompt", ({ toolID }, { description, parameters }) => {
      // Only OpenCode's own tools declare their parameters as an Effect struct. A custom tool can take one's name.
      if (!(parameters as { fields?: unknown } | undefined)?.fields) custom.add(toolID)
      if (custom.has(toolID)) builtIn.delete(toolID)
      else builtIn.set(toolID, description)
    }),
    "experimental.chat.messages.transform": runtime.safely("prompt", (_, { messages }) => {
      const id = messages.at(-1)?.info.sessionID
      if (id) pipeline.session(id).slot(StoredHistory).record(messages)
    }),
  }
}

function isToolmend(spec: string): boolean {
  return OWN_SPEC.test(spec) || import.meta.url.startsWith(spec.replace(/(?:\/index\.ts|\/)?$/, "/"))
}

interface SystemFacts {
  /** Empty if the agent has none of its own. */
  agentPrompt: string
  providerID: string
  /** The day on which the history begins. */
  day: string | undefined
}

/**
 * The system text is the agent's prompt or else OpenCode's, then the environment, and then the user's instructions,
 * those of MCP servers and the skills. Only OpenCode's prompt and the date are changed.
 */
export function shortSystemText(text: string, facts: SystemFacts, isOriginal: IsOriginal): string {
  const { agentPrompt, providerID, day } = facts
  if (!text.startsWith(agentPrompt)) return text
  const match = ENVIRONMENT.exec(text.slice(agentPrompt.length))
  if (!match?.[1]?.includes(` ${providerID}/`)) return text
  const start = agentPrompt.length + match.index
  const head = text.slice(0, start)
  const environment = day ? match[0].replace(DAY, day) : match[0]
  const isReplaced = !agentPrompt && isOriginal("system", head)
  return (isReplaced ? SYSTEM_PROMPT : head) + environment + text.slice(start + match[0].length)
}
