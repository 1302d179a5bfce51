const READS = /^(?:ls|pwd|cd|cat|head|tail|wc|grep|rg|find|diff|stat|du|which|echo|git (?:status|log|diff|show))(?: |$)/
/** The options with which those programs write a file or start another program. */
const WRITING_OPTIONS = / -(?:exec|ok|delete|fprint|fls|-output|-pre|-hostname-bin)/
const HARMLESS_REDIRECTIONS = / 2>(?:&1|\/dev\/null)(?![^\s;|&])/g
/** With these the shell could redirect output, or make up a word that is not in the command. */
const SHELL_SYNTAX = /[<>$`(){}\\&]/

/**
 * Whether a command is known to change nothing. Any other command is taken to change something.
 * Quotes are ignored, which can only split a command into more parts than the shell would.
 */
export function isReadOnlyCommand(command: string): boolean {
  const parts = command.replace(HARMLESS_REDIRECTIONS, "").split(/&&|[;|\r\n]/)
  return parts
    .map((part) => part.replace(/["']/g, "").replace(/\s+/g, " ").trim())
    .every((part) => part === "" || (READS.test(part) && !WRITING_OPTIONS.test(part) && !SHELL_SYNTAX.test(part)))
}
