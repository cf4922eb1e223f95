import fs from 'node:fs'
import path from 'node:path'
import { describeSyntaxError } from '../../../src/run/judge/judgement.ts'
import { unrunIn } from '../../../src/run/judge/never-ran.ts'
import prelude from '../../../src/shell/prelude.bash'
import { quote } from '../../../src/shell/quote.ts'
import { RUN_CELL } from '../../../src/shell/script.ts'
import { loadScript } from '../../../src/shell/snapshot.ts'
import start from './cell.bash'
import { findBash } from '../../system/find-bash.ts'
import { DROP_TYPING, type Language } from '../execution/language.ts'
import { changesIn } from './snapshot.ts'

export const shell: Language = {
  spare(folder) {
    fs.writeFileSync(path.join(folder, 'cell.bash'), prelude + start, { mode: 0o600 })
    return [findBash(), '--noprofile', '--norc', '-c', `. "$1/cell.bash"; ${RUN_CELL}`, 'cell', folder]
  },

  order({ code, snapshot, pipes, dropTyping, jobsFile }) {
    return [
      `__sg_code=${quote(code)} __sg_load=${quote(loadScript(snapshot))} __sg_jobs=${quote(jobsFile)}`,
      '__sg_check_syntax',
      dropTyping ? DROP_TYPING : '',
      'builtin eval "$__sg_restore"',
      pipes ? `exec >${quote(pipes.stdout)} 2>${quote(pipes.stderr)}` : '',
    ].join('\n')
  },

  ending(reports) {
    const complaint = reports.get('syntax')?.toString()
    if (complaint !== undefined) return { notStarted: describeSyntaxError(complaint) }
    if (!reports.has('before-cwd'))
      return { notStarted: 'Bash could not load the values for the cell, so none of it ran.' }
    return { changes: changesIn(reports), unrun: unrunIn([...reports.keys()]) }
  },
}
