// A new runner has none of the values that a secret had before, and a cell could still print one from a file.
import { expect, test } from 'vitest'
import { book, fence, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { serve } from '../support/serve.ts'
import { inTerminal, KEY } from '../support/terminal.ts'
import { expectNoTrace } from './traces.ts'

const TRACE = /nut-77/
const makes = (number: string) => sh(`KEY=$(echo "walnut-$((7700 + ${number}))-key"); echo "$KEY" >> file`)
const WAIT = step('wait', tag('Confirm', {}, 'Ready?'))
const SHOW = step('show', sh('cat file'))

async function paused(text: string) {
  const box = sandbox()
  const { id } = await box.runText(text)
  const resume = (...more: string[]) => box.json(['resume', id, '--yes', '--confirm-all', ...more])
  return { box, resume }
}

test('a new runner asks for the values that a secret had before its latest, and masks them', async () => {
  const { box, resume } = await paused(book('secrets: [KEY]', step('a', ...['41', '42', '43'].map(makes)), WAIT, SHOW))
  const latest = ['--input', 'KEY=walnut-7743-key']
  expect(await resume(...latest)).toMatchObject({ exit: 3, messages: expect.stringContaining('for KEY.earlier.') })
  const done = await resume(...latest, '--input', 'KEY.earlier=walnut-7741-key walnut-7742-key')
  expect(done).toMatchObject({ exit: 0, stderr: expect.stringContaining('[secret]\n[secret]\n[secret]') })
  expectNoTrace(box, done.stdout + done.stderr, TRACE)
})

test('it does not ask for a value that was only made twice', async () => {
  const twice = step('a', makes('41'), sh('unset KEY'), makes('41'))
  const { resume } = await paused(book('secrets: [KEY]', twice, WAIT, SHOW))
  expect((await resume('--input', 'KEY=walnut-7741-key')).exit).toBe(0)
})

test('it asks for the secret of a step that the run has gone back over, and goes on at an empty answer', async () => {
  const { box, resume } = await paused(book('secrets: [KEY]', step('a', makes('41')), WAIT))
  expect(await resume('--from', 'a')).toMatchObject({ exit: 3, messages: expect.stringContaining('for KEY.earlier.') })
  expect(box.read('file')).toBe('walnut-7741-key\n')
  expect((await resume('--input', 'KEY.earlier=')).exit).toBe(0)
})

test('it asks for the earlier value of a secret input that was replaced after a cell had it', async () => {
  const box = sandbox()
  const keeps = step('a', sh('echo "$KEY" >> file'))
  box.write('a.mdx', book('inputs:\n  KEY: { secret: true }', keeps, WAIT, SHOW))
  const server = await serve(box)
  // The page's runner stays for as long as it holds a secret, so it is the one that sees both values.
  const { run } = await server.startRun('/a/', { KEY: 'walnut-7741-key' })
  const latest = ['resume', run, '--yes', '--input', 'KEY=walnut-7742-key']
  expect((await box.json(['resume', run, '--yes'])).exit).toBe(3)
  expect((await box.json(latest)).exit).toBe(3)
  box.powerCut()
  const asked = await box.json([...latest, '--confirm-all'])
  expect(asked).toMatchObject({ exit: 3, messages: expect.stringContaining('for KEY.earlier.') })
  const done = await box.json([...latest, '--confirm-all', '--input', 'KEY.earlier=walnut-7741-key'])
  expect(done.exit).toBe(0)
  expectNoTrace(box, done.stdout + done.stderr, TRACE)
})

test('a secret is taken out of what a cell printed before any variable held it', async () => {
  const box = sandbox()
  const prints = sh('{ printf "it is waln"; echo "ut-$((7700 + 41))-key"; } | tee file; echo "d""one" >&2')
  // The check makes the runner keep both streams. It quotes only stderr, since a verdict in the journal stays as it is.
  const check = fence('expect stream=stderr', 'done')
  const takes = sh('KEY=$(cut -d" " -f3 file)')
  const { id, exit } = await box.runText(book('secrets: [KEY]', step('a', prints, check, takes)))
  const report = (await box.run(['report', id, '--format', 'md'])).stdout
  expect([exit, report]).toEqual([0, expect.stringContaining('it is [secret]')])
  expectNoTrace(box, report, /ut-77/)
})

test('a secret is masked in hex', async () => {
  const box = sandbox()
  const prints = sh(`echo "$KEY" | od -An -v -tx1 | tr -d ' ' | tee /dev/stderr | tr a-f A-F`)
  const { stderr } = await box.runText(book('secrets: [KEY]', step('a', makes('41'), prints)))
  expect(stderr.match(/\[secret\]/g)).toHaveLength(2)
  expectNoTrace(box, stderr, /6e75742d/i)
})

const SETS = 'KEY=$(echo "walnut-$((7700 + 41))-key"); echo "$KEY" > file'

test.each([
  ['fails under its own EXIT trap', `trap : EXIT; ${SETS}; false`, ['--override', 'next']],
  ['passes by exec', `${SETS}; exec true`, []],
])('a new runner asks for the secret of a cell that %s', async (_, code, way) => {
  const { box, resume } = await paused(book('secrets: [KEY]', step('a', sh(code)), WAIT, SHOW))
  expect(await resume(...way)).toMatchObject({ exit: 3, messages: expect.stringContaining('for KEY.earlier.') })
  const done = await resume('--input', 'KEY.earlier=walnut-7741-key')
  expect(done).toMatchObject({ exit: 0, stderr: expect.stringContaining('[secret]') })
  expectNoTrace(box, done.stdout + done.stderr, TRACE)
})

test('it asks for the secret of a cell whose runner died', async () => {
  const box = sandbox()
  box.write('a.mdx', book('secrets: [KEY]', step('a', sh(`${SETS}; sleep 60`)), SHOW))
  const { done } = box.start(['run', 'a.mdx', '--yes'])
  await expect.poll(() => box.read('file')).toContain('walnut')
  box.powerCut()
  await done
  const asked = await box.json(['resume', 'last', '--yes', '--override', 'next'])
  expect(asked).toMatchObject({ exit: 3, messages: expect.stringContaining('for KEY.earlier.') })
  expectNoTrace(box, asked.stdout + asked.stderr, TRACE)
})

test('the same runner asks for the secret of a cell that failed without reporting it', async () => {
  const box = sandbox()
  const failsOnce = sh(`if test -e file; then cat file; else trap : EXIT; ${SETS}; false; fi`)
  box.write('a.mdx', book('secrets: [KEY]', step('a', failsOnce)))
  const person = inTerminal(box, ['run', 'a.mdx'])
  await person.choose('Run this step')
  await person.choose('Run the step again')
  await person.answer('KEY.earlier', `walnut-7741-key${KEY.enter}`)
  await person.choose('Run this step')
  await person.sees('[secret]')
  expect(await person.exit).toBe(0)
  expectNoTrace(box, person.text(), TRACE)
})

test.each([
  ['eval', 'eval "$(echo "A_TOKEN=walnut-$((7700 + 41))-key")"', 'sourced'],
  ['a file that fetches it', `echo 'A_TOKEN=$(cat made)' > keys; . ./keys`, 'A_TOKEN'],
  ['a file that spells it out', "sed 's/^/A_TOKEN=/' made > keys; . ./keys", 'A_TOKEN'],
])('a new runner asks for a secret that only %s set, in a cell that reported no values', async (_, loads, name) => {
  const made = sh('echo "walnut-$((7700 + 41))-key" > made')
  const sets = sh(`${loads}; exec cp made file`)
  const { box, resume } = await paused(book('', step('a', made, sets), WAIT, SHOW))
  expect(await resume()).toMatchObject({ exit: 3, messages: expect.stringContaining(`for ${name}.earlier.`) })
  const done = await resume('--input', `${name}.earlier=walnut-7741-key`)
  expect(done).toMatchObject({ exit: 0, stderr: expect.stringContaining('[secret]') })
  expectNoTrace(box, done.stdout + done.stderr, TRACE)
})

test('it does not ask after such a cell if the file sets no secret', async () => {
  const loads = sh('echo NAME=trixie > file; . ./file; exec true')
  const { resume } = await paused(book('', step('a', loads), WAIT, SHOW))
  expect((await resume()).exit).toBe(0)
})

const asksAs = (prompt: string) => `bash -c 'read -rsp "${prompt}"": " pin; echo "$pin" > file'`

async function answered(code: string, keys: string) {
  const box = sandbox()
  box.write('a.mdx', book('', step('a', sh(code)), WAIT, SHOW))
  const person = inTerminal(box, ['run', 'a.mdx', '--yes'])
  await person.answer('word: ', keys)
  await expect.poll(() => box.read('file')).toContain('walnut')
  const resume = (...more: string[]) => box.json(['resume', 'last', '--yes', '--confirm-all', ...more])
  return { box, person, resume }
}

test.each([
  ['has ended', '', 'Ready?', []],
  ['has died with its runner', '; echo "wai""ting"; sleep 60', 'waiting', ['--override', 'next']],
])('a new runner asks for what only a program’s hidden prompt got, in a cell that %s', async (_, then, seen, way) => {
  const { box, person, resume } = await answered(asksAs('Password') + then, 'walnut-7741-key\r')
  await person.sees(seen)
  box.powerCut()
  await person.exit
  expect(await resume(...way)).toMatchObject({ exit: 3, messages: expect.stringContaining('for typed.earlier.') })
  const done = await resume('--input', 'typed.earlier=walnut-7741-key')
  expect(done).toMatchObject({ exit: 0, stderr: expect.stringContaining('[secret]') })
  expectNoTrace(box, done.stdout + done.stderr, TRACE)
})

test.each([
  ['sudo got', asksAs('[sudo] password'), []],
  ['ssh got', asksAs("ada@db.test'\\''s password"), []],
  ['a variable holds', 'read -rsp "Pass""word: " pin; echo "$pin" > file', ['--input', 'pin=walnut-7741-key']],
])('it does not ask in that way for a password that %s', async (_, code, given) => {
  const { box, person, resume } = await answered(code, 'walnut-7741-key\r')
  await person.sees('Ready?')
  box.powerCut()
  await person.exit
  expect((await resume(...given)).exit).toBe(0)
})

test('the same runner asks for a hidden answer to a program that was corrected with Ctrl-W', async () => {
  const box = sandbox()
  box.write('a.mdx', book('', step('a', sh(asksAs('Password')), sh('echo "it is $(cat file)"'))))
  const person = inTerminal(box, ['run', 'a.mdx', '--yes'])
  await person.answer('Password: ', 'wal-x\x17nut-y\x1777-z\x1741\r')
  await person.answer('typed.earlier', `wal-nut-77-41${KEY.enter}`)
  await person.sees('it is [secret]')
  expect([await person.exit, box.read('file')]).toEqual([0, 'wal-nut-77-41\n'])
  expectNoTrace(box, person.text(), TRACE)
})

test('a report leaves a value that has since become a secret out of a failure that was overridden', async () => {
  const box = sandbox()
  const fails = [sh('echo "it is walnut-$((7700 + 41))-key" | tee file'), fence('expect', 'other')]
  const { id } = await box.runText(book('', step('a', ...fails), step('b', sh('A_TOKEN=$(cut -d" " -f3 file)'))))
  expect((await box.json(['resume', id, '--yes', '--override', 'next'])).exit).toBe(0)
  for (const format of ['md', 'html', 'json', 'junit'])
    expect((await box.run(['report', id, '--format', format])).stdout).not.toMatch(TRACE)
})

test('a run says that its journal had a value before it became a secret, and its report leaves it out', async () => {
  const box = sandbox()
  const prints = [sh('echo "it is walnut-$((7700 + 41))-key" | tee file'), fence('expect', 'it is ...')]
  const steps = [
    step('a', ...prints),
    step('b', sh('kept=$(cat file)'), sh('cat file', 'capture=LINE')),
    step('c', sh('A_TOKEN=$(cut -d" " -f3 file)')),
    step('d', tag('Confirm', {}, 'Ready?'), sh('echo "$kept $LINE" > out')),
  ]
  const { id, stderr } = await box.runText(book('', ...steps))
  expect(stderr).toContain('The journal has had the value of A_TOKEN since steps "a" and "b"')
  for (const format of ['md', 'html', 'json', 'junit'])
    expect((await box.run(['report', id, '--format', format])).stdout).not.toMatch(TRACE)
  const done = await box.json(['resume', id, '--yes', '--confirm-all', '--input', 'A_TOKEN=walnut-7741-key'])
  expect([done.exit, box.read('out')]).toEqual([0, 'it is walnut-7741-key it is walnut-7741-key\n'])
  expect(done.stdout + done.stderr).not.toMatch(TRACE)
})
