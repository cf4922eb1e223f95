import path from 'node:path'
import { plural } from '../../../src/expect/output/text.ts'
import { printable } from '../../../src/report/printable.ts'
import { OpenRun } from '../../api/open-run.ts'
import { filesIn } from '../../store/files.ts'
import { filesFolder } from '../../store/home.ts'
import { runNamed } from '../../store/run-names.ts'
import { teamSetting } from '../../team/setting.ts'
import { EXIT } from '../terminal/exit.ts'

const MOST_NAMED = 20

export async function handoff(name: string, { to, note }: { to?: string; note?: string }): Promise<number> {
  const id = runNamed(name)
  await OpenRun.requestOnce(id, { via: 'terminal', where: 'here' }, { type: 'hand-off', to, note, team: teamSetting() })
  const folder = filesFolder(id)
  const files = filesIn(folder).map((file) => `  ${path.relative(folder, file)}`)
  const lines = [
    `Run ${id} is with the team, and this copy is frozen.`,
    ...(files.length
      ? [`Git does not carry the ${plural(files.length, 'file')} in ${folder}. Give the taker a copy of that folder:`]
      : []),
    ...files.slice(0, MOST_NAMED),
    ...(files.length > MOST_NAMED ? [`  and ${files.length - MOST_NAMED} more`] : []),
    'Whoever goes on with it runs:',
    `  stepgate take ${id}${files.length ? ' --files DIR' : ''}`,
  ]
  console.log(printable(lines.join('\n')))
  return EXIT.done
}
