import fs from "node:fs"
import path from "node:path"
import { attempt, readText } from "../../runtime/disk"
import { filesNamed } from "../../runtime/find-files"
import { isKnownType } from "./languages"

/** A file that the user's prompt is about. */
export interface NamedFile {
  /** Its path from the working directory, with forward slashes. */
  name: string
  exists: boolean
}

/** Beyond this, the prompt holds a listing or a log, and the model has to choose for itself. */
const MAX_FILES = 5
const MAX_PROMPT_LENGTH = 20_000
const MAX_WORDS_IN_A_PATH = 4
const CREATES = /\b(?:creat|writ|mak|add|generat|new|sav|put|implement|build|copy|split|mov|extract|named|called)/i
const WORDS_BEFORE_A_NEW_FILE = 6
const SECRETS = /\.env(?:\.(?!example$)[^/]*)?$/

/** Whether the words allow that a file is to be made. Where they do not, a missing file is taken for a slip. */
export function asksToCreate(words: string): boolean {
  return CREATES.test(words)
}

/** The name by which a path inside the working directory is shown, or `undefined` for any other path. */
export function nameIn(directory: string, given: string): string | undefined {
  const name = path.relative(directory, path.resolve(directory, given)).replaceAll(path.sep, "/")
  const isOutside = name.split("/")[0] === ".." || path.isAbsolute(name) || given.startsWith("~")
  return name && !isOutside ? name : undefined
}

/** The text files that a prompt names or has attached, and those that it asks to create. */
export async function namedFiles(directory: string, prompt: string, attached: string[]): Promise<NamedFile[]> {
  const found = new Map<string, boolean>()
  const exists = (name: string) => attempt(() => fs.lstatSync(path.join(directory, name))) !== undefined
  const addExisting = (given: string) => {
    const name = nameIn(directory, given)
    return name !== undefined && readText(path.join(directory, name)) !== undefined && found.set(name, true)
  }
  for (const given of attached) addExisting(given)

  const words = prompt.slice(0, MAX_PROMPT_LENGTH).match(/\S+/g) ?? []
  let searches = 0
  for (let index = 0; index < words.length; index++) {
    // A path may hold spaces, so the longest run of words that names a file wins.
    const runs = Array.from({ length: MAX_WORDS_IN_A_PATH }, (_, more) => words.slice(index, index + more + 1))
    const run = runs.findLast((each) => spellingsOf(each.join(" ")).some(addExisting))
    if (run) {
      index += run.length - 1
      continue
    }
    const [given] = spellingsOf(words[index] ?? "")
    const name = given && looksLikeNewFile(given, words[index] ?? "") ? nameIn(directory, given) : undefined
    if (name === undefined || exists(name)) continue
    if (asksToCreate(words.slice(Math.max(0, index - WORDS_BEFORE_A_NEW_FILE), index).join(" "))) {
      found.set(name, false)
    }
    // People leave out folders. The one file that ends in this way is shown under its whole name.
    const others = searches++ < MAX_FILES ? await filesNamed(directory, path.basename(name)).catch(() => []) : []
    const [only, second] = others.filter((file) => nameIn(directory, file)?.endsWith(`/${name}`))
    if (only && !second) addExisting(only)
  }

  // In "add .env to .gitignore", the secrets are of no use to the model, and OpenCode would stop to ask for them.
  const files = [...found].map(([name, exists]) => ({ name, exists }))
  const wanted = files.filter(({ name }) => files.length === 1 || !SECRETS.test(name))
  return wanted.length > MAX_FILES ? [] : wanted
}

/** The paths that a piece of a sentence may stand for, without its quotes, punctuation and line number. */
function spellingsOf(piece: string): string[] {
  const bare = piece
    .replace(/^[\\"'`*([<@“‘]+/, "")
    .replace(/(?:'s|[:#]L?\d+(?:[:-]\d+)?)?[\\"'`*)\]>”’.,:;!?]{0,8}$/, "")
  const isMarked = /[./]|^[A-Z]\w+file$|^[A-Z]{4,}$/.test(bare) || /^\\?["'`@]/.test(piece)
  // Chinese and Japanese put no space around a name.
  const latin = bare.includes(" ") ? [] : (bare.match(/[\w./-]+\.\w+/g) ?? [])
  const embedded = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/u.test(bare) ? latin : []
  return isMarked && bare ? [bare, ...embedded] : []
}

/** `Node.js` and `response.json()` are no files. */
function looksLikeNewFile(given: string, piece: string): boolean {
  const isPath = /^[\p{L}\p{N}_./-]*\.\w+$|^[A-Z]\w+file$/u.test(given) && !piece.includes(`${given}(`)
  return isPath && isKnownType(given) && !/^(?:node|next|nuxt|vue|react|express|three|d3|chart)\.js$/i.test(given)
}
