import { namesToSend } from '../../src/shell/ssh/names.ts'
import { breakIn, refusalOn } from '../../src/run/judge/connection-loss.ts'
import { unrunIn } from '../../src/run/judge/never-ran.ts'
import { REMOTE_SCRIPT } from '../../src/shell/ssh/script.ts'
import { quote } from '../../src/shell/quote.ts'
import type { Task } from '../cells/execution/execution.ts'
import type { Language } from '../cells/execution/language.ts'
import { shell } from '../cells/shell/language.ts'
import { isOwnValue, noChanges } from '../../src/run/state/values.ts'

const TOLD = 'remote-'

export interface Route {
  host: string
  socket: string
  /** A random text for the markers in the output, so that no cell can print one by chance. */
  nonce: string
}

/** Builds a local shell cell that hands the remote cell's code to `near.bash`, which reads the values from that shell. */
export function remoteShell({ host, socket, nonce }: Route, reading: Task['reading']): Language {
  return {
    ...shell,

    order(job, env) {
      const names = namesToSend(job.code).filter((name) => isOwnValue(job.snapshot.variables.get(name)))
      const call = [
        '__sg_remote',
        ...[host, socket, nonce, reading, job.code, job.watched ?? '', ...names].map(quote),
      ].join(' ')
      const order = shell.order(
        { ...job, code: 'eval "$__sg_call"', snapshot: { ...job.snapshot, settings: undefined } },
        env,
      )
      // Nothing that this shell holds is passed on, so it makes no dumps, and its ssh is no job to wait for.
      return `${order}\n${REMOTE_SCRIPT}\n__sg_dump() { :; }\n__sg_note_jobs() { :; }\n__sg_tell() { __sg_report "${TOLD}$1"; }\n__sg_call=${quote(call)}`
    },

    ending(reports) {
      const words = [...reports.keys()].flatMap((tag) => (tag.startsWith(TOLD) ? tag.slice(TOLD.length) : []))
      const kind = breakIn(words)
      if (kind) return { broken: { kind, host } }
      return {
        notStarted: refusalOn(host, words),
        changes: words.includes('finished') ? noChanges() : undefined,
        unrun: unrunIn(words),
      }
    },
  }
}
