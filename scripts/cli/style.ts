import { styleText } from "node:util"

type Style = "bold" | "dim" | "red" | "yellow" | "green"

/** Styles text for standard output, unless that is not a terminal or NO_COLOR is set. */
export function paint(style: Style, text: string): string {
  return process.stdout.isTTY && !process.env.NO_COLOR && process.stdout.hasColors() ? styleText(style, text) : text
}

/** Replaces control characters, so that text from a file, a log or a server cannot send commands to the terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "?")
}
