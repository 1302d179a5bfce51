/** One verb of `toolmend`. */
export interface Command {
  /** Printed for `--help`. It ends with an example. */
  help: string
  /** Gets the arguments after the verb, and gives the exit code. */
  run(args: string[]): Promise<number>
}

/** Something that the user can put right. Printed as it is, with no stack trace. */
export class UserError extends Error {}
