import fs from 'node:fs'
import { expect, test } from 'vitest'
import { makeKey } from '../support/approvers.ts'
import { book, log, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { inTerminal, KEY } from '../support/terminal.ts'
import { DRAIN, each, ENABLE, logged, RESTART, roll, spoil, TEN } from './books.ts'

async function rolled(text: string, bad: string, args: string[] = []) {
  const box = sandbox()
  spoil(box, bad)
  const first = await box.runText(text, args)
  return { box, first, resume: (...flags: string[]) => box.json(['resume', first.id, '--yes', ...flags]) }
}

test('a tolerated item collects null, stays out of a later loop, and heads every view', async () => {
  const set = step('set', sh('STATE=up'))
  const later = tag('Each', { item: 'HOST', of: 'L' }, step('announce', log('announce "$HOST"')))
  const text = book(
    TEN,
    each({ parallel: '1, 3', tolerate: '10%', collect: 'STATE' }, set, RESTART, ENABLE),
    later,
    step('sum', sh('echo "$STATE" > sum')),
  )
  const { box, first } = await rolled(text, 'c', ['--junit', 'out.xml'])
  expect([first.exit, logged(box, 'enable'), logged(box, 'announce')]).toEqual([0, 'abdefghij', 'abdefghij'])
  expect(first.steps).toMatchObject({ 'restart[c]': 'dropped', 'enable[c]': 'skipped', 'announce[c]': 'skipped' })
  expect(JSON.parse(box.read('sum')!)).toMatchObject({ b: 'up', c: null })
  expect(first.summary.dropped).toEqual([
    { item: 'c', step: 'restart[c]', reason: expect.stringContaining('but saw 1') },
  ])
  expect(first.stderr).toContain('is complete, with dropped items')
  expect(box.read('out.xml')).toContain('failures="1"')
  expect((await box.run(['runs', '--status', 'dropped'])).stdout).toContain('passed, with 1 item dropped')
  const { stdout } = await box.run(['report', first.id])
  expect(stdout).toContain('passed, with 1 item dropped')
  expect(stdout).toMatch(/\| c +\| dropped +\| restart +\| set, restart +\|/)
})

test('the closing command takes only the dropped items again, with the same inputs and shell', async () => {
  const text = book(
    `${TEN}\n  TO: {}`,
    step('list', sh('printf "%s\\n" $L', 'verify capture=ALL')),
    each({ of: 'ALL', tolerate: '2' }, RESTART, step('enable', log('enable "$N$TO"'))),
  )
  const { box, first } = await rolled(text, 'cf', ['--input', 'TO=!'])
  const args = /stepgate (run \S+ --retry-dropped \S+)/.exec(first.stderr)![1]!.split(' ')
  for (const name of ['log', 'bad-c', 'bad-f']) fs.rmSync(box.path(name))
  const elsewhere = await box.run([...args, '--yes'], { KUBECONFIG: '/other' })
  expect([elsewhere.exit, elsewhere.stderr]).toEqual([2, expect.stringContaining('had another KUBECONFIG')])
  const shorter = await box.json([...args, '--yes', '--input', 'L=c'])
  expect([shorter.messages, box.read('log')]).toEqual([
    expect.stringContaining('dropped "f", but ALL no longer has it'),
    undefined,
  ])
  const again = await box.json([...args, '--yes'])
  expect([again.summary.standing, again.summary.retryOf, logged(box, 'enable')]).toEqual(['passed', first.id, 'c!f!'])
})

test('in nested loops, the item of either is dropped, and only that pair is taken again', async () => {
  const inner = tag('Each', { item: 'S', of: 'SS' }, step('up', log('up "$N$S"'), sh('test ! -e "bad-$N$S"', 'verify')))
  const box = sandbox()
  const names = ['bad-ax', 'bad-by', 'bad-cx']
  for (const name of names) box.write(name, '')
  const { id } = await box.runText(
    book(
      `inputs:\n  L: { type: list, default: [a, b, c, d] }\n  SS: { type: list, default: [x, y] }`,
      each({}, inner, ENABLE),
    ),
  )
  for (const flags of [[], [], ['--loop', 'N']]) await box.run(['resume', id, '--yes', '--drop', 'dead', ...flags])
  expect([logged(box, 'up'), logged(box, 'enable')]).toEqual(['axaybxbycxdxdy', 'abd'])
  for (const name of [...names, 'log']) fs.rmSync(box.path(name))
  await box.run(['run', 'book.mdx', '--yes', '--retry-dropped', id])
  expect(logged(box, 'up')).toBe('axbycxcy')
})

test('no failure is tolerated until an item has come through', async () => {
  const { box, first, resume } = await rolled(roll({ parallel: '1, 2', tolerate: '5' }), 'ab')
  expect([first.exit, logged(box, 'restart')]).toEqual([1, 'a'])
  expect(first.summary.choices.find(({ id }) => id === 'drop').warning).toContain('the next batch is untried')
  expect([(await resume('--drop', 'dead')).exit, logged(box, 'restart')]).toEqual([1, 'abc'])
})

test('an item is rolled back by itself, and a rollback that fails leaves it to be dropped', async () => {
  const { box, resume } = await rolled(roll({ parallel: '2' }, DRAIN, RESTART, ENABLE), 'c')
  box.write('stuck-c', '')
  const stuck = await resume('--drop', 'dead', '--rollback')
  expect([stuck.exit, stuck.summary.dropped, logged(box, 'enable')]).toEqual([1, [], 'ab'])
  expect((await resume('--override', 'fine')).stderr).toContain('has been rolled back, so its item cannot go on')
  fs.rmSync(box.path('stuck-c'))
  const dropped = await resume('--drop', 'dead', '--rollback')
  expect([dropped.exit, logged(box, 'undrain'), logged(box, 'enable')]).toEqual([3, 'c', 'abdefghij'])
  expect(dropped.summary.owes).toEqual([{ by: 'drain[c]', step: 'enable' }])
  expect((await resume('--override', 'It was undrained.')).summary.standing).toBe('passed with caveats')
})

test('an item that was dropped earlier is rolled back while the run goes on', async () => {
  const { box, first, resume } = await rolled(roll({ tolerate: '1' }, DRAIN, RESTART, ENABLE), 'b')
  expect(first.summary.choices.map(({ command }) => command)).toContain(
    `stepgate resume ${first.id} --rollback 'restart[b]'`,
  )
  expect((await resume('--rollback', 'restart[a]')).exit).toBe(2)
  expect([(await resume('--rollback', 'restart[b]')).exit, logged(box, 'undrain')]).toEqual([3, 'b'])
})

test('the others do not owe a step in a later loop for the item that it skips', async () => {
  const { first } = await rolled(book(TEN, each({ tolerate: '1' }, DRAIN, RESTART), each({}, ENABLE)), 'j')
  expect(first.summary.owes).toEqual([{ by: 'drain[j]', step: 'enable' }])
})

test('an item stays dropped when its step is mended for the rest of the batch', async () => {
  const text = roll({ parallel: '10', tolerate: '1' })
  const { box, resume } = await rolled(text, 'bc')
  box.write('book.mdx', text.replace('test ! -e "bad-$N"', 'true'))
  const { steps, exit } = await resume('--reload', '--recheck')
  expect([exit, steps['restart[b]'], logged(box, 'restart'), logged(box, 'enable')]).toEqual([
    0,
    'dropped',
    'abcdefghij',
    'acdefghij',
  ])
})

test('a drop is no way round an approval of what follows the loop', async () => {
  const box = sandbox()
  box.write('approvers', makeKey(box, 'key'))
  spoil(box, 'a')
  const approve = step('approve', tag('Approve', { signers: './approvers' }, 'Wipe it.'))
  const { id, exit } = await box.runText(
    book(TEN, each({ tolerate: '5' }, RESTART, approve), step('wipe', log('wipe'))),
  )
  const dropped = await box.run(['resume', id, '--yes', '--drop', 'dead'])
  expect([exit, dropped.exit, dropped.stderr]).toEqual([1, 2, expect.stringContaining('would skip its approval')])
})

test('a step outside a loop has no item to drop', async () => {
  const { resume } = await rolled(book('', step('a', sh('false'))), '')
  expect(await resume('--drop', 'dead')).toMatchObject({ exit: 2, stderr: expect.stringContaining('no item to drop') })
})

test('the menu rolls an item back and drops it', async () => {
  const { box, first } = await rolled(roll({}, DRAIN.replace(' owes="enable"', ''), RESTART), 'j')
  const terminal = inTerminal(box, ['resume', first.id])
  await terminal.choose('Undo what the run has done to j')
  await terminal.choose('Set j aside')
  await terminal.answer('record', `dead${KEY.enter}`)
  expect([await terminal.exit, logged(box, 'undrain')]).toEqual([0, 'j'])
  expect(terminal.text()).toContain('Dropped j, at restart[j]: dead')
})

test('a canary whose actions were all skipped has tried nothing', async () => {
  const restart = step({ id: 'restart', when: 'N != a' }, log('restart "$N"'), sh('test ! -e "bad-$N"', 'verify'))
  const { box, first } = await rolled(roll({ parallel: '1, 3', tolerate: '9' }, restart), 'b')
  expect([first.exit, logged(box, 'restart')]).toEqual([1, 'bcd'])
})

test('an item that was dropped earlier takes no place in a later canary', async () => {
  const later = each({ parallel: '1, 100%' }, step('next', log('next "$N"'), sh('false', 'verify')))
  const { box } = await rolled(book(TEN, each({ tolerate: '1' }, RESTART), later), 'a')
  expect(logged(box, 'next')).toBe('b')
})

test('a dropped item stays aside outside its nested loop, and in an include that renames its list', async () => {
  const box = sandbox()
  const pool = each({ item: 'NODE', of: 'NODES' }, step('pool', log('pool "$NODE"')))
  box.write('pool.mdx', book('inputs:\n  NODES: { type: list }', pool))
  box.write('bad-b', '')
  const { id } = await box.runText(
    book(
      'inputs:\n  L: { type: list, default: [a, b, c] }\n  RS: { type: list, default: [x] }',
      each({ item: 'R', of: 'RS' }, each({ tolerate: '1' }, RESTART)),
      each({}, ENABLE),
      '<Include id="p" src="./pool.mdx" NODES="${L}" />',
    ),
  )
  expect([logged(box, 'enable'), logged(box, 'pool')]).toEqual(['ac', 'ac'])
  expect((await box.run(['report', id])).stdout).not.toMatch(/\| x +\| dropped/)
  for (const name of ['log', 'bad-b']) fs.rmSync(box.path(name))
  await box.run(['run', 'book.mdx', '--yes', '--retry-dropped', id])
  expect(box.read('log')).toBe('restart b\nenable b\npool b\n')
})

test('an item that a retry never comes to still counts as dropped', async () => {
  const text = book(
    TEN,
    step('look', sh('test -e done && echo false || echo true', 'verify capture=NEED')),
    each({ when: 'NEED', tolerate: '1' }),
    step('end', sh('touch done')),
  )
  const { box, first } = await rolled(text, 'b')
  const retry = (id: string) => box.json(['run', 'book.mdx', '--yes', '--retry-dropped', id, '--junit', 'junit.xml'])
  const second = await retry(first.id)
  expect(second.summary).toMatchObject({ standing: 'passed with caveats', dropped: [{ item: 'b' }] })
  expect(box.read('junit.xml')).toContain('failures="1"')
  expect((await box.run(['report', second.id])).stdout).toContain('1 not started (b)')
  for (const name of ['done', 'bad-b']) fs.rmSync(box.path(name))
  expect((await retry(second.id)).summary).toMatchObject({ standing: 'passed', dropped: [] })
})

test('a retry is refused after an abort, and where an action would get a part of what is collected', async () => {
  const { box, first } = await rolled(roll({ tolerate: '1' }), 'ac')
  const retry = () => box.run(['run', 'book.mdx', '--yes', '--retry-dropped', 'last'])
  await box.run(['abort', first.id])
  expect(await retry()).toMatchObject({ exit: 2, stderr: expect.stringContaining('was aborted') })
  const collecting = each({ tolerate: '2', collect: 'V' }, RESTART, step('set', sh('V=$N')))
  const { summary } = await box.runText(book(TEN, collecting, step('write', sh('echo "$V" > config'))))
  expect(summary.choices).toEqual([])
  expect(await retry()).toMatchObject({ exit: 2, stderr: expect.stringContaining('for the dropped items alone') })
})
