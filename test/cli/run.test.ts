import { expect, test } from 'vitest'
import manifest from '../../package.json' with { type: 'json' }
import { book, fence, log, sh, step, tag } from '../support/runbook.ts'
import { PROJECT, sandbox } from '../support/sandbox.ts'

const loop = (...body: string[]) => tag('Each', { item: 'NODE', of: 'NODES' }, ...body)
const NODES = 'inputs:\n  NODES: { type: list }'
const TWO = ['--input', 'NODES=n1', '--input', 'NODES=n2']

test('without --yes and without a terminal, nothing starts and the run waits', async () => {
  const box = sandbox()
  box.write('a.mdx', book('', step('a', log('a')), step('b', log('b'))))
  const result = await box.json(['run', 'a.mdx'])
  expect(result).toMatchObject({ exit: 3, summary: { status: 'waiting' }, steps: { a: 'waiting', b: 'locked' } })
  expect(box.read('log')).toBeUndefined()
  expect((await box.json(['resume', result.id, '--yes'])).exit).toBe(0)
  expect((await box.json(['resume', result.id, '--yes'])).exit).toBe(0)
  expect(box.read('log')).toBe('a\nb\n')
})

test('typed text has to be right for each item, and a flag is no pause', async () => {
  const box = sandbox()
  const text = book(
    NODES,
    loop(step({ id: 'go', confirm: '${NODE}' }, sh('echo check >> log', 'verify'), log('"$NODE"'))),
  )
  const first = await box.runText(text, [...TWO, '--confirm', 'go=n1'])
  expect(first).toMatchObject({ exit: 3, steps: { 'go[n1]': 'passed', 'go[n2]': 'waiting' } })
  expect(first.stderr).toContain("--confirm 'go[n2]=n2'")
  expect((await box.json(['resume', first.id, '--yes', '--confirm', 'go[n2]=n2'])).exit).toBe(0)
  expect(box.read('log')).toBe('check\nn1\ncheck\ncheck\nn2\n')
})

test('loops nest, and a loop that is empty or whose condition is false is skipped on record', async () => {
  const box = sandbox()
  const inner = tag('Each', { item: 'DISK', of: 'DISKS' }, step('wipe', log('"$NODE $DISK"')))
  const empty = '<Each item="X" of="NONE" allow-empty>\n\n' + step('none', log('none')) + '\n\n</Each>'
  const never = tag('Each', { item: 'X', of: 'UNSET', when: 'NONE' }, step('never', log('never')))
  const front = `${NODES}\n  NONE: { optional: true }`
  const result = await box.runText(
    book(front, loop(step('list', sh('printf "%s\\n" a "$NODE"', 'capture=DISKS')), inner), empty, never),
    TWO,
  )
  expect(box.read('log')).toBe('n1 a\nn1 n1\nn2 a\nn2 n2\n')
  expect(result).toMatchObject({ exit: 0, steps: { 'wipe[n2][a]': 'passed', none: 'skipped', never: 'skipped' } })
})

test('a late input is waited for where it is first named, and its default serves in CI', async () => {
  const box = sandbox()
  const front = 'inputs:\n  PR: { type: number, ask: later }\n  NOTE: { ask: later, default: plain }'
  const first = await box.runText(book(front, step('a', log('"$NOTE"')), step('b', log('"$PR"'))))
  expect(first).toMatchObject({ exit: 3, steps: { a: 'passed', b: 'waiting' } })
  expect((await box.run(['resume', first.id, '--yes', '--input', 'PR=soon'])).exit).toBe(2)
  expect((await box.run(['resume', first.id, '--yes', '--input', 'PR=41'])).exit).toBe(0)
  expect(box.read('log')).toBe('plain\n41\n')
})

test('a failed step stays failed until a way on is named, and a used input changes only with --from', async () => {
  const box = sandbox()
  const { id } = await box.runText(
    book('inputs:\n  TO: {}', step('a', log('"$TO"')), step('b', sh('test "$TO" = new'))),
    ['--input', 'TO=old'],
  )
  expect((await box.run(['resume', id, '--yes'])).exit).toBe(1)
  expect((await box.run(['resume', id, '--yes', '--rerun', '--input', 'TO=new'])).exit).toBe(2)
  expect((await box.run(['resume', id, '--yes', '--rerun', '--from', 'a'])).exit).toBe(2)
  expect((await box.run(['resume', id, '--yes', '--from', 'a', '--input', 'TO=new'])).exit).toBe(0)
  expect(box.read('log')).toBe('old\nnew\n')
})

test('a check that flaps is never stable, and one that comes good is', async () => {
  const counting = 'echo >> tries; n=$(wc -l < tries)\n'
  const flapping = await sandbox().runText(
    book('', step('a', sh(`${counting}test $((n % 2)) = 1`, 'verify within=1s every=20ms stable=200ms'))),
  )
  expect(flapping.messages).toMatch(/did not keep passing for 200ms within 1s/)
  const box = sandbox()
  const steady = await box.runText(
    book('', step('a', sh(`${counting}test $n -ge 3`, 'verify within=60s every=20ms stable=1ms'))),
  )
  expect(steady.exit).toBe(0)
  expect(box.read('tries')!.length).toBeGreaterThanOrEqual(4)
})

