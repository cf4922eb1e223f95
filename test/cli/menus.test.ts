import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { expect, test } from 'vitest'
import { FLEET } from '../support/fleet.ts'
import { book, fence, log, sh, step } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { inTerminal, KEY } from '../support/terminal.ts'

const { enter, down, clearLine } = KEY
const ESCAPE = '\x1b'

function start(text: string, env = {}, box = sandbox()) {
  Object.assign(box.env, env)
  box.write('book.mdx', text)
  return { box, person: inTerminal(box, ['run', 'book.mdx']) }
}

test('a step shows its place, values and rules, and its menu corrects a value and goes back', async () => {
  const steps = [step('a', log('a')), step('b', sh('echo "b $NODE" >> log; exit 3', 'exit=3')), step('c', log('c'))]
  const { box, person } = start(book('inputs:\n  NODE: {}', ...steps))
  await person.answer('NODE', `typo${enter}`)
  await person.choose('Run this step')
  for (const words of ['Step 2 of 3', 'NODE = typo', 'It must exit with 3.']) await person.sees(words)
  await person.choose('Change NODE')
  await person.answer('typo', `${clearLine}web-1${enter}`)
  await person.sees('NODE = web-1')
  await person.choose('Run this step')
  await person.choose('Go back to an earlier step')
  await person.choose('Step 2: Step b')
  await person.choose('Change NODE')
  await person.answer('web-1', `\x7f2${enter}`)
  await person.choose('No, go back')
  await person.sees('NODE = web-2')
  await person.choose('Run on')
  expect(await person.exit).toBe(0)
  expect(box.read('log')).toBe('a\nb web-1\nb web-2\nc\n')
  expect(person.raw()).not.toContain(ESCAPE)
})

test('defaults are shown together, a paste keeps its lines, and a refused start keeps the answers', async () => {
  const inputs = `inputs:
  NODES: { type: list }
  KEY: { secret: true }
  ZONE: { default: a }
  SIZE: { type: number, default: 3 }
cwd: ./later`
  const { box, person } = start(book(inputs, step('a', sh('printf "%s|" "$NODES" "$KEY" "$ZONE" "$SIZE" > ../log'))))
  await person.answer('NODES', '- n1\r- "n2, too"\r')
  await person.answer('KEY', 'first-line-of-key\rsecond-line-of-key\r')
  for (const words of ['ZONE  a', 'SIZE  3']) await person.sees(words)
  await person.choose('No, use them')
  await person.sees('which is not a folder')
  box.write('later/file', '')
  await person.choose('Try again')
  await person.choose('Run this step')
  expect(await person.exit).toBe(0)
  expect(box.read('log')).toBe('n1\nn2, too|first-line-of-key\nsecond-line-of-key|a|3|')
  expect(person.raw()).not.toContain('line-of-key')
})

test('in colour, a marked paste waits for Enter, and a mistyped secret can be given again', async () => {
  const check = sh('printf %s "$KEY" > log; test "${#KEY}" -gt 20', 'verify')
  const { box, person } = start(book('inputs:\n  KEY: { secret: true }', step('a', check)), {
    NO_COLOR: undefined,
    FORCE_COLOR: '1',
  })
  await person.answer('KEY', `mistyped${enter}`)
  await person.answer('Run this step', enter)
  await person.sees('✘ failed')
  await person.answer('Give KEY again', down.repeat(5) + enter)
  await person.answer('◆  KEY', `${ESCAPE}[200~first-line-of-key\rsecond-line-of-key\r${ESCAPE}[201~`)
  await person.answer('•• ⏎ ••', enter)
  await person.answer('repeats no action', down + enter)
  expect(await person.exit).toBe(0)
  expect(box.read('log')).toBe('first-line-of-key\nsecond-line-of-key\n')
})

test('a batch names the item that hangs, recaps each failure, and is rolled back in one go', async () => {
  const box = sandbox()
  execFileSync('mkfifo', [box.path('stuck')])
  const { person } = start(FLEET, { STEPGATE_HANG_SECONDS: '2' }, box)
  await person.choose('No, use them')
  await person.choose('Run on')
  await expect.poll(person.text).toMatch(/\[n12\] Running for .* it may be hung/)
  fs.writeFileSync(box.path('stuck'), '\n')
  for (const words of ['Step 2 of 3 · n7 (7 of 30)', 'version: 1.9.0', 'Its output:', 'name: n7'])
    await person.sees(words)
  await person.choose('Show another item')
  await person.choose('n19')
  await person.sees('name: n19')
  await person.choose('Look up a symptom')
  await person.choose('It boots the old image')
  await person.choose('Run: echo')
  await person.sees('boot slot of n19: A')
  await person.choose('Run the step again, from its top, which repeats the action')
  await person.sees('n19 will go on once you have dealt with n7')
  await person.choose('Abort the run')
  await person.choose('Do not abort')
  await person.choose('Abort the run')
  await person.choose('Roll back all 30, in this order')
  await person.answer('Why?', `bad image${enter}`)
  expect(await person.exit).toBe(1)
  expect(box.read('log')!.match(/^undo/gm)).toHaveLength(30)
  expect((await box.run(['report', 'last'])).stdout).toMatch(/Aborted: .*bad image/)
})

test('with no terminal, the escape codes of a cell are left out, even when one comes in two pieces', async () => {
  const box = sandbox()
  const colours =
    "printf '\\033[31mred\\033[0m \\033]0;title\\007\\033[2Kplain \\033[3'; sleep 0.2; printf '2mgreen\\n'"
  box.write('book.mdx', book('', step('a', sh(colours, 'verify'), fence('expect', 'blue'))))
  const { stdout } = await box.run(['run', 'book.mdx', '--yes'], { NO_COLOR: undefined })
  expect(stdout).toMatch(/\nred plain green\n✘ failed[^]*blue[^]*Expected:/)
  expect(stdout).not.toContain(ESCAPE)
})
