import { clip } from '../../expect/output/shown.ts'

/** The journal is read whole by every viewer, and a script may run a command for each of thousands of items. */
const MOST_COMMANDS = 100

/** What the journal keeps of the commands that a zx cell ran: the first ones, and the last, which may have failed. */
export function commandsToStore(commands: string[]): string[] | undefined {
  const left = commands.length - MOST_COMMANDS
  const kept = left > 1 ? commands.toSpliced(MOST_COMMANDS - 1, left, `# ${left} more`) : commands
  return kept.length ? kept.map((command) => clip(command)) : undefined
}
