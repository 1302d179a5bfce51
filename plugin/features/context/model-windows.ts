import type { Runtime } from "../../runtime/runtime"
import { ModelWindow, type ManagedModel } from "./model-window"
import { saveOutput } from "./results/saved-output"

/** The models that one project has used. */
export class ModelWindows {
  private readonly windows = new Map<string, ModelWindow>()
  private readonly slowServers = new Set<string>()

  /** `outputDirectory` replaces the one in which OpenCode keeps truncated outputs. */
  constructor(
    private readonly runtime: Runtime,
    private readonly outputDirectory?: string,
  ) {}

  get({ providerID, id }: { providerID: string; id: string }): ModelWindow | undefined {
    return this.windows.get(`${providerID}/${id}`)
  }

  add(model: ManagedModel): ModelWindow {
    const save = (text: string) => this.runtime.guard("save-output", () => saveOutput(text, this.outputDirectory))
    const window = new ModelWindow(model, this.runtime, this.slowServers, save)
    this.windows.set(window.name, window)
    return window
  }

  async endPostponements(): Promise<void> {
    for (const window of this.windows.values()) await window.endPostponement()
  }

  promptStarted(): void {
    for (const window of this.windows.values()) window.promptStarted()
  }
}
