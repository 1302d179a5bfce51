import type { Build } from "../../scripts/sandbox/sandbox"
import type { ScriptedReply } from "../../scripts/sandbox/scripted-model"

/** Rewrites data written with 1.x's tool and key names for the build at hand. */
export function inDialect<Data>({ major }: Build, data: Data): Data {
  if (major === 1) return data
  const text = JSON.stringify(data).replaceAll("filePath", "path")
  // In an argument list such as ["bash", "-c"], `bash` names the program and not the tool, so it stays.
  return JSON.parse(text.replace(/\bbash\b(?!\\", \\"-)/g, "shell"))
}

export const call = (name: string, args: unknown): ScriptedReply => ({ calls: [{ name, args }] })

export type PermissionRule = [action: string, resource: string, effect: "allow" | "ask" | "deny"]

/** The part of a config that holds these permission rules, which are written with 1.x's names. */
export function permissionConfig(build: Build, rules: PermissionRule[]) {
  if (build.major === 2) {
    return {
      permissions: rules.map(([action, resource, effect]) => ({ action: inDialect(build, action), resource, effect })),
    }
  }
  const permission: Record<string, Record<string, string>> = {}
  for (const [action, resource, effect] of rules) permission[action] = { ...permission[action], [resource]: effect }
  return { permission }
}
