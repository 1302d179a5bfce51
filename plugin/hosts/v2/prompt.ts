import { originalityCheck, type IsOriginal } from "../../features/prompt/authorship"
import { shortenPrompt, type Shortener } from "../../features/prompt/stage"
import { shortCatalog, withoutIntroduction, withSystemText } from "../../features/prompt/system"
import { withShortTools } from "../../features/prompt/tools"
import { SYSTEM_PROMPT } from "../../features/prompt/wording"
import type { ModelRef, RequestDraft, SystemPart } from "./api"
import type { Feature } from "./mount"

/** A heading and the names of the model. */
const MODEL_CARD = /^# .*(?:\n- .*: .*)+$/

/** The latest request of a session as 2.x drafted it, while its system prompt was still in parts. */
class Draft {
  agent = ""
  system: SystemPart[] = []
  descriptions = new Map<string, string>()
}

/** A short system prompt and short descriptions of the built-in tools, for small windows. */
export const prompt: Feature = async (runtime, host, pipeline) => {
  if (runtime.settings.shortPrompt === false) return
  let hasOtherPlugins = true
  const isOriginal = originalityCheck(() => hasOtherPlugins, runtime.log)

  const shortener: Shortener = async ({ session, model }) => {
    const { agent: agentID, system, descriptions } = session.slot(Draft)
    if (!agentID) return undefined
    const [agent, plugins] = await Promise.all([host.agent.get({ agentID }), host.plugin.list()])
    // On 2.x a custom tool, too, can only come from a plugin.
    hasOtherPlugins = plugins.data.some(({ id, source }) => source.type !== "builtin" && id !== "toolmend")
    const replacements = replacementsFor(system, { hasAgentPrompt: Boolean(agent.data.system), model }, isOriginal)
    const shorten = (text: string) => replacements.reduce((all, [long, short]) => all.replace(long, () => short), text)
    return (body) => withShortTools(withSystemText(body, shorten), descriptions, isOriginal)
  }
  pipeline.use("prompt", shortenPrompt(runtime, shortener))

  function record({ sessionID, agent, system, tools }: RequestDraft): void {
    const descriptions = Object.entries(tools).map(([name, { description }]): [string, string] => [
      name,
      // The list of subagents follows a blank line.
      name === "subagent" ? description.replace(/\n\n[^]*/, "") : description,
    ])
    const draft = pipeline.session(sessionID).slot(Draft)
    Object.assign(draft, { agent, system: [...system], descriptions: new Map(descriptions) })
  }
  // Summaries and side questions begin as the steps do, and so share the server's cache with them.
  for (const request of ["context", "compaction", "generate"] as const) {
    await host.session.hook(request, runtime.safely("prompt", record))
  }
}

/**
 * The first part is the agent's prompt or else OpenCode's, and the second names the model. Another holds the
 * instructions, each under a key.
 */
function replacementsFor(
  system: SystemPart[],
  { hasAgentPrompt, model }: { hasAgentPrompt: boolean; model: ModelRef },
  isOriginal: IsOriginal,
): [string, string][] {
  return system.flatMap(({ text, metadata }, index): [string, string][] => {
    const instructions = metadata?.experimental?.instructions
    if (instructions) return instructions.map(({ key, text }) => [text, shortInstruction(key, text, isOriginal)])
    if (index === 0) return !hasAgentPrompt && isOriginal("system", text) ? [[text, SYSTEM_PROMPT]] : []
    if (index === 1 && MODEL_CARD.test(text) && text.endsWith(model.id)) {
      return isOriginal("model", text.replace(/: .*/g, ""))
        ? [[text, `Your model is ${model.providerID}/${model.id}.`]]
        : []
    }
    // This is advice on a tool that the short catalog only names.
    return text.includes("tools.opencode.session_move") && isOriginal("worktrees", text) ? [[text, ""]] : []
  })
}

function shortInstruction(key: string, text: string, isOriginal: IsOriginal): string {
  if (key === "core/codemode") return shortCatalog(text, isOriginal)
  if (key === "core/skill-guidance") return withoutIntroduction("available_skills", text, isOriginal)
  return key === "core/environment" ? withoutIntroduction("env", text, isOriginal) : text
}
