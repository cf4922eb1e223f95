import { expect, test } from 'vitest'
import { book, log, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { inTerminal } from '../support/terminal.ts'

const FAILED_CHECK = book('', step('a', log('a'), sh('test -e mended', 'verify')))

test('after an action has passed, the last lines, the JSON and the menu all lead with the recheck', async () => {
  const box = sandbox()
  box.write('a.mdx', FAILED_CHECK)
  const { summary, stderr } = await box.json(['run', 'a.mdx', '--yes'])
  const printed = [...stderr.matchAll(/^ {2}(stepgate .*?) *(#.*)?$/gm)].map(([, command]) => command)
  expect(printed[0]).toMatch(/--recheck$/)
  expect(summary.choices.map(({ command }) => command)).toEqual(printed)
  expect(summary.choices.map(({ id, repeatsAction }) => `${id} ${repeatsAction}`)).toEqual([
    ...['recheck false', 'rerun true', 'override false', 'from true', 'reload false', 'abort false'],
  ])
  const person = inTerminal(box, ['resume', 'last'])
  await person.choose('Leave it')
  await person.exit
  expect(person.text()).toContain('2  Recheck:')

  box.write('mended', '')
  expect(await box.run(printed[0]!.split(' ').slice(1))).toMatchObject({ exit: 0 })
  expect(box.read('log')).toBe('a\n')
})

test('no hint for a missing secret puts it on the command line', async () => {
  const box = sandbox()
  const inputs = 'inputs:\n  PASSWORD: { secret: true }'
  box.write('a.mdx', book(inputs, step('a', sh('test -e mended', 'verify')), step('b', log('"$PASSWORD"'))))
  const unstarted = await box.run(['run', 'a.mdx', '--yes'])
  expect(unstarted.stderr).toContain('PASSWORD is missing: export it, or give it in a file with --inputs.')
  box.write('secrets.env', 'PASSWORD=made-up-Hazel-1\n')
  await box.run(['run', 'a.mdx', '--yes', '--inputs', 'secrets.env'])
  box.write('mended', '')
  const { summary, stderr } = await box.json(['resume', 'last', '--yes', '--rerun'])
  expect(stderr).not.toContain('--input ')
  const command = summary.choices[0].command.replace('FILE', 'secrets.env').split(' ').slice(1)
  expect(await box.run([...command, '--yes'])).toMatchObject({ exit: 0 })
})

test('rolling back all stops with the reason at a rollback that cannot start, and keeps the run open', async () => {
  const box = sandbox()
  const undo = (text: string) => tag('Rollback', {}, log(text))
  const steps = [step('a', log('a'), undo('"undo $LATE"')), step('b', log('b'), undo('undo-b'), sh('false', 'verify'))]
  box.write('a.mdx', book('inputs:\n  LATE: { ask: later }', ...steps))
  await box.run(['run', 'a.mdx', '--yes'])
  const abort = ['abort', 'last', '--rollback', '--yes']
  expect(await box.run(abort)).toMatchObject({ exit: 2, stderr: expect.stringContaining('Give a value for LATE') })
  expect(await box.run([...abort, '--input', 'LATE=x'])).toMatchObject({ exit: 0 })
  expect(box.read('log')).toBe('a\nb\nundo-b\nundo x\n')
})

const argumentsOf = (choices: { id: string; command: string }[], id: string) =>
  choices
    .find((choice) => choice.id === id)!
    .command.replaceAll("'", '')
    .split(' ')
    .slice(1)

test.each(['roll-back-all', 'roll-back-past'])('the command of %s does it with no terminal', async (id) => {
  const box = sandbox()
  const last = step({ id: 'b', ...(id === 'roll-back-past' && { irreversible: true }) }, sh('false'))
  const { summary } = await box.runText(book('', step('a', log('a'), tag('Rollback', {}, log('undo'))), last))
  expect(await box.run(argumentsOf(summary.choices, id))).toMatchObject({ exit: 0 })
  expect(box.read('log')).toBe('a\nundo\n')
})

test('the command for all items of a batch does nothing at a later batch', async () => {
  const box = sandbox()
  const loop = tag('Each', { item: 'N', of: 'L', parallel: '2' }, step('work', log('"$N"'), sh('test -e "$N"')))
  const { summary } = await box.runText(book('inputs:\n  L: { type: list, default: [a, b, c, d] }', loop))
  const command = [...argumentsOf(summary.choices, 'rerun-all'), '--yes']
  for (const item of ['a', 'b']) box.write(item, '')
  expect(await box.run(command)).toMatchObject({ exit: 1 })
  expect(await box.run(command)).toMatchObject({ exit: 2 })
  expect(box.read('log')!.trim().split('\n').sort().join('')).toBe('aabbcd')
})
