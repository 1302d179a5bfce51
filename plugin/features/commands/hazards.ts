/** A valid command that would hang or lose a file, and what the model should send instead. */
export interface Hazard {
  kind: "background" | "here-string"
  message: string
}

/** Text that the shell does not read as operators: here-documents, quotes, escapes, comments, arithmetic and tests. */
const NOT_OPERATORS =
  /(?<!<)<<-? ?['"\\]?(\w+)['"]?([^\n]*)\n[^]*?(?:\n\t*\1(?=\n|$)|$)|'[^']*'|"(?:[^"\\]|\\[^])*"|\\[^]|(?<!\S)#.*|\(\(.*?\)\)|\[\[.*?\]\]/g
const BACKGROUND_OPERATOR = /(?<![&|<>;])&(?=[\s)]|$)/
const COLLECTS_JOBS = /\b(?:wait|kill|pkill|killall|fg)\b/
const HERE_STRING = /<<< ?['"]?([A-Z][A-Z_]{1,31})\b/
/** Longer commands are scripts or file contents, and reading them must not take long. */
const MAX_LENGTH = 20_000

export function hazardOf(command: string): Hazard | undefined {
  return hereStringHazard(command) ?? backgroundHazard(command)
}

/** Gemma writes `<<< 'EOF'` for `<< 'EOF'`, which puts the word EOF in the file and runs the content as commands. */
function hereStringHazard(command: string): Hazard | undefined {
  const found = HERE_STRING.exec(command)
  if (!found) return undefined
  const [, word = ""] = found
  const before = operatorsOf(command.slice(0, found.index + 3))
  const isClosedLater = new RegExp(`\\n\\s*${word}['"]?\\s*(?:\\n|$)`).test(command.slice(found.index))
  const isCopiedToFile = word === "EOF" && /\b(?:cat|tee)\b[^;|&\n]*$/.test(before)
  if (!before.endsWith("<<<") || /['"]/.test(before) || !(isClosedLater || isCopiedToFile)) return undefined
  const message =
    `\`<<< ${word}\` passes only the word ${word}, and not the lines after it. ` +
    `A here-document has two signs: \`<< '${word}'\`. To create a file, use the write tool.`
  return { kind: "here-string", message }
}

/** OpenCode waits until a command's output is closed, and a job that is left in the background keeps it open. */
function backgroundHazard(command: string): Hazard | undefined {
  if (command.length > MAX_LENGTH) return undefined
  const operators = operatorsOf(command)
  const jobs = operators.split(BACKGROUND_OPERATOR).slice(0, -1)
  // At the start of a command, `&` is PowerShell's call operator.
  const holdsOutput = (job: string) => /[^\s;|(={] *$/.test(job.slice(-40)) && !redirectsAllOutput(job)
  if (!jobs.some(holdsOutput) || COLLECTS_JOBS.test(operators)) return undefined
  const message =
    "A job that is started with `&` keeps this call waiting until the job ends, because its output is still open. " +
    "Send its output to a file: `your-command > output.log 2>&1 &`."
  return { kind: "background", message }
}

function redirectsAllOutput(job: string): boolean {
  return /&>|>& ?[^\s\d]/.test(job) || (/(?<!2)>(?!&\d)/.test(job) && job.includes("2>"))
}

/** The command with each piece of mere text replaced by a letter. */
function operatorsOf(command: string): string {
  return command
    .slice(-MAX_LENGTH)
    .replace(NOT_OPERATORS, (_, __, restOfLine?: string) => `x${restOfLine ? operatorsOf(restOfLine) : ""}`)
}
