import { execFile } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { CACHE } from '../../../bin/launcher/node.js'
import { VARIABLE_NAME } from '../../../src/plan/template.ts'
import { unrunIn } from '../../../src/run/judge/never-ran.ts'
import { nodeCommand } from '../../startup/node-command.ts'
import { findBash } from '../../system/find-bash.ts'
import type { Job, Language } from '../execution/language.ts'
import { differences, environmentOf } from '../shell/snapshot.ts'
import { noChanges, type OpenChanges } from '../../../src/run/state/values.ts'
import type { Reports } from '../terminal/terminal.ts'
import { toJavaScript } from './typescript.ts'

export interface ZxOrder extends Omit<Job, 'snapshot'> {
  env: NodeJS.ProcessEnv
  cwd: string
  umask?: string
  bash: string
  /** The commands that give each of the cell's commands the limits that earlier cells have set. */
  limits: string
}

export interface ZxDump {
  env: Record<string, string>
  cwd?: string
  umask: string
}

export const zx: Language = {
  announcesCommands: true,

  spare(folder) {
    // Loads the compiler while the spare starts, so that the first cell does not wait for it.
    setImmediate(() => toJavaScript(''))
    return [...nodeCommand(), fileURLToPath(new URL('zx-cell.js', import.meta.url)), folder, CACHE]
  },

  order({ snapshot, ...job }, base) {
    const { cwd, umask } = snapshot
    const env = environmentOf(base, snapshot)
    const set = [...(snapshot.settings ?? [])].flatMap(([key, limit]) =>
      key.startsWith('ulimit ') && limit ? `${limit.text};` : [],
    )
    // A soft limit and a hard one depend on each other, so the first round may fail in part.
    const limits = set.length ? `{ ${set.join('')} } 2>/dev/null; set -e; ${set.join('')}` : ''
    const order: ZxOrder = { ...job, code: compile(job.code), env, cwd, umask, bash: findBash(), limits }
    return JSON.stringify(order)
  },

  ending(reports) {
    if (!reports.has('before')) return { notStarted: 'Node could not start the cell, so none of it ran.' }
    const [unsound, error, unread] = ['unsound', 'error', 'unread'].map((tag) => reports.get(tag)?.toString())
    if (unsound !== undefined)
      return { notStarted: `The cell has a syntax error or a bad import, so none of it ran: ${unsound}` }
    return { changes: changesIn(reports), error, unread, unrun: unrunIn([...reports.keys()]) }
  },
}

/** A confined cell cannot write to the cache, so each would compile zx again. A failure costs only that time. */
export function cacheZxBytecode(): Promise<void> {
  const [node = '', ...flags] = nodeCommand()
  const args = [...flags, fileURLToPath(new URL('zx-warm-up.js', import.meta.url)), '', CACHE]
  return new Promise((resolve) => execFile(node, args, { env: { PATH: process.env.PATH } }, () => resolve()))
}

/** The runner compiles the cell, so that the compiler is loaded once for a run, and not once for each cell. */
function compile(code: string): string {
  try {
    return toJavaScript(code)
  } catch (error) {
    return `delete globalThis.__sg_has_begun; throw new SyntaxError(${JSON.stringify((error as Error).message)})`
  }
}

function changesIn(reports: Reports): OpenChanges | undefined {
  if (!reports.has('after-whole')) return undefined
  const dump = (tag: string): ZxDump => JSON.parse(String(reports.get(tag))) as ZxDump
  const [before, after] = [dump('before'), dump('after')]
  const changes = noChanges()
  for (const [name, value] of differences(new Map(Object.entries(before.env)), new Map(Object.entries(after.env)))) {
    if (VARIABLE_NAME.test(name) && name !== 'PWD') {
      changes.variables.set(name, value === null ? null : { value, exported: true })
    }
  }
  if (after.cwd !== before.cwd) changes.cwd = after.cwd
  if (after.umask !== before.umask) changes.umask = after.umask
  return changes
}
