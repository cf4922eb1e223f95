import { expect, test } from 'vitest'
import { book, log, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { AFTER, choose, found, remedy, way } from './books.ts'

const ESCALATED = tag('Otherwise', {}, '<End outcome="escalated" unresolved>Page the owners of `${CAUSE}`.</End>')

test('an ending in an include in a loop ends the whole run', async () => {
  const box = sandbox()
  box.write('part.mdx', book('inputs:\n  ONE:', step('do', log('"$ONE"')), '<End outcome="enough" when="ONE == b" />'))
  const loop = tag('Each', { item: 'ONE', of: 'ALL' }, '<Include src="./part.mdx" id="part" />')
  const { exit, summary, steps } = await box.runText(
    book('inputs:\n  ALL: { type: list, default: [a, b, c] }', loop, AFTER),
  )
  expect([exit, summary.status, summary.outcome, box.read('log')]).toEqual([0, 'passed', 'enough', 'a\nb\n'])
  expect(steps).toMatchObject({ 'part/end-enough[b]': 'ended', 'part/do[c]': 'skipped', after: 'skipped' })
})

test('an unresolved ending is no pass anywhere, and frees the lock', async () => {
  const box = sandbox()
  const text = book('lock: cache', found('echo odd'), choose({ on: 'CAUSE' }, remedy('disk'), ESCALATED), AFTER)
  const first = await box.runText(text, ['--junit', 'junit.xml'], { STEPGATE_NOTIFY: `cat >> ${box.path('notices')}` })
  expect(first).toMatchObject({ exit: 1, summary: { status: 'unresolved', outcome: 'escalated', choices: [] } })
  expect(first.stderr).toContain('Page the owners of odd.')
  expect(box.read('junit.xml')).toContain('failures="1"')
  expect(box.read('notices')).toMatch(/"event":"unresolved".*"outcome":"escalated"/)
  expect((await box.run(['report', 'last'])).stdout).toMatch(/Status +\| unresolved \(escalated\)/)
  expect((await box.run(['runs', '--status', 'unresolved', 'escalated'])).stdout).toContain('unresolved (escalated)')
  expect((await box.run(['resume', 'last', '--yes'])).exit).toBe(1)
  expect((await box.runText(text, ['--no-wait'])).summary.status).toBe('unresolved')
  expect(box.read('log')).toBeUndefined()
})

test('a debt holds an ending until it is paid', async () => {
  const box = sandbox()
  const drain = step({ id: 'drain', owes: 'back' }, log('drain'))
  const text = book(
    '',
    drain,
    choose({}, way('stop', '<End outcome="done" />'), remedy('disk')),
    step('back', log('back')),
  )
  const held = await box.runText(text, ['--choose', 'cause=stop'])
  expect([held.exit, held.summary.owes.length, held.summary.outcome]).toEqual([3, 1, undefined])
  const { summary } = await box.json(['resume', 'last', '--yes', '--rerun'])
  expect([summary.status, summary.outcome, box.read('log')]).toEqual(['passed', 'done', 'drain\nback\n'])
})

const batch = (...body: string[]) =>
  book(
    'inputs:\n  ALL: { type: list, default: [fine, bad, later] }',
    tag('Each', { item: 'ONE', of: 'ALL', parallel: '2' }, ...body),
    AFTER,
  )
const FINE = way('fine', '<End outcome="fine" />')

test('one item’s good ending hides no other item’s unresolved one, or its failing check', async () => {
  const box = sandbox()
  const escalated = await box.runText(
    batch(choose({ on: 'ONE' }, FINE, way('bad', '<End outcome="escalated" unresolved />'))),
  )
  expect([escalated.exit, escalated.summary.outcome]).toEqual([1, 'escalated'])

  const text = batch(choose({ on: 'ONE' }, FINE, remedy('bad')), step('prove', sh('test -e mended', 'verify')))
  expect((await box.runText(text)).steps).toMatchObject({ 'prove[fine]': 'skipped', 'prove[bad]': 'failed' })
  box.write('mended', '')
  const { summary, steps } = await box.json(['resume', 'last', '--yes', '--recheck'])
  expect([summary.outcome, steps['cause[later]'], box.read('log')]).toEqual(['fine', 'skipped', 'bad\n'])
})

test('an unresolved ending stops the other items of its batch', async () => {
  const box = sandbox()
  const { exit } = await box.runText(
    batch(choose({ on: 'ONE' }, way('bad', '<End outcome="x" unresolved />'), remedy('fine'))),
  )
  expect([exit, box.read('log')]).toEqual([1, undefined])
})
