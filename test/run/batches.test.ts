import { expect, test } from 'vitest'
import { BatchOutput } from '../../server/cli/terminal/batch-output.ts'
import { summarise } from '../../src/report/summary.ts'
import { book, log, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { inTerminal } from '../support/terminal.ts'
import { World } from './world.ts'

const batches = (parallel: string, ...steps: string[]) =>
  book(
    'inputs:\n  LIST: { type: list, default: [a, b, c] }\n  WIDTH: { default: 2 }',
    tag('Each', { item: 'NODE', of: 'LIST', parallel }, ...steps),
  )
const sorted = (text = '') => text.trim().split('\n').sort().join(',')
const started = (world: World) => world.state.attempts.map(({ key, part }) => `${key}.${part}`).join(' ')

test('a check that fails for one item keeps its whole batch from acting, and runs again for all', async () => {
  const world = new World(batches('2', step('go', sh('look', 'verify'), sh('act'))), { LIST: 'a\nb\nc' })
  await world.ask('run', 'go[a]')
  await world.end('passed')
  await world.end('failed')
  expect(await world.ask('run', 'go[a]')).toMatch(/^Step "go\[b\]" is failed/)
  await world.ask('rerun', 'go[b]')
  await world.end('passed')
  await world.end('passed')
  expect(started(world)).toBe('go[a].0 go[b].0 go[a].0 go[b].0 go[a].1 go[b].1')
})

test('after a crash, only the item whose cell was running is in doubt', async () => {
  const world = new World(batches('2', step('go', sh('act'), sh('look', 'verify'))), { LIST: 'a\nb\nc' })
  await world.ask('run', 'go[a]')
  await world.end('passed')
  world.crash()
  expect(summarise(world.state).steps.map(({ status }) => status)).toEqual(['waiting', 'unknown', 'locked'])
  await world.ask('rerun', 'go[b]', { batch: true })
  await world.end('passed')
  expect(started(world)).toBe('go[a].0 go[b].0 go[b].0 go[a].1 go[b].1')
})

test('each item has its own values and lines, and resuming repeats only what did not pass', async () => {
  const box = sandbox()
  const act = sh('echo "$NODE" >> log; MINE=of-$NODE; echo "said $NODE"; test "$NODE" = b -o -f mended')
  const text = batches('${WIDTH}', step('act', act), step('after', log('$MINE')))
  const first = await box.runText(text, ['--input', 'WIDTH=3'])
  expect(first.steps).toMatchObject({
    'act[a]': 'failed',
    'act[b]': 'passed',
    'act[c]': 'failed',
    'after[b]': 'locked',
  })
  expect(first.stderr).toContain('[c] said c\n')
  box.write('mended', '')
  expect(await box.json(['resume', first.id, '--rerun', '--yes'])).toMatchObject({ exit: 0 })
  expect(sorted(box.read('log'))).toBe('a,a,b,c,c,of-a,of-b,of-c')
  expect(await box.runText(text, ['--input', 'WIDTH=0'])).toMatchObject({
    exit: 1,
    messages: expect.stringContaining('from 1 to 256'),
  })
})

test('in a terminal, the prompts of a batch come one at a time, and each gets its own answer', async () => {
  const box = sandbox()
  box.write('book.mdx', batches('3', step('ask', sh('read -rp "for $NODE? " answer; echo "$NODE=$answer" >> log'))))
  const terminal = inTerminal(box, ['run', 'book.mdx', '--yes'])
  const answered: string[] = []
  const prompt = () => /\[(\w)\] for \1\? $/.exec(terminal.text())?.[1]
  while (answered.length < 3) {
    await expect.poll(() => prompt() && !answered.includes(prompt()!)).toBe(true)
    answered.push(prompt()!)
    terminal.pty.write(`${prompt()}!\r`)
  }
  expect([await terminal.exit, sorted(box.read('log'))]).toEqual([0, 'a=a!,b=b!,c=c!'])
})

test('a prompt is shown again under lines that came over it', () => {
  let screen = ''
  const batchOutput = new BatchOutput((text) => (screen += text))
  batchOutput.say(1, 'a:', 'Sure? ')
  batchOutput.say(2, 'b:', 'one\r\ntw')
  batchOutput.say(1, 'a:', 'y\r\n')
  batchOutput.end(2)
  expect(screen).toBe('a:Sure? \r\nb:one\r\na:Sure? y\r\nb:tw\r\n')
})

test('going back in a nested batch reopens only its latest turn, and lets an input change', async () => {
  const box = sandbox()
  const list = step('list', sh('if [ "$NODE" = a ]; then seq 3; else seq 1; fi', 'capture=DISKS'))
  const act = step('act', sh('echo "$NODE$DISK" >> log; test "$DISK" != 3 -o -f mended'))
  const last = step('last', sh('test "$WIDTH" = 5'))
  const { id } = await box.runText(batches('3', list, tag('Each', { item: 'DISK', of: 'DISKS' }, act), last))
  box.write('mended', '')
  expect(await box.json(['resume', id, '--from', 'act', '--yes'])).toMatchObject({ steps: { 'last[c]': 'failed' } })
  expect(sorted(box.read('log'))).toBe('a1,a2,a3,a3,b1,c1')
  expect(await box.json(['resume', id, '--from', 'last', '--input', 'WIDTH=5', '--yes'])).toMatchObject({ exit: 0 })
})
