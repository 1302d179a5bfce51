import { stand, vacate } from "../../runtime/election"
import { createRuntime, logStart, type Runtime } from "../../runtime/runtime"
import { loadSettings } from "../../runtime/settings"
import { Pipeline } from "../../turn/pipeline"
import type { Context } from "./api"
import { routeRequests } from "./http-pipeline"
import { Notices } from "./notices"
import { summary } from "./summary"
import { raiseTimeouts } from "./timeouts"

/** One of toolmend's fixes, registered on OpenCode 2.x. */
export type Feature = (runtime: Runtime, context: Context, pipeline: Pipeline) => Promise<void>

/** What 2.x calls when it unloads a plugin. */
export type Unmount = () => void

export function mountPlugin(context: Context, features: Feature[]): Promise<Unmount> {
  return mount(context, "plugin", features)
}

/** The patches' entry, with the features of those that are present. */
export function mountBuiltIn(context: Context, features: Feature[]): Promise<Unmount> {
  return mount(context, "patch", features)
}

/** 2.x loads one plugin for each id, then the patches, and sets those up again whenever the plugins change. */
async function mount(context: Context, via: "plugin" | "patch", features: Feature[]): Promise<Unmount> {
  const leads = stand(context.location, via, context.options)
  if (!leads()) return () => {}
  const unmount = () => vacate(context.location)
  try {
    await start(context, via, features)
  } catch (error) {
    unmount()
    throw error
  }
  return unmount
}

async function start(context: Context, via: "plugin" | "patch", features: Feature[]): Promise<void> {
  const { directory, project } = context.location
  const resolved = await loadSettings([project?.directory ?? directory, directory], context.options)
  const { settings, complaints } = resolved
  const pipeline = new Pipeline()
  const notices = new Notices(context, pipeline, (error) => runtime.failed("notice", error))
  const runtime: Runtime = createRuntime(settings, (message, sessionID) => notices.show(message, sessionID))
  logStart(runtime, via, resolved)

  await context.session.hook("prompt", ({ sessionID }) => {
    pipeline.session(sessionID).promptStarted()
    if (complaints.length) runtime.notify(complaints.join("\n"), { sessionID, once: "options" })
  })
  await context.session.hook("context", ({ sessionID, model }) => pipeline.session(sessionID).stepStarted(model))
  for (const feature of features) await feature(runtime, context, pipeline)
  if (!pipeline.isEmpty) await routeRequests(runtime, context, pipeline)
  await summary(runtime, context, pipeline, notices)
  // After the features, so that none takes a provider that this names for one of the catalogue.
  if (!pipeline.isEmpty && settings.mendRequests) await raiseTimeouts(runtime, context)
  // Last, so that what the other hooks have to say goes out with the same prompt.
  await notices.start()
}
