// A host= cell in a rehearsal: no connection, but a fresh local bash with no more than the host would be given.
import path from 'node:path'
import { namesToSend } from '../../src/shell/ssh/names.ts'
import { CONNECTION_LOST } from '../../src/run/judge/connection-loss.ts'
import type { Rehearsal } from '../../src/run/state/events.ts'
import type { Running, Task } from '../cells/execution/execution.ts'
import type { Lane } from '../cells/lane.ts'
import type { Language } from '../cells/execution/language.ts'
import { shell } from '../cells/shell/language.ts'
import { valueOf } from '../cells/shell/snapshot.ts'
import { noChanges, type Snapshot } from '../../src/run/state/values.ts'
import { makePrivateFolder } from '../store/home.ts'

export function rehearseRemoteCell(host: string, { folder }: Rehearsal, lane: Lane, task: Task): Running {
  const home = makePrivateFolder(path.join(folder, 'hosts', `on-${encodeURIComponent(host)}`))
  const names = namesToSend(task.code)
  const variables: Snapshot['variables'] = new Map([
    ...[...task.snapshot.variables].filter(
      ([name, variable]) => variable && (names.includes(name) || name.startsWith('REHEARSAL_')),
    ),
    ['STEPGATE_RUN_DIR', null],
    ['STEPGATE_RUNBOOK_DIR', null],
    ['HOME', { value: home, exported: true }],
    ['REHEARSAL_HOST', { value: host, exported: true }],
  ])
  const language: Language = {
    ...shell,
    ending(reports) {
      const ending = shell.ending(reports)
      if (Number(String(reports.get('exit'))) === CONNECTION_LOST) return { broken: { kind: 'lost', host } }
      for (const [name, variable] of ending.changes?.variables ?? [])
        if (variable && task.watched && new RegExp(task.watched).test(name.toUpperCase()))
          task.onSecret(valueOf(variable), name)
      return { ...ending, changes: ending.changes && noChanges() }
    },
  }
  return lane.execute('sh', { ...task, snapshot: { variables, functions: new Map(), cwd: home } }, language)
}
