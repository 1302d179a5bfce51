/** Something that is wrong. A problem makes `doctor` exit with 1, and a warning does not. */
export interface Finding {
  /** Stable, for scripts. */
  id: string
  level: "problem" | "warning"
  /** The model, provider or file that it is about. */
  subject?: string
  /** In the file that is the subject. */
  line?: number
  /** How often the log shows it. */
  count?: number
  message: string
  fix: string
}

const at =
  (level: Finding["level"]) =>
  (id: string, message: string, fix: string, subject?: string): Finding => ({ id, level, subject, message, fix })

export const problem = at("problem")
export const warning = at("warning")
