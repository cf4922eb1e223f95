import { expect, test } from 'vitest'
import { edited } from '../support/edited.ts'
import { book, log, sh, step } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { inTerminal } from '../support/terminal.ts'

const GATE = step('gate', sh('test -f ready', 'verify'))
const withDefault = (node: string, more = '') =>
  book(`inputs:\n  NODE: { default: ${node} }${more}`, step('a', log('$NODE')), GATE)

test('a changed default is named, with a command that takes it', async () => {
  const { box, reload } = await edited(withDefault('old'), withDefault('new'))
  const { stderr } = await reload()
  expect(stderr).toContain('The default of NODE is now "new", but this run keeps "old".')
  box.write('book.mdx', withDefault('newer'))
  const command = /To take the new value: stepgate (.*)/.exec((await reload()).stderr)?.[1] ?? ''
  await box.run([...command.split(' '), '--yes'])
  expect(box.read('log')).toBe('old\nnewer\n')
})

test('nothing is offered for a value that was given, and only a new run for one that names the lock', async () => {
  const given = await edited(withDefault('old'), withDefault('new'), '--input', 'NODE=mine')
  expect((await given.reload()).stderr).not.toContain('keeps')
  const locked = await edited(withDefault('old', '\nlock: ${NODE}'), withDefault('new', '\nlock: ${NODE}'))
  expect((await locked.reload()).stderr).toContain('only a new run')
})

test('a changed preset is named, and gives a new input its value', async () => {
  const text = (inputs: string, values: string, words: string) =>
    book(`inputs:\n  NODE: { default: any }${inputs}\npresets:\n  prod: { ${values} }`, GATE, step('a', log(words)))
  const after = text('\n  ZONE: { default: test }', 'NODE: new, ZONE: east', '$NODE $ZONE')
  const { box, reload } = await edited(text('', 'NODE: old', '$NODE'), after, '--preset', 'prod')
  box.write('ready', '')
  expect((await reload('--rerun')).stderr).toContain('In the preset prod, NODE is now "new", but this run keeps "old".')
  expect(box.read('log')).toBe('old east\n')
})

test('in a terminal, the menu asks whether to take the new value', async () => {
  const text = (node: string) => book(`inputs:\n  NODE: { default: ${node} }`, step('a', sh('test $NODE = new')))
  const box = sandbox()
  box.write('book.mdx', text('old'))
  const terminal = inTerminal(box, ['run', 'book.mdx', '--input', 'NODE=old'])
  await terminal.choose('Run this step')
  await terminal.sees('failed')
  box.write('book.mdx', text('new'))
  await terminal.choose('Reload the file')
  await terminal.sees('this run keeps')
  await terminal.choose('Yes')
  await terminal.choose('Run this step')
  expect(await terminal.exit).toBe(0)
})
