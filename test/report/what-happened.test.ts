import { expect, test } from 'vitest'
import { book, log, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { inTerminal, KEY } from '../support/terminal.ts'

const COUNT = 'echo x >> tries; n=$(($(wc -l < tries)))'
const each = (parallel: string, ...steps: string[]) => tag('Each', { item: 'N', of: 'L', parallel }, ...steps)

test('an item that was left drained did not go well, and a failure whose rerun was held is still one', async () => {
  const box = sandbox()
  const steps = [step({ id: 'drain', owes: 'back' }, log('drain')), step('work', sh('test "${#N}" = 1'))]
  const inputs = 'inputs:\n  L: { type: list, default: [a, b, c, d, e, f, h, bad, worse] }'
  const { id } = await box.runText(book(inputs, each('3', ...steps, step('back', log('back')))))
  await box.run(['resume', id, '--yes', '--step', 'work[bad]', '--rerun'])
  await box.run(['abort', id, '--yes'])
  const { stdout } = await box.run(['report', id])
  const folded = stdout.split('## Passes that went well')[1]!.match(/^\| [a-z]+ /gm)
  expect.soft(folded?.join('')).toBe('| a | b | c | d | e | f ')
  expect.soft(stdout).toMatch(/drain\\\[h\\?] \| left owing/)
  expect.soft(stdout).toMatch(/work\\\[bad\\?] \| failed \| .*exit code/)
  expect.soft((await box.run(['runs'])).stdout).toContain('aborted, left owing')
})

test.each([
  ['exit 7', 'failed', 'failed, rollback failed'],
  ['true', 'passed', 'aborted, rolled back'],
])('a plain page’s Rollback section that ends in %j is on record', async (end, undo, outcome) => {
  const box = sandbox()
  box.write(
    'a.md',
    ['# Limit', '## Raise it', log('up'), sh('false'), '## Rollback', log('down'), sh(end)].join('\n\n'),
  )
  await box.run(['run', 'a.md', '--yes'])
  await box.run(['abort', 'last', '--rollback', '--yes'])
  const { acts, attempts } = JSON.parse((await box.run(['report', 'last', '--format', 'json'])).stdout)
  expect([acts, attempts.at(-1)]).toMatchObject([[{ undo }, { undo }], { purpose: 'rollback' }])
  expect((await box.run(['report', 'last'])).stdout).toContain(`| Status | ${outcome} |`)
})

test('the report says that the run waited for its lock, and when it took it', async () => {
  const box = sandbox()
  const text = book('lock: tier', step('a', log('a'), sh('test -f open', 'verify')))
  const holder = await box.runText(text)
  const waiter = box.start(['run', 'book.mdx', '--yes'])
  await expect.poll(() => waiter.seen.stdout).toContain(holder.id)
  await box.run(['abort', holder.id])
  await waiter.done
  const { stdout } = await box.run(['report', 'last'])
  expect(stdout).toMatch(new RegExp(`Waited for the lock: .*${holder.id}.*Took the lock after waiting`))
  expect(stdout).toContain('## The lock')
})

test('a failure that was mended says how, and the timeline has titles', async () => {
  const box = sandbox()
  const symptom = tag('Trouble', { title: 'It is shut' }, sh('touch open'))
  const { id } = await box.runText(
    book('', step({ id: 'a', title: 'Open it' }, log('a'), sh('test -f open', 'verify'), symptom)),
  )
  await box.run(['resume', id, '--yes', '--trouble', 'it-is-shut'])
  await box.run(['resume', id, '--yes', '--recheck'])
  const [opening, timeline] = (await box.run(['report', id])).stdout.split('\n## ')
  expect.soft(opening).toContain('The step then passed after following “It is shut” and a recheck.')
  expect.soft(timeline).toMatch(/\| Open it \|[^]*\| It is shut \(symptom\) \|/)
})

test('a polled check shows its first and last try, however much lies between, and the recording has all', async () => {
  const box = sandbox()
  const poll = sh(
    `${COUNT}; echo "seen $n. $TOKEN"; test $n != 5 || seq 400000; test $n = 12`,
    'verify within=5m every=1ms',
  )
  box.write('book.mdx', book('inputs:\n  TOKEN: { secret: true }', step('a', poll)))
  box.env.TOKEN = 'capst4n'
  const terminal = inTerminal(box, ['run', 'book.mdx', '--yes'])
  expect(await terminal.exit).toBe(0)
  const report = async (...args: string[]) => (await box.run(['report', 'last', ...args])).stdout
  for (const text of [terminal.text(), await report()])
    expect.soft(text.match(/seen \d+|── try .* ──/g)).toEqual(['seen 1', '── try 12 of 12 ──', 'seen 12'])
  expect(await report('--full')).toContain('seen 11.')
})

test('a later try that asks a question is shown', async () => {
  const box = sandbox()
  const ask = sh(
    `${COUNT}; test $n = 3; read -rp "Code for $n: " code; test "$code" = ok`,
    'verify within=5m every=1ms',
  )
  box.write('book.mdx', book('', step('a', ask)))
  const terminal = inTerminal(box, ['run', 'book.mdx', '--yes'])
  await terminal.answer('Code for 3: ', `ok${KEY.enter}`)
  expect(await terminal.exit).toBe(0)
})

test('runs are found by their notes and reasons', async () => {
  const box = sandbox()
  const text = book('', step('a', sh('false')))
  const [noted, overridden] = [await box.runText(text), await box.runText(text)]
  await box.run(['note', noted.id, 'Paged storage'])
  await box.run(['resume', overridden.id, '--yes', '--override', 'Ticket 4711 covers it'])
  const found = async (word: string) => JSON.parse((await box.run(['runs', word, '--json'])).stdout)
  expect(await Promise.all(['paged', 'ticket'].map(found))).toMatchObject([
    [{ run: noted.id }],
    [{ run: overridden.id }],
  ])
})

test('where the last try is stopped before it prints, the one before it is shown', async () => {
  const box = sandbox()
  const poll = sh(
    `${COUNT}; test $n != 4 || { touch stuck; sleep 600; }; echo "seen $n"; false`,
    'verify within=5m every=1ms',
  )
  box.write('book.mdx', book('', step('a', poll)))
  const run = box.start(['run', 'book.mdx', '--yes'])
  await expect.poll(() => box.read('stuck')).toBe('')
  run.child.kill('SIGINT')
  for (const { stdout } of [await run.done, await box.run(['report', 'last'])])
    expect(stdout.match(/seen \d|── try .* ──/g)).toEqual(['seen 1', '── try 3 ──', 'seen 3', '── try 4 of 4 ──'])
})

test('a rollback that fails is given its own reason, is not said to pass before, and warns of its repeat', async () => {
  const box = sandbox()
  const undo = tag('Rollback', {}, log('undo'), sh('exit 7'))
  const { id } = await box.runText(book('', step('a', sh('exit 3'), undo)))
  const { summary, stderr } = await box.json(['abort', id, '--rollback', '--yes'])
  const why = 'Expected exit code 0, but saw 7. Before its rollback: Expected exit code 0, but saw 3.'
  expect.soft(summary.steps).toMatchObject([{ standing: 'rollback failed', message: why }])
  for (const format of ['md', 'junit'])
    expect.soft((await box.run(['report', id, '--format', format])).stdout).toContain(why)
  expect.soft(stderr.match(/passed rollback.*/g)).toEqual(['passed rollback of a, cell 1 of 2'])
  expect.soft(summary.choices[0]).toMatchObject({ repeatsAction: true, warning: expect.stringContaining('its top') })
})
