import { OpenRun } from '../../api/open-run.ts'
import { runNamed } from '../../store/run-names.ts'
import { EXIT } from '../terminal/exit.ts'

export async function note(name: string, words: string[]): Promise<number> {
  const id = runNamed(name)
  await OpenRun.requestOnce(id, { via: 'terminal', where: 'here' }, { type: 'note', text: words.join(' ') })
  console.log(`The note is in the record of run ${id}.`)
  return EXIT.done
}
