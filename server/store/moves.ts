// A run that is taken over goes on in the taker's folders. Its earlier events are read as if they had been there too.
import path from 'node:path'
import type { Contexts, Shell } from '../../src/plan/plan.ts'
import { choosesATarget } from '../../src/plan/shell.ts'
import type { Move, RunEvent, Text } from '../../src/run/state/events.ts'
import type { Changes, Variable } from '../../src/run/state/values.ts'

/** The nearest folder around the path decides. The root stands only for itself, since every path is in it. */
export function movedPath(file: string, moves: Move[]): string {
  const fitting = moves.filter(([from]) => file === from || file.startsWith(`${from}/`))
  const [move] = fitting.sort(([one], [other]) => other.length - one.length)
  return move ? path.join(move[1], file.slice(move[0].length)) : file
}

/** The first move is that of the run's own folder. */
export function moveEvent(event: RunEvent, moves: Move[]): RunEvent {
  const [[oldRun, newRun] = ['', '']] = moves
  const moved = (file: string): string => movedPath(file, moves)
  const maybe = (file?: string): string | undefined => file && moved(file)
  const inList = (files: string): string => files.split(path.delimiter).map(moved).join(path.delimiter)
  const inShell = (shell: Shell): Shell => mapped(shell, (value) => (typeof value === 'string' ? inList(value) : value))
  const inName = (name: string): string => name.replace(/(?<= in )\/.*/s, inList)
  const inContexts = (contexts?: Contexts): Contexts | undefined =>
    contexts && Object.fromEntries(Object.entries(contexts).map(([name, context]) => [inName(name), context]))
  const inText = ({ source, includes }: Text): Text => ({
    source: { ...source, path: moved(source.path) },
    includes: includes?.map((each) => ({ ...each, path: moved(each.path) })),
  })
  const inRunFolder = (value: string): string => value.split(oldRun).join(newRun)
  // Any other path in a variable may be one on a host, so it stays as it is.
  const inVariable = (variable: Variable | null, name: string): Variable | null => {
    if (variable && 'declaration' in variable)
      return {
        ...variable,
        declaration: inRunFolder(variable.declaration),
        value: variable.value && inRunFolder(variable.value),
      }
    if (!variable || !('value' in variable)) return variable
    return { ...variable, value: (choosesATarget(name) || name === 'OLDPWD' ? inList : inRunFolder)(variable.value) }
  }
  const inChanges = (changes?: Changes): Changes | undefined =>
    changes && {
      ...changes,
      cwd: maybe(changes.cwd),
      variables: changes.variables && mapped(changes.variables, inVariable),
    }
  switch (event.type) {
    case 'created':
      return { ...event, ...inText(event), cwd: moved(event.cwd), shell: event.shell && inShell(event.shell) }
    case 'reloaded':
      return { ...event, text: event.text && { ...event.text, ...inText(event.text) } }
    case 'folder-replaced':
      return { ...event, from: moved(event.from), to: moved(event.to) }
    case 'shell-taken':
      return { ...event, shell: inShell(event.shell), contexts: inContexts(event.contexts) }
    case 'include-entered':
      return {
        ...event,
        bindings: mapped(event.bindings, (bound, name) =>
          typeof bound !== 'string' ? bound : choosesATarget(name) ? inList(bound) : inRunFolder(bound),
        ),
      }
    case 'cell-started':
      return { ...event, contexts: inContexts(event.contexts), realCwd: maybe(event.realCwd) }
    case 'cell-ended':
      return {
        ...event,
        contexts: inContexts(event.contexts),
        realCwd: maybe(event.realCwd),
        changes: inChanges(event.changes),
      }
    case 'rejudged':
      return { ...event, changes: inChanges(event.changes) }
    default:
      return event
  }
}

function mapped<Value>(
  record: Record<string, Value>,
  change: (value: Value, name: string) => Value,
): Record<string, Value> {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, change(value, name)]))
}
