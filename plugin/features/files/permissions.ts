import type { PlatformPath } from "node:path"
import { contains } from "./paths/segments"

export type Effect = "allow" | "ask" | "deny"

export interface PermissionRule {
  action: string
  resource: string
  effect: Effect
}

export interface Scope {
  path: PlatformPath
  /** Outside this directory, a file also needs `external_directory`. */
  root: string
  /** The name by which OpenCode looks a file up in the rules. */
  resourceOf(file: string): string
  /** The file with its symbolic links followed. */
  realPath(file: string): string
}

/** OpenCode's permission rules for files. What the user has approved on top of them is not known here. */
export class Permissions {
  constructor(
    private readonly rules: PermissionRule[],
    private readonly scope: Scope,
  ) {}

  /** What the rules say for the path as it is spelled, without following links. */
  effect(action: "read" | "edit", file: string): Effect {
    return this.evaluate(action, this.scope.resourceOf(file))
  }

  /** Whether the model may read the file without asking, under the name given and under its real one. */
  mayRead(file: string): boolean {
    const { path, root } = this.scope
    return [...new Set([file, this.scope.realPath(file)])].every(
      (each) =>
        this.effect("read", each) === "allow" &&
        (contains(path, root, each) ||
          this.evaluate("external_directory", path.join(path.dirname(each), "*")) === "allow"),
    )
  }

  /** Whether the path is a link to a file that the rules deny, which OpenCode would let through under this name. */
  isDeniedBehindLink(file: string): boolean {
    const real = this.scope.realPath(file)
    const actions = ["read", "edit"] as const
    return actions.some((action) => this.effect(action, real) === "deny" && this.effect(action, file) !== "deny")
  }

  private evaluate(action: string, resource: string): Effect {
    const rule = this.rules.findLast(
      (each) => this.matches(each.action, action) && this.matches(each.resource, resource),
    )
    return rule?.effect ?? "ask"
  }

  /** `*` is any text, slashes included, and `?` one character. */
  private matches(pattern: string, text: string): boolean {
    if (pattern === "*" || pattern === text) return true
    const slashed = (each: string) => each.replaceAll("\\", "/")
    const source = slashed(pattern).replace(/[^\w/]/g, (mark) =>
      mark === "*" ? ".*" : mark === "?" ? "." : `\\${mark}`,
    )
    return new RegExp(`^${source}$`, this.scope.path.sep === "\\" ? "is" : "s").test(slashed(text))
  }
}
