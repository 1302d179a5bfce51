import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { isRecord } from "../../plugin/runtime/json-schema"
import { parseJsonc } from "../../plugin/runtime/jsonc"
import { UserError } from "../cli/command"

export interface ConfigFile {
  /** As it is on disk, or "" when there is no such file. */
  text: string
  /** With `{env:...}` and `{file:...}` filled in. */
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
    value = parseJsonc(fillIn(text, path.dirname(file)))
  } catch (error) {
    throw new UserError(`${file}: ${(error as Error).message}.`)
  }
  if (value !== undefined && !isRecord(value)) throw new UserError(`${file} must hold a JSON object.`)
  return { text, value: value ?? {} }
}

function fillIn(text: string, directory: string): string {
  return text.replace(PLACEHOLDER, (_, kind: string, name: string) => {
    if (kind === "env") return process.env[name] ?? ""
    const file = path.resolve(directory, name.replace(/^~(?=\/)/, os.homedir()))
    const readable = fs.statSync(file, { throwIfNoEntry: false })?.isFile()
    return readable ? JSON.stringify(fs.readFileSync(file, "utf8").trim()).slice(1, -1) : ""
  })
}
