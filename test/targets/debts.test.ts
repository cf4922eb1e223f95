// A run never passes while it owes a step, and only that step with the act's values pays.
import { expect, test } from 'vitest'
import { book, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'

const HEAD = 'inputs:\n  UNDO: { type: boolean, default: false }\n  ONE: { type: list, default: [x] }'
const RESUME = ['resume', 'last', '--yes']
const LEADER = sh('cat leader', 'verify capture=NODE')
const OUT = sh('echo "out $NODE" >> log; echo b > leader')
const BACK = sh('echo "back $NODE" >> log')
const DRAIN = step({ id: 'drain', owes: 'back' }, LEADER, OUT)

function withLeader() {
  const box = sandbox()
  box.write('leader', 'a')
  return box
}

test.each([
  ['its own condition', step({ id: 'back', when: 'UNDO' }, BACK)],
  ['its loop’s', tag('Each', { item: 'X', of: 'ONE', when: 'UNDO' }, step('back', BACK))],
])('an owed step that is skipped by %s leaves the run waiting for it', async (_, owed) => {
  const box = withLeader()
  expect(await box.runText(book(HEAD, DRAIN, owed))).toMatchObject({ exit: 3 })
  expect(box.read('log')).toBe('out a\n')
  expect(await box.run([...RESUME, '--rerun'])).toMatchObject({ exit: 0 })
  expect(box.read('log')).toBe('out a\nback a\n')
})

test('a skipped debt is paid under the text of the last reload', async () => {
  const box = withLeader()
  const textWith = (cell: string) => book(HEAD, DRAIN, step({ id: 'back', when: 'UNDO' }, cell))
  box.write('own.mdx', textWith(sh('false')))
  await box.run(['run', 'own.mdx', '--yes'])
  await box.run([...RESUME, '--rerun'])
  box.write('own.mdx', textWith(BACK))
  await box.run([...RESUME, '--reload', '--from', 'back', '--accept-rollback', 'mended'])
  expect(await box.run([...RESUME, '--rerun'])).toMatchObject({ exit: 3 })
  expect(await box.run([...RESUME, '--rerun'])).toMatchObject({ exit: 0 })
  expect(box.read('log')).toBe('out a\nback a\n')
})

test.each([
  ['a later step', [step('look', LEADER), step('back', BACK)]],
  ['the owed step', [step('back', LEADER, BACK)]],
])('a value that %s has captured anew does not pay for the old one', async (_, later) => {
  const box = withLeader()
  expect(await box.runText(book('', DRAIN, ...later))).toMatchObject({ exit: 3 })
})

test('an owed step on a server that a later cell has chosen does not pay for the first', async () => {
  const box = sandbox()
  const saw = (verb: string) => sh(`echo ${verb} $(printenv PGHOST) >> log`)
  const choose = (host: string) => step(host, sh(`export PGHOST=${host}`))
  const acts = step({ id: 'drain', owes: 'back' }, saw('out'))
  expect(await box.runText(book('', choose('a'), acts, choose('b'), step('back', saw('back'))))).toMatchObject({
    exit: 3,
  })
  expect(await box.run([...RESUME, '--rerun'])).toMatchObject({ exit: 0 })
  expect(box.read('log')).toBe('out a\nback b\nback a\n')
})

test('a variable that each cell sets for itself is no value of a debt', async () => {
  const loop = (items: string) => sh(`for n in ${items}; do echo "$n"; done`)
  const text = book(
    '',
    step({ id: 'drain', owes: 'back' }, loop('a')),
    step('other', loop('b')),
    step('back', loop('a')),
  )
  expect(await sandbox().runText(text)).toMatchObject({ exit: 0 })
})

test('two loops over one list pay for each item', async () => {
  const each = (inner: string) => tag('Each', { item: 'NODE', of: 'ALL' }, inner)
  const head = 'inputs:\n  ALL: { type: list, default: [a, b] }'
  const text = book(head, each(step({ id: 'drain', owes: 'back' }, OUT)), each(step('back', BACK)))
  expect(await sandbox().runText(text)).toMatchObject({ exit: 0 })
})

test('a rollback has the value that its action read, although a check below has captured another', async () => {
  const box = withLeader()
  await box.runText(book('', step('drain', LEADER, OUT, LEADER, sh('false', 'verify'), tag('Rollback', {}, BACK))))
  await box.run(['abort', 'last', '--rollback', '--yes'])
  expect(box.read('log')).toBe('out a\nback a\n')
})
