import os from "node:os"
import path from "node:path"
import { paint, printable } from "../cli/style"
import type { Report } from "./examine"
import type { Finding } from "./finding"
import type { ModelEvents } from "./log-summary"
import type { ModelReport } from "./model-check"

/** Lists are cut to keep it to one screen. `--json` has them whole. */
const MAX_ROWS = 6
const MAX_ALIKE = 2

const SOURCES: Record<ModelReport["source"], string> = {
  declared: "as declared",
  server: "from the server",
  overflow: "from an overflow error",
  catalogue: "from the catalogue",
  default: "the default",
  option: "the compactAt option",
  lowered: "lowered after empty calls",
  floor: "the least that leaves room",
  opencode: "no limit",
}

export function render(report: Report): string {
  const { opencode, models, log, lowered, findings } = report
  const since = log?.since ? `since ${log.since.slice(0, 10)}: ` : ""
  const logRows = (log?.models ?? []).filter((each) => Object.keys(each.events).length).map(eventsRow)
  const lines = [
    ...labelled("OpenCode", [opencode ? `${opencode.version ?? "?"} at ${opencode.executable}` : "not found"]),
    ...labelled("toolmend", [activeRow(report)]),
    ...labelled("Models", models.length ? models.map(modelRow) : ["no local model in the config"]),
    ...labelled("Log", logRows.length ? [since.trim(), ...logRows] : [`${since}no call repaired or refused`]),
    ...labelled(
      "Lowered",
      lowered.map(({ name, compactAt }) => `${name} compacts at ${number(compactAt)}. Undo: toolmend reset ${name}`),
    ),
    "",
    ...[...new Set(findings.map(({ id }) => id))].flatMap((id) => alike(findings.filter((each) => each.id === id))),
    verdict(findings),
  ]
  return lines.join("\n")
}

function labelled(label: string, rows: string[]): string[] {
  const more = rows.length > MAX_ROWS ? [`and ${rows.length - MAX_ROWS} more (see --json)`] : []
  return [...rows.slice(0, MAX_ROWS), ...more].map(
    (row, index) => paint("bold", (index ? "" : label).padEnd(10)) + plain(row),
  )
}

function activeRow({ active, copies }: Report): string {
  if (!active) return `not checked${copies.length ? `, named in ${copies.join(", ")}` : ""}`
  const parts = [
    ...(active.plugin ? [`as a plugin, from ${copies.join(", ")}`] : []),
    ...(active.patches.length ? [`as patches (${active.patches.join(", ")})`] : []),
  ]
  return parts.length ? `active ${parts.join(", and ")}` : "not active"
}

function modelRow({ name, declared, server, compactAt, source }: ModelReport): string {
  const limits = Object.entries(declared).map(([field, size]) => `${field} ${number(size)}`)
  const window = {
    loaded: `${server.kind} has loaded ${number(server.window ?? 0)}`,
    unloaded: `not loaded in ${server.kind}, which is asked again in use`,
    unknown: "window unknown",
    down: "server down",
  }[server.state]
  const point = compactAt === null ? "never compacts" : `compacts at ${number(compactAt)} (${SOURCES[source]})`
  return `${name}: ${limits.length ? `declares ${limits.join(", ")}` : "declares no limit"}; ${window}; ${point}`
}

function eventsRow({ model, events, repaired, refused, last }: ModelEvents): string {
  const byKind = (counts: Record<string, number>) => {
    const kinds = Object.entries(counts).sort(([, a], [, b]) => b - a)
    return `(${kinds
      .slice(0, MAX_ROWS)
      .map(([kind, count]) => `${kind} ${number(count)}`)
      .join(", ")})`
  }
  const names = {
    repaired: `repaired ${byKind(repaired)}`,
    refused: `refused ${byKind(refused)}`,
    "empty-args": "empty",
    withheld: "left as text",
    "loop-stopped": "stopped in a loop",
    overflow: "overflowed",
  }
  const parts = Object.entries(names).flatMap(([event, name]) => {
    const count = events[event]
    return count ? `${number(count)} ${name}` : []
  })
  return `${model}: ${parts.join(", ")}; last on ${last.slice(0, 10)}`
}

function alike(findings: Finding[]): string[] {
  const rest = findings.slice(MAX_ALIKE).map((finding) => finding.subject ?? "another")
  const lines = findings
    .slice(0, MAX_ALIKE)
    .flatMap(({ level, message, fix }) => [
      paint(level === "problem" ? "red" : "yellow", level.padEnd(10)) + plain(message),
      paint("dim", "  fix".padEnd(10)) + plain(fix),
    ])
  const more = `And ${rest.length} more like it: ${rest.slice(0, MAX_ROWS).join(", ")} (see --json)`
  return rest.length ? [...lines, " ".repeat(10) + plain(more)] : lines
}

function verdict(findings: Finding[]): string {
  const counted = (["problem", "warning"] as const).flatMap((level) => {
    const { length } = findings.filter((finding) => finding.level === level)
    return length ? `${length} ${level}${length > 1 ? "s" : ""}` : []
  })
  return counted.length ? `\n${counted.join(", ")}.` : paint("green", "Nothing is wrong.")
}

function plain(text: string): string {
  return printable(text).replaceAll("\n", " ").replaceAll(` ${os.homedir()}${path.sep}`, ` ~${path.sep}`)
}

const number = (value: number): string => value.toLocaleString("en-US")
