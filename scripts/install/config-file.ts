import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { isRecord } from "../../plugin/runtime/json-schema"
import { parseJsonc } from "../../plugin/runtime/jsonc"
import { UserError } from "../cli/command"

export interface ConfigFile {
  /** The text as it is on disk, or "" when there is no such file. */
  text: string
  /** The parsed text, with `{env:...}` and `{file:...}` filled in. */
  value: Record<string, unknown>
}

/** OpenCode fills these in before it parses, so they may stand outside a string. */
export const PLACEHOLDER = /\{(env|file):([^}\n]+)\}/g

export function readConfig(file: string): ConfigFile {
  if (fs.statSync(file, { throwIfNoEntry: false })?.isDirectory()) throw new UserError(`${file} is a directory.`)
  return parseConfig(fs.existsSync(file) ? fs.readFileSync(file, "utf8") : "", file)
}

export function parseConfig(text: string, file: string): ConfigFile {
  if (text.includes("\0")) throw new UserError(`${file} is not UTF-8 text. Save it as UTF-8.`)
  let value: unknown
  try {
    value = parseJsonc(fillIn(text, file))
  } catch (error) {
    throw new UserError(`${file}: ${(error as Error).message}.`)
  }
  if (value !== undefined && !isRecord(value)) throw new UserError(`${file} must hold a JSON object.`)
  return { text, value: value ?? {} }
}

function fillIn(text: string, file: string): string {
  // Variables are filled in first, because one may be part of a file's name.
  const withVariables = text.replace(/\{env:([^}\n]+)\}/g, (_, name: string) => process.env[name] ?? "")
  return withVariables.replace(/\{file:([^}\n]+)\}/g, (_, name: string) => {
    const { target, exists } = referredTo(name, file)
    return exists ? JSON.stringify(fs.readFileSync(target, "utf8").trim()).slice(1, -1) : ""
  })
}

/** The files that OpenCode reads into a config. Like OpenCode, this skips comment lines. */
export function fileReferences(text: string, file: string): { target: string; exists: boolean; offset: number }[] {
  return [...text.matchAll(PLACEHOLDER)].flatMap(({ 1: kind, 2: name = "", index: offset }) => {
    const isComment = /^\s*\/\//.test(text.slice(text.lastIndexOf("\n", offset) + 1, offset))
    return kind === "file" && !isComment && !name.includes("{env:") ? { ...referredTo(name, file), offset } : []
  })
}

function referredTo(name: string, file: string): { target: string; exists: boolean } {
  const target = path.resolve(path.dirname(file), name.startsWith("~/") ? os.homedir() + name.slice(1) : name)
  return { target, exists: fs.existsSync(target) && fs.statSync(target).isFile() }
}
