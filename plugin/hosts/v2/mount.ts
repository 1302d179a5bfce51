import { createRuntime, logStart, type Runtime } from "../../runtime/runtime"
import { loadSettings } from "../../runtime/settings"
import { Pipeline } from "../../turn/pipeline"
import type { Context } from "./api"
import { routeRequests } from "./http-pipeline"
import { Notices } from "./notices"
import { summary } from "./summary"

/** One of toolmend's fixes, registered on OpenCode 2.x. */
export type Feature = (runtime: Runtime, context: Context, pipeline: Pipeline) => Promise<void>

/** 2.x loads one plugin for each id, so there is no election here. */
export async function mountPlugin(context: Context, features: Feature[]): Promise<void> {
  const { directory, project } = context.location
  const resolved = await loadSettings([project?.directory ?? directory, directory], context.options)
  const { settings, complaints } = resolved
  const pipeline = new Pipeline()
  const notices = new Notices(context, pipeline, (error) => runtime.failed("notice", error))
  const runtime: Runtime = createRuntime(settings, (message, sessionID) => notices.show(message, sessionID))
  logStart(runtime, "plugin", resolved)

  await context.session.hook("prompt", ({ sessionID }) => {
    pipeline.session(sessionID).promptStarted()
    if (complaints.length) runtime.notify(complaints.join("\n"), { sessionID, once: "options" })
  })
  await context.session.hook("context", ({ sessionID, model }) => pipeline.session(sessionID).stepStarted(model))
  for (const feature of features) await feature(runtime, context, pipeline)
  if (!pipeline.isEmpty) await routeRequests(runtime, context, pipeline)
  await summary(runtime, context, pipeline, notices)
  // Last, so that what the other hooks have to say goes out with the same prompt.
  await notices.start()
}
