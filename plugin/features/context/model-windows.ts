import type { Runtime } from "../../runtime/runtime"
import { ModelWindow, type ManagedModel } from "./model-window"

/** The models that one project has used. */
export class ModelWindows {
  private readonly windows = new Map<string, ModelWindow>()
  private readonly slowServers = new Set<string>()

  constructor(private readonly runtime: Runtime) {}

  get({ providerID, id }: { providerID: string; id: string }): ModelWindow | undefined {
    return this.windows.get(`${providerID}/${id}`)
  }

  add(model: ManagedModel): ModelWindow {
    const window = new ModelWindow(model, this.runtime, this.slowServers)
    this.windows.set(window.name, window)
    return window
  }

  promptStarted(): void {
    for (const window of this.windows.values()) window.promptStarted()
  }
}
