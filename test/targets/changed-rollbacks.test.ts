// A reload may mend what undoes an act, but nothing can tell that from turning it on another target.
import { expect, test } from 'vitest'
import { book, log, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'

const GATE = step('gate', sh('test -f mended', 'verify'))
const RELOAD = ['resume', 'last', '--yes', '--reload']
const cordoning = (undo: string, action = log('cordon prod-1')) => step('act', action, tag('Rollback', {}, log(undo)))

test.each([
  ['a <Rollback>', 'book.mdx', (undo: string) => book('', cordoning(undo), GATE)],
  [
    'the <Rollback> of an action that failed',
    'book.mdx',
    (undo: string) => book('', cordoning(undo, sh('echo cordon prod-1 >> log; false'))),
  ],
  [
    'the rollback section of plain Markdown',
    'a.md',
    (undo: string) => ['# Page', log('cordon prod-1'), sh('false'), '## Rollback', log(undo)].join('\n\n'),
  ],
])('a change to %s needs a reason, which goes on record', async (_, file, text) => {
  const box = sandbox()
  box.write(file, text('uncordon prod-1'))
  await box.run(['run', file, '--yes'])
  box.write(file, text('uncordon staging-1'))
  const refused = await box.run(RELOAD)
  expect(refused).toMatchObject({ exit: 2, stderr: expect.stringMatching(/changes what undoes.*--accept-rollback/s) })
  await box.run([...RELOAD, '--accept-rollback', 'The node was renamed.'])
  await box.run(['abort', 'last', '--rollback', '--yes'])
  expect(box.read('log')).toBe('cordon prod-1\nuncordon staging-1\n')
  expect((await box.run(['report', 'last'])).stdout).toMatch(/changes what undoes.*The node was renamed/)
})

test('so does a change to the action of a step that is owed', async () => {
  const box = sandbox()
  const text = (node: string) =>
    book('', step({ id: 'act', owes: 'pay' }, log('cordon prod-1')), GATE, step('pay', log(`uncordon ${node}`)))
  await box.runText(text('prod-1'))
  box.write('book.mdx', text('staging-1'))
  expect(await box.run(RELOAD)).toMatchObject({ exit: 2, stderr: expect.stringContaining('changes what undoes') })
})

test('the rollback of a step that has not acted is changed freely', async () => {
  const box = sandbox()
  await box.runText(book('', GATE, cordoning('uncordon prod-2')))
  box.write('book.mdx', book('', GATE, cordoning('uncordon prod-1')))
  box.write('mended', '')
  expect(await box.run([...RELOAD, '--recheck'])).toMatchObject({ exit: 0 })
})
