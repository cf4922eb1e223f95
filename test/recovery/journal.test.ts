import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { book, log, sh, step } from '../support/runbook.ts'
import { NODE, PROJECT, sandbox, STEPGATE, type Sandbox } from '../support/sandbox.ts'

const journalOf = (box: Sandbox, id: string) => path.join(box.home, 'runs', id, 'journal.jsonl')
const STOPS = book('', step('a', log('a')), step('b', sh('test -f mended')), step('c', log('c')))

test('an unknown step blocks the run until a way on is named, and its values come back', async () => {
  const box = sandbox()
  const hang = sh('echo acted >> log; sleep 300')
  box.write(
    'a.mdx',
    book(
      '',
      step('a', sh('mkdir d; say() { echo "$1 $KEPT" >> ../log; }; KEPT=yes')),
      step('b', hang, sh('cd d', 'verify')),
      step('c', sh('say c')),
    ),
  )
  const { done } = box.start(['run', 'a.mdx', '--yes'])
  await expect.poll(() => box.read('log')).toBe('acted\n')
  box.powerCut()
  await done
  box.write('a.mdx', 'edited')
  const [{ run }] = (await box.json(['runs'])).summary
  const blocked = await box.json(['resume', run, '--yes', '--junit', 'out/junit.xml'])
  expect(blocked).toMatchObject({ exit: 1, steps: { a: 'passed', b: 'unknown', c: 'locked' } })
  for (const way of ['--rerun', '--recheck', '--from', '--override']) expect(blocked.stderr).toContain(way)
  expect(box.read('out/junit.xml')).toMatch(/failures="0" errors="1".*<error message=.*<skipped message="Not reached/s)
  expect((await box.json(['resume', run, '--yes', '--recheck'])).steps).toEqual({
    a: 'passed',
    b: 'overridden',
    c: 'passed',
  })
  expect(box.read('log')).toBe('acted\nc yes\n')
})

test('a journal with a torn last line opens, and goes on', async () => {
  const box = sandbox()
  const { id } = await box.runText(STOPS)
  fs.appendFileSync(journalOf(box, id), '{"n":8,"type":"overridden","slot":"b","rea')
  expect((await box.json(['runs'])).summary[0].status).toBe('failed')
  box.write('mended', '')
  expect((await box.run(['resume', id, '--yes', '--rerun'])).exit).toBe(0)
  expect((await box.json(['runs'])).summary[0].status).toBe('passed')
})

test.each([
  ['a garbled line', (lines: string[]) => lines.with(2, '{"n":3,\0\0'), /damaged at line 3/],
  ['a missing line', (lines: string[]) => lines.toSpliced(3, 1), /damaged at line 4/],
  ['an event that fits no step', (lines: string[]) => lines.with(1, lines[1]!.replace('"a"', '"z"')), /no step z/],
  [
    'a later version',
    (lines: string[]) => lines.with(0, lines[0]!.replace(/"version":\d+/, '"version":999')),
    /newer Stepgate/,
  ],
])('a journal with %s is reported and left untouched', async (_, spoil, message) => {
  const box = sandbox()
  const { id } = await box.runText(STOPS)
  const spoilt = spoil(fs.readFileSync(journalOf(box, id), 'utf8').split('\n')).join('\n')
  fs.writeFileSync(journalOf(box, id), spoilt)
  expect(await box.run(['resume', id, '--yes', '--override', 'x'])).toMatchObject({
    exit: 2,
    stderr: expect.stringMatching(message),
  })
  expect(await box.run(['runs'])).toMatchObject({ exit: 0, stderr: expect.stringMatching(message) })
  await box.run(['prune', '--older-than', '0d'])
  expect(fs.readFileSync(journalOf(box, id), 'utf8')).toBe(spoilt)
  expect(box.read('log')).toBe('a\n')
})

test('when the journal cannot grow, the run stops, and every action that ran is on record', async () => {
  const box = sandbox()
  box.write('a.mdx', book('', ...Array.from({ length: 40 }, (_, index) => step(`s${index}`, log(`s${index}`)))))
  const { id } = await box.json(['run', 'a.mdx'])
  // A limit on the size of files fails a write half way, as a full disk does.
  const blocks = Math.ceil(fs.statSync(journalOf(box, id)).size / 1024) + 3
  const limited = spawnSync(
    'bash',
    ['-c', `ulimit -f ${blocks}; exec "$@"`, 'bash', NODE, ...STEPGATE, 'resume', id, '--yes'],
    { cwd: box.work, env: box.env, encoding: 'utf8' },
  )
  expect(limited.status).toBe(1)
  expect(limited.stdout).toContain('The journal cannot be written')
  const ran = box.read('log')!.trim().split('\n')
  expect(ran.length).toBeLessThan(40)
  const { attempts } = JSON.parse((await box.run(['report', id, '--format', 'json'])).stdout)
  expect(attempts.map(({ step }) => step)).toEqual(ran)
})

test('a recording that the disk cuts short says so, on the screen and on record', async () => {
  const box = sandbox()
  box.write('a.mdx', book('', step('a', sh('seq 1 100000'))))
  const command = ['-c', 'ulimit -f 200; exec "$@"', 'bash', NODE, ...STEPGATE, 'run', 'a.mdx', '--yes', '--json']
  const { stdout, stderr } = spawnSync('bash', command, { cwd: box.work, env: box.env, encoding: 'utf8' })
  const report = await box.run(['report', JSON.parse(stdout).run])
  for (const shown of [stderr, report.stdout]) expect(shown).toMatch(/recording .*cut/i)
})

const FIXTURES = path.join(PROJECT, 'test/fixtures/journals')

test.each(fs.readdirSync(FIXTURES))(
  'a run stored in format %s opens whole, and goes on to its end',
  async (version) => {
    const box = sandbox()
    const { summary, attempts, decisions } = JSON.parse(
      fs.readFileSync(path.join(FIXTURES, version, 'expected.json'), 'utf8'),
    )
    fs.cpSync(path.join(FIXTURES, version, 'run'), path.join(box.home, 'runs', summary.run), { recursive: true })
    const record = JSON.parse((await box.run(['report', summary.run, '--format', 'json'])).stdout)
    expect(record).toMatchObject({ ...summary, attempts, decisions })
    const resumed = await box.json(['resume', summary.run, '--yes', '--rerun'], {
      TOKEN: 'given-again',
      OUT: box.path('out'),
    })
    expect(resumed).toMatchObject({ exit: 0, summary: { owes: [] } })
    expect(box.read('out')).toBe('n2 east base two 11\n')
  },
)
