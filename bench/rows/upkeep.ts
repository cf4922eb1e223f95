import { atMost, medians, type Result, type Sample, timed } from '../measure.ts'
import { fence, runbook, step, times } from '../texts.ts'
import type { Workplace } from '../workplace.ts'

export async function* upkeep(place: Workplace): AsyncGenerator<Result> {
  const running =
    (...args: string[]): Sample =>
    () =>
      timed(() => place.node(place.command, args, 'upkeep'))
  const git = (...args: string[]): Promise<void> =>
    place.run('git', ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.com', ...args], 'upkeep')

  times(300, (n) => place.write(`upkeep/books/${n}.mdx`, runbook(n, true)))
  await git('init')
  await git('add', '.')
  await git('commit', '--no-gpg-sign', '-m', 'First')
  place.write('upkeep/books/1.mdx', `${runbook(1, true)}\n${step('more', fence('sh verify', 'true'))}`)
  const reviews = [running('diff', '--base', 'HEAD', 'books'), running('diff', '--base', 'HEAD', 'books/1.mdx')]
  yield atMost('`diff --base`, 300 runbooks of which one has changed', 'that one', 2, await medians(5, ...reviews))

  const text = `${step('look', fence('sh verify', 'true'))}\n${step('act', fence('sh', 'date'))}`
  const checks = [100, 10].map((count) => {
    times(count, (n) => place.write(`upkeep/${count}/${n}.mdx`, text))
    return running('check', String(count))
  })
  yield atMost('`check`, a folder of 100 runbooks with one opening check each', '10', 11, await medians(3, ...checks))
}
