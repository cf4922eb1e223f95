import fs from 'node:fs'
import { expect, test, vi } from 'vitest'
import type { Row } from '../../server/check/row.ts'
import { book, fence, log, sh, step, tag } from '../support/runbook.ts'
import { type Sandbox, sandbox } from '../support/sandbox.ts'
import { inTerminal } from '../support/terminal.ts'

const look = (code = 'true', options = '') => step('look', sh(code, `verify ${options}`))
const ACT = step('act', log('acted'))
const FINE = book('', look(), ACT)

function folderOf(files: Record<string, string | Uint8Array>) {
  const box = sandbox()
  for (const [name, text] of Object.entries(files)) box.write(`books/${name}`, text)
  return box
}

async function check(box: Sandbox, flags: string[] = [], env?: NodeJS.ProcessEnv) {
  const result = await box.json(['check', 'books', ...flags], env)
  const all: Row[] = result.summary.runbooks ?? []
  const rows = Object.fromEntries(all.map((row) => [row.file.replace('books/', ''), row]))
  const statuses = Object.fromEntries(Object.entries(rows).map(([file, { status }]) => [file, status]))
  return { ...result, rows, statuses, said: (file: string) => rows[file]!.problems.join('\n') }
}

test('each runbook gets a row, whatever is wrong with the others, and nothing acts or is kept', async () => {
  const box = folderOf({
    'fine.mdx': FINE,
    'windows.mdx': Buffer.from(`\uFEFF${FINE.replaceAll('\n', '\r\n')}`, 'utf16le'),
    'plain.md': `# Plain\n\n${sh('true', 'verify')}\n\n${log('acted')}`,
    'failing.mdx': book('', look('echo "<no> leader"; false'), ACT),
    'gone.mdx': book('', look(), step('act', log('acted'), tag('Rollback', {}, sh('no-such-program undo')))),
    'old.mdx': book("requires: { bash: '<2' }", ACT),
    'broken.mdx': '<Step title="Open">',
    'latin1.mdx': Buffer.from(`${FINE}café`, 'latin1'),
    'lacking.mdx': book('inputs:\n  SITE:', look('touch tried'), ACT),
    'later.mdx': book(
      'inputs:\n  SITE: { ask: later }',
      step('first', sh('true', 'verify')),
      look('echo "$SITE"'),
      ACT,
    ),
    'no-check.mdx': book('', ACT),
    'evidence.mdx': book('', step('look', sh('true', 'evidence')), ACT),
    'skipped.mdx': book(
      "inputs:\n  GO: { default: 'false' }",
      step({ id: 'look', when: 'GO' }, sh('true', 'verify')),
      ACT,
    ),
    'whole.mdx': book('', look(), ACT, '<Include src="part.mdx" id="part" />'),
    'part.mdx': book('', look('touch tried; false')),
    'index.md': '# Only prose',
  })
  fs.symlinkSync('moved.mdx', box.path('books/link.mdx'))
  const { exit, rows, said, summary } = await check(box, ['--junit', 'out/check.xml'])
  const named = (status: string) => Object.keys(rows).filter((file) => rows[file]!.status === status)
  expect(['passed', 'failed', 'unproven', 'included'].map(named)).toEqual([
    ['fine.mdx', 'plain.md', 'whole.mdx', 'windows.mdx'],
    ['broken.mdx', 'failing.mdx', 'gone.mdx', 'latin1.mdx', 'old.mdx', 'link.mdx'],
    ['evidence.mdx', 'lacking.mdx', 'later.mdx', 'no-check.mdx', 'skipped.mdx'],
    ['part.mdx'],
  ])
  expect([exit, summary.prose, box.read('log'), box.read('tried')]).toEqual([
    1,
    ['books/index.md'],
    undefined,
    undefined,
  ])
  expect(said('failing.mdx')).toContain('<no> leader')
  expect(said('gone.mdx')).toMatch(/^books\/gone.mdx:\d+: no-such-program is not on PATH.$/)
  expect(said('later.mdx')).toContain('SITE')
  expect(box.read('out/check.xml')).toMatch(/tests="16" failures="6".* skipped="6"[^]*&#60;no&#62; leader/)
  expect(fs.readdirSync(`${box.home}/runs`)).toEqual([])
})

test.each([
  [0, { 'a.mdx': FINE, 'index.md': 'Prose.' }],
  [3, { 'a.mdx': FINE, 'b.mdx': book('', ACT) }],
  [2, { 'b.mdx': book('', ACT) }],
  [2, { 'index.md': 'Prose.' }],
  [2, { 'notes.txt': '' }],
])('only a folder whose runbooks all passed exits 0 (%i)', async (exit, files) => {
  expect((await check(folderOf(files))).exit).toBe(exit)
})

test('a runbook takes the preset and its own inputs, and one without the preset is not tried on its defaults', async () => {
  const site = 'inputs:\n  SITE: { default: test }'
  const box = folderOf({
    'a.mdx': book(`${site}\n  N:\npresets:\n  prod: { SITE: east }`, look('test "$SITE$N" = east1')),
    'b.mdx': book(site, look('touch tried')),
    'c.mdx': book('presets:\n  prod: {}', look()),
  })
  const { statuses, said } = await check(box, ['--preset', 'prod', '--input', 'N=1'])
  expect(statuses).toEqual({ 'a.mdx': 'passed', 'b.mdx': 'unproven', 'c.mdx': 'passed' })
  expect([said('b.mdx'), box.read('tried')]).toEqual([expect.stringContaining('no preset "prod"'), undefined])
  expect(await check(box, ['--input', 'SIT=east'])).toMatchObject({ exit: 2, stdout: '' })
})

test('in a terminal too, nothing asks, and a prompt ends at the time limit', async () => {
  const box = folderOf({
    'cell.mdx': book('', look('read -rp "Word? " word')),
    'input.mdx': book('inputs:\n  SITE:', look()),
    'from.mdx': book('inputs:\n  SITE: { from: "head -1 /dev/tty" }', look()),
    'slow.mdx': book('inputs:\n  SITE: { from: "sleep 600 & echo east" }', look()),
  })
  expect(await inTerminal(box, ['check', 'books', '--timeout', '500ms', '--junit', 'out.xml']).exit).toBe(1)
  expect(box.read('out.xml')).toMatch(
    /timed out after 500ms[^]*failed with exit code 1[^]*SITE is missing[^]*did not end in time/,
  )
  await vi.waitFor(() => expect(box.processes()).toEqual([]))
})

test('an interruption stops the checks, and still gives every row', async () => {
  const box = folderOf({
    'cell.mdx': book('', look("trap 'exit 0' INT; touch cell; sleep 600")),
    'from.mdx': book('inputs:\n  SITE: { from: "touch from; sleep 600" }', look()),
  })
  const { child, done } = box.start(['check', 'books', '--json'])
  await expect.poll(() => [box.read('cell'), box.read('from')]).toEqual(['', ''])
  child.kill('SIGINT')
  const { exit, stdout } = await done
  const row = { status: 'unproven', problems: ['The check was interrupted.'] }
  expect([exit, JSON.parse(stdout).runbooks]).toMatchObject([130, [row, row]])
  await vi.waitFor(() => expect(box.processes()).toEqual([]))
  expect(fs.readdirSync(`${box.home}/runs`)).toEqual([])
})

test('no secret is in the rows, the JSON or the JUnit file', async () => {
  const box = folderOf({
    'given.mdx': book(
      'inputs:\n  KEY: { secret: true }',
      step('look', sh('echo "saw $KEY"', 'verify'), fence('expect', 'other')),
      step('act', sh('"./$KEY/run.sh"; "$KEY"')),
    ),
    'fetched.mdx': book(
      'inputs:\n  PIN: { secret: true, from: "echo hunter$((2))-pin" }',
      look('echo "saw $PIN"; false'),
    ),
    'set.mdx': book('', look('API_TOKEN=hunter$((2))-token; echo "saw $API_TOKEN"; false')),
  })
  const { stdout, stderr, statuses, said } = await check(box, ['--junit', 'out.xml'], { KEY: 'hunter2//key' })
  expect(Object.values(statuses)).toEqual(['failed', 'failed', 'failed'])
  expect(said('given.mdx')).toMatch(/run.sh is not there[^]*saw /)
  expect(stdout + stderr + box.read('out.xml')).not.toContain('hunter2')
})

test('the last pass is that of a whole, real run, and says when an include has changed since', async () => {
  const box = folderOf({
    'a.mdx': book('', '<Include src="_part.mdx" id="part" />'),
    '_part.mdx': FINE,
    'b.mdx': FINE,
    'b.rehearsal.yaml': 'programs: { git: [{ stdout: x }] }',
    'c.md': `# One\n\n${sh('true', 'verify')}\n\n# Two\n\n${sh('false')}`,
  })
  const runs = await Promise.all(
    [['a.mdx'], ['b.mdx', '--rehearse', '--unconfined'], ['c.md', '--only', 'one']].map(([file, ...flags]) =>
      box.json(['run', `books/${file}`, '--yes', ...flags]),
    ),
  )
  expect(runs.map(({ exit }) => exit)).toEqual([0, 0, 0])
  const passes = Object.values((await check(box)).rows).map(({ lastPass }) => lastPass)
  expect(passes).toMatchObject([{ run: runs[0]!.id, changed: false }, null, null])
  box.write('books/_part.mdx', `${FINE}\nMore.`)
  expect((await box.run(['check', 'books'])).stdout).toMatch(/a\.mdx +last passed .*, and has changed since/)
})

test('rehearse names the runbooks that have no rehearsal, but no prose and no part of one that has', async () => {
  const box = folderOf({ 'a.mdx': book('', '<Include src="part.mdx" id="part" />'), 'part.mdx': FINE })
  for (const [name, text] of Object.entries({ 'b.mdx': FINE, 'c.mdx': '<Step>', 'd.md': 'Prose.' }))
    box.write(`books/${name}`, text)
  expect(await box.run(['rehearse', 'books'])).toMatchObject({ exit: 2, stderr: expect.stringContaining('a.mdx') })
  box.write('books/a.rehearsal.yaml', 'programs: { git: [{ stdout: x }] }')
  const { exit, stdout } = await box.run(['rehearse', 'books', '--unconfined'])
  expect([exit, stdout.split('no rehearsal')[1]?.match(/\w+\.mdx?/g)]).toEqual([0, ['b.mdx', 'c.mdx']])
})

test('one runbook’s check writes JUnit too', async () => {
  const box = folderOf({ 'a.mdx': book('', look('false')) })
  expect((await box.run(['check', 'books/a.mdx', '--junit', 'out.xml'])).exit).toBe(1)
  expect(box.read('out.xml')).toContain('tests="1" failures="1"')
})