test.each(['SIGINT', 'SIGTERM'] as const)(
  '%s stops the cell, ends with 130 and leaves nothing running',
  async (signal) => {
    const box = sandbox()
    box.write('a.mdx', book('', step('a', sh('trap "exit 0" INT; touch started; sleep 300')), step('b', log('b'))))
    const { child, done } = box.start(['run', 'a.mdx', '--yes', '--json'])
    await expect.poll(() => box.read('started')).toBe('')
    child.kill(signal)
    const { exit, stdout } = await done
    expect([exit, JSON.parse(stdout).status]).toEqual([130, 'failed'])
    await expect.poll(() => box.processes()).toEqual([])
  },
)

test('cwd is relative to the file, and --cwd wins', async () => {
  const box = sandbox()
  box.write('ops/a.mdx', book('cwd: ../infra', step('a', log('here'))))
  box.write('infra/keep', '')
  box.write('other/keep', '')
  await box.run(['run', 'ops/a.mdx', '--yes'])
  await box.run(['run', 'ops/a.mdx', '--yes', '--cwd', 'other'])
  expect([box.read('infra/log'), box.read('other/log'), box.read('log')]).toEqual(['here\n', 'here\n', undefined])
})

test('a requirement may name an input and its own version command, and the value stays data', async () => {
  const box = sandbox()
  const front = 'inputs:\n  V: {}\nrequires:\n  bash: { range: ">=2", version: "echo ${V}" }'
  const old = await box.runText(book(front, step('a', log('a'))), ['--input', 'V=1.9.0; touch made'])
  expect(old).toMatchObject({ exit: 2, stderr: expect.stringMatching(/needs bash >=2, but .* says 1\.9\.0/) })
  expect(box.read('made')).toBeUndefined()
  expect((await box.json(['run', 'book.mdx', '--yes', '--input', 'V=2.1'])).exit).toBe(0)
})

test.each([
  [['run', 'missing.mdx'], /missing\.mdx does not exist/],
  [['run', '.'], /is a folder/],
  [['run', 'a.mdx', '--input', 'SITE'], /NAME=VALUE/],
  [['run', 'a.mdx', '--input', 'SITE=a', '--input', 'SITE=b'], /given twice/],
  [['run', 'a.mdx', '--confirm', 'b'], /there is none/],
  [['run', 'a.mdx', '--confirm', 'a'], /has no <Confirm>/],
  [['run', 'a.mdx', '--cwd', 'nowhere'], /not a folder/],
  [['run', 'a.mdx', '--yse'], /unknown option/],
  [['resume', '../../etc'], /no run/],
])('%j is refused with exit 2, and nothing runs', async (args, message) => {
  const box = sandbox()
  box.write('a.mdx', book('inputs:\n  SITE: { default: east }', step('a', log('a'))))
  const { exit, stderr } = await box.run([...args, '--yes'])
  expect(exit).toBe(2)
  expect(stderr).toMatch(message)
  expect(stderr).not.toMatch(/^\s+at /m)
  expect(box.read('log')).toBeUndefined()
})

test('a value cannot move the cursor through a title', async () => {
  const result = await sandbox().runText(book('inputs:\n  N: {}', step({ id: 'a', title: 'On ${N}' }, sh('true'))), [
    '--input',
    'N=\x1b[2Kx',
  ])
  expect(result.stderr).toContain('On \\x1b[2Kx')
  expect(result.stderr).not.toContain('\x1b')
})

test('plan lists what would run and runs none of it', async () => {
  const box = sandbox()
  box.write('a.mdx', book(NODES, loop(step('a', log('a'), fence('zx verify', 'echo(1)')))))
  const { summary } = await box.json(['plan', 'a.mdx'])
  expect(summary).toMatchObject({ title: 'Test', inputs: [{ name: 'NODES' }] })
  expect(summary.steps).toMatchObject([
    {
      id: 'a',
      cells: [
        { lang: 'sh', code: 'echo a >> log' },
        { lang: 'zx', code: 'echo(1)' },
      ],
    },
  ])
  expect((await box.run(['plan', 'a.mdx'])).stdout).toContain(
    'For each NODE of NODES:\n    1. Step a [a]: 1 action, 1 check',
  )
  expect(box.read('log')).toBeUndefined()
})

test('each command has help, and --version is the package’s', async () => {
  const box = sandbox()
  const { stdout } = await box.run(['--help'])
  const commands = [...stdout.matchAll(/^ {2}(?!help)([a-z]+) /gm)].map(([, name]) => name!)
  expect(commands).toEqual(expect.arrayContaining(['serve', 'run', 'resume', 'runs', 'plan']))
  for (const command of commands) {
    expect(await box.run([command, '--help'])).toMatchObject({
      exit: 0,
      stdout: expect.stringContaining(`stepgate ${command}`),
    })
  }
  expect((await box.run(['--version'])).stdout).toBe(`${manifest.version}\n`)
})

test('a run that a Node which is too old has started dies with that Node', async () => {
  const box = sandbox()
  box.write('a.mdx', book('', step('a', sh('touch began; until [ -e go ]; do sleep 0.05; done')), step('b', log('b'))))
  box.write(
    'old.cjs',
    "Object.defineProperty(process, 'version', { value: 'v20.0.0' }); process.execPath = '/old/node'",
  )
  const { child, done } = box.startNode(['-r', './old.cjs', `${PROJECT}bin/stepgate.js`, 'run', 'a.mdx', '--yes'])
  await expect.poll(() => box.read('began')).toBe('')
  child.kill('SIGKILL')
  // The streams close only once the run's own process has gone too.
  await done
  expect((await box.json(['runs'])).summary).toMatchObject([{ status: 'unknown' }])
})
