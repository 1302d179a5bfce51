import { commonEnds } from "../../../runtime/line-diff"
import { indentOf, isBlank } from "../lines"

/** Turns an indentation of the model's into the file's, if it has a counterpart there. */
type Convert = (indent: string) => string | undefined

/** The indentation of one line in the model's copy, and in the file. */
export type Pair = [copied: string, real: string]

interface Scale {
  /** One level of the model's, and of the file's. */
  from: string
  to: string
  /** How many levels the model's text lacks. */
  shift: number
  convert: Convert
}

const UNITS = ["\t", "    ", "  ", "        ", "   "]

export interface Evidence {
  pairs: Pair[]
  /** The indentations that need converting. */
  wanted: string[]
  /** The file's text around the match. */
  surroundings: string
}

/** Converts each wanted indentation, if exactly one uniform shift or scale explains all the pairs. */
export function convertIndents({ pairs, wanted, surroundings }: Evidence): Map<string, string> | undefined {
  const [first] = pairs
  const apply = (convert: Convert) => new Map(wanted.map((indent) => [indent, convert(indent) ?? ""]))
  if (!first || pairs.every(([copied, real]) => copied === real)) {
    return apply((indent) => indent)
  }
  const fits = (convert: Convert) =>
    pairs.every(([copied, real]) => convert(copied) === real) && wanted.every((each) => convert(each) !== undefined)
  const shifted = [shiftBy(first)].find(fits)
  const scales = UNITS.flatMap((from) => UNITS.flatMap((to) => scale(first, from, to) ?? [])).filter(({ convert }) =>
    fits(convert),
  )

  const models = [...pairs.map(([copied]) => copied), ...wanted]
  const step = smallestStep(models)
  const unit = commonStep(surroundings) ?? (first[1].startsWith("\t") ? "\t" : undefined)
  const byStep = scales.find(({ from, to }) => from === step && to === unit)
  const unshifted = scales.find(({ shift, to }) => shift === 0 && (to === unit || !unit))
  const usesTabs = (indents: string[]) => indents.some((indent) => indent.includes("\t"))
  const isSameKind = usesTabs(models) === usesTabs([unit ?? "", ...pairs.map(([, real]) => real)])

  let choices: (Convert | undefined)[]
  if (isSameKind && shifted) choices = [byStep?.shift === 0 ? byStep.convert : shifted]
  else if (byStep || unshifted) choices = [byStep?.convert, unshifted?.convert]
  else choices = [shifted, ...scales.map(({ convert }) => convert)]

  const [chosen, ...others] = choices.filter((convert) => convert !== undefined)
  const isUnambiguous = chosen && others.every((other) => wanted.every((indent) => other(indent) === chosen(indent)))
  return isUnambiguous ? apply(chosen) : undefined
}

/** The same characters are added to, or taken from, the start of every line. */
function shiftBy([copied, real]: Pair): Convert {
  const [shared] = commonEnds(copied.split("").reverse(), real.split("").reverse())
  const dropped = copied.slice(0, copied.length - shared)
  const added = real.slice(0, real.length - shared)
  return (indent) => (indent.startsWith(dropped) ? added + indent.slice(dropped.length) : undefined)
}

/** Each level is `from` in the model's text and `to` in the file. Leftover spaces are alignment, and are kept. */
function scale([copied, real]: Pair, from: string, to: string): Scale | undefined {
  if (from === to) return undefined
  const shift = levels(real, to) - levels(copied, from)
  const convert: Convert = (indent) => {
    const count = levels(indent, from)
    const rest = indent.slice(count * from.length)
    return count + shift < 0 || rest.includes("\t") ? undefined : to.repeat(count + shift) + rest
  }
  return { from, to, shift, convert }
}

function levels(indent: string, unit: string): number {
  let count = 0
  while (indent.startsWith(unit, count * unit.length)) count++
  return count
}

/** The width of one level in these indentations. A single space only aligns, as in a block comment. */
function smallestStep(indents: string[]): string | undefined {
  if (indents.some((indent) => indent.includes("\t"))) return "\t"
  const widths = [...new Set(indents.map((indent) => indent.length))].sort((a, b) => a - b)
  const steps = widths.map((width, index) => width - (widths[index - 1] ?? width)).filter((step) => step > 1)
  return steps.length ? " ".repeat(Math.min(...steps)) : undefined
}

/** The indentation that a text most often adds to go one level deeper. */
export function commonStep(text: string): string | undefined {
  const indents = text.split("\n").flatMap((line) => (isBlank(line) ? [] : indentOf(line)))
  const steps = indents.map((indent, index) => indent.slice((indents[index - 1] ?? indent).length))
  const counts = UNITS.map((unit) => steps.filter((step) => step === unit).length)
  const most = Math.max(...counts)
  return most ? UNITS[counts.indexOf(most)] : undefined
}
