import { expect, test } from 'vitest'
import { book, log, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'

const CHECK = sh('test -e saved', 'verify')
const backup = (attributes: Record<string, string> = { override: 'never' }, ...parts: string[]) =>
  step({ id: 'backup', ...attributes }, ...(parts.length ? parts : [log('save'), CHECK]))
const WIPE = step('wipe', log('wiped'))
const LIST = 'inputs:\n  L: { type: list, default: [a, b] }'
const each = (...body: string[]) => tag('Each', { item: 'N', of: 'L', tolerate: '1' }, ...body)

async function failed(text: string) {
  const box = sandbox()
  const first = await box.runText(text)
  expect(first.exit).toBe(1)
  const refused = async (...flags: string[]) => {
    const { exit, stderr } = await box.run(['resume', first.id, '--yes', ...flags])
    expect([exit, box.read('log') ?? '']).toEqual([2, expect.not.stringContaining('wiped')])
    return stderr
  }
  return { box, first, refused }
}

test.each([
  ['the step', book('', backup(), WIPE)],
  ['the front matter', book('override: never', backup({}), WIPE)],
])('an override is neither offered nor taken where %s forbids it, and passing goes on', async (_, text) => {
  const { box, first, refused } = await failed(text)
  expect(first.summary.choices.map(({ id }) => id)).not.toContain('override')
  expect(await refused('--override', 'in a hurry')).toContain('override="never"')
  box.write('saved', '')
  expect((await box.json(['resume', first.id, '--yes', '--recheck'])).summary).toMatchObject({
    status: 'passed',
    overrides: 0,
  })
})

test('the JSON counts overrides', async () => {
  const { box, first } = await failed(book('', backup({}), WIPE))
  expect((await box.json(['resume', first.id, '--yes', '--override', 'seen'])).summary.overrides).toBe(1)
})

test('a recheck does not accept its failed action', async () => {
  const { refused } = await failed(book('', backup(undefined, sh('false'), sh('true', 'verify')), WIPE))
  expect(await refused('--recheck')).toContain('a recheck would accept')
})

test('its item is not dropped, by a person or by its loop, there or on the way to it', async () => {
  expect(await (await failed(book(LIST, each(backup()), WIPE))).refused('--drop', 'dead')).toContain(
    'cannot be dropped',
  )
  const before = await failed(book(LIST, each(step('look', sh('false', 'verify')), backup()), WIPE))
  expect(await before.refused('--drop', 'dead')).toContain('would skip what has to pass')
})

test('no case is taken by hand to go round it', async () => {
  const cases = [
    tag('Case', { id: 'full', title: 'Full' }, backup()),
    tag('Case', { id: 'none', title: 'None' }, step('nothing', sh('true'))),
  ]
  const choose = tag('Choose', { id: 'kind', title: 'Kind', on: 'KIND' }, ...cases)
  const { box, first } = await failed(book('inputs:\n  KIND: { default: full }', choose, WIPE))
  const { messages } = await box.json([
    'resume',
    first.id,
    '--yes',
    '--from',
    'kind',
    '--choose',
    'kind=none',
    '--reason',
    'no time',
  ])
  expect([messages, box.read('log')]).toEqual([expect.stringContaining('override="never"'), 'save\n'])
})

test('once it has failed, a reload may mend its action and nothing that it proves', async () => {
  const { box, first, refused } = await failed(book('', backup(), WIPE))
  for (const body of [
    [backup({}), WIPE],
    [WIPE],
    [WIPE, backup()],
    [step('copy', log('wiped')), backup(), WIPE],
    [backup(undefined, log('save'), sh('true', 'verify')), WIPE],
    [backup(undefined, log('save')), WIPE],
    [backup({ override: 'never', when: 'HOME == nowhere' }), WIPE],
  ]) {
    box.write('book.mdx', book('', ...body))
    expect(await refused('--reload', '--from', 'backup')).toContain('override="never"')
  }
  box.write('book.mdx', book('env: { MIN: "0" }', backup(), WIPE))
  expect(await refused('--reload', '--from', 'backup')).toContain('override="never"')
  box.write('book.mdx', book('', backup(undefined, sh('touch saved'), CHECK), WIPE))
  expect((await box.run(['resume', first.id, '--yes', '--reload', '--rerun'])).exit).toBe(0)
})

test.each([book('override: no', WIPE), book('overide: never', WIPE), book('', backup({ override: 'Never' }))])(
  'a slip in it is an error',
  async (text) => {
    expect(await sandbox().runText(text)).toMatchObject({
      exit: 2,
      stderr: expect.stringMatching(/"never"|"override"/),
    })
  },
)

test.each([
  ['its condition', book('inputs:\n  V: { default: a }', backup({ override: 'never', when: 'V == a' }), WIPE), 'V=b'],
  ['its list', book(LIST, each(backup(undefined, sh('test "$N" = a', 'verify'))), WIPE), 'L=a'],
])('once it has failed, another value for %s does not leave it out', async (_, text, input) => {
  const { box, first } = await failed(text)
  const { exit, messages } = await box.json([
    'resume',
    first.id,
    '--yes',
    '--from',
    first.summary.steps[0].key,
    '--input',
    input,
  ])
  expect([exit, messages, box.read('log') ?? '']).toEqual([
    1,
    expect.stringContaining('cannot be left out'),
    expect.not.stringContaining('wiped'),
  ])
})
