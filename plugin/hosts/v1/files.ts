import path from "node:path"
import type { PluginInput } from "@opencode-ai/plugin"
import { FileGuard } from "../../features/files/guard"
import type { Effect, PermissionRule } from "../../features/files/permissions"
import type { Feature } from "./mount"

/** The rules as the server gives them. The types of its client still describe an older form. */
interface WithPermissions {
  name?: string
  permission?: { permission: string; pattern: string; action: Effect }[]
}

export const files: Feature = (runtime, { client, directory, worktree }, pipeline) => {
  if (!runtime.settings.fileGuard) return {}
  const guard = new FileGuard(runtime, {
    directory,
    // Outside a repository, the worktree is the top of the file system.
    root: worktree === "/" ? directory : worktree,
    pathKey: "filePath",
    expandsDollars: true,
    forcesCrlf: true,
    matchesBeforeAsking: true,
    resolve: (given) => path.resolve(directory, given),
    resourceOf: (file) => path.relative(worktree, file),
  })
  const rulesOf = ruleReader(client)

  return {
    // The agent's name comes from this hook. Naming it here switches the guard off if OpenCode ever lacks it.
    async "chat.params"() {},
    async "tool.execute.before"({ sessionID, callID, tool }, { args }) {
      const call = pipeline.call(sessionID, callID, tool)
      const changes = await guard.admit(call, args, () => rulesOf(sessionID, call.session.agent))
      // OpenCode keeps its own reference, so only a change in place reaches the tool.
      if (changes) Object.assign(args, changes)
    },
    async "tool.execute.after"({ sessionID, callID }, result) {
      const note = guard.succeeded(pipeline.session(sessionID), callID, () => result.output)
      if (note) result.output += `\n\n${note}`
    },
    async event({ event }) {
      if (event.type !== "message.part.updated") return
      const { part } = event.properties
      if (part.type !== "tool" || part.state.status !== "error") return
      guard.failed(pipeline.session(part.sessionID), part.callID)
    },
  }
}

function ruleReader(client: PluginInput["client"]): (sessionID: string, agent?: string) => Promise<PermissionRule[]> {
  // A change of config starts the plugin anew, so the agents are read once.
  let agents: WithPermissions[] | undefined
  return async (id, name) => {
    agents ??= (await client.app.agents({ throwOnError: true })).data as unknown as WithPermissions[]
    const session = (await client.session.get({ path: { id }, throwOnError: true })).data as WithPermissions
    const agent = agents.find((each) => each.name === name)
    if (!agent?.permission) throw new ReferenceError("the agent's rules are unknown")
    const rules = [...agent.permission, ...(session.permission ?? [])]
    return rules.map(({ permission, pattern, action }) => ({ action: permission, resource: pattern, effect: action }))
  }
}
