import { createRuntime, logStart, type Runtime } from "../../runtime/runtime"
import { loadSettings } from "../../runtime/settings"
import type { Context } from "./api"

/** One of toolmend's fixes, registered on OpenCode 2.x. */
export type Feature = (runtime: Runtime, context: Context) => Promise<void>

const NOTICE_PREFIX = "[toolmend] "

export async function mountPlugin(context: Context, features: Feature[]): Promise<void> {
  const { directory, project } = context.location
  const { settings, complaints } = await loadSettings([project?.directory ?? directory, directory], context.options)
  const runtime = createRuntime(settings, (message, sessionID) => {
    // 2.x gives a server plugin no toast, so a notice is a message in the session.
    const text = NOTICE_PREFIX + message
    const notice = { sessionID, text, description: text, resume: false }
    context.session.synthetic(notice).catch((error: unknown) => runtime.failed("notice", error))
  })
  logStart(runtime, "plugin", complaints)

  // A notice is for the user: the model would take it for an instruction.
  for (const request of ["context", "compaction"] as const) {
    await context.session.hook(request, (event) => {
      event.messages = event.messages.filter(
        (message) => message.role !== "user" || !message.content[0]?.text?.startsWith(NOTICE_PREFIX),
      )
    })
  }
  await context.session.hook("prompt", ({ sessionID }) => {
    if (complaints.length) runtime.notify(complaints.join("\n"), { sessionID, once: "options" })
  })
  for (const feature of features) await feature(runtime, context)
}
