// The team's repository when it is out of reach, refuses, loses an answer, or holds what Stepgate did not write.
import fs from 'node:fs'
import { expect, test } from 'vitest'
import { checkedJournal } from '../../server/team/runs.ts'
import { book, log, sh, step } from '../support/runbook.ts'
import { PROJECT } from '../support/sandbox.ts'
import { HALVES, team, WAIT } from './team.ts'

const LOSES_THE_ANSWER = '[[ $2 == push ]] || exec $GIT "$@"; $GIT "$@" >/dev/null; exit 128'

test('no action starts while the lock is out of reach or after it was taken away, without a reason', async () => {
  const { box, day, night, halfDone, without } = team()
  const id = await halfDone(
    book(
      'lock: db',
      WAIT,
      step('act', log('one')),
      step('more', sh('true', 'verify'), '<Confirm>More.</Confirm>', log('two')),
    ),
  )
  await without(async () => {
    expect((await day.run('resume', id, '--yes', '--confirm', 'wait', '--no-wait')).stdout).toContain(
      'cannot be confirmed',
    )
    expect(box.read('log')).toBeUndefined()
    await day.run('resume', id, '--yes', '--without-lock', 'git is down')
  })
  await night.does('unlock', 'db', '--reason', 'the laptop is lost')
  expect([(await day.finish(id)).stdout, box.read('log')]).toEqual([
    expect.stringMatching(/night on .* took it away/),
    'one\n',
  ])
})

test('of four runs that ask for a lock at once, one gets it', async () => {
  const { box, person } = team()
  box.write('book.mdx', HALVES)
  await Promise.all([...'abcd'].map((name) => person(name).run('run', 'book.mdx', '--yes', '--no-wait')))
  expect(box.read('log')).toBe('first\n')
})

test('a hand-off that never began to push can be repeated, or taken back with no repository', async () => {
  const { day, night, halfDone, without } = team()
  const id = await halfDone()
  await without(async () => {
    expect(await day.isRefused('handoff', id)).toContain('frozen here, but the push has failed')
    await day.does('take', id)
    await day.isRefused('handoff', id)
  })
  await day.does('handoff', id)
  await night.does('take', id)
  expect((await night.finish(id)).exit).toBe(0)
})

test('a push whose answer was lost is not taken back blind, and a claim whose answer was lost is made good', async () => {
  const { box, day, night, person, halfDone, without, withGit } = team()
  const id = await halfDone()
  await person('day', withGit(LOSES_THE_ANSWER)).isRefused('handoff', id)
  expect(await without(() => day.isRefused('take', id))).toContain('--without-team')
  expect(await person('night', withGit(LOSES_THE_ANSWER)).isRefused('take', id)).toContain('same command again')
  await day.does('handoff', id)
  await day.isRefused('take', id)
  await night.does('take', id)
  expect([(await night.finish(id)).exit, box.read('log')]).toEqual([0, 'first\nsecond kept\n'])
})

test('a run whose repository is gone for good is taken back with a reason', async () => {
  const { day, halfDone, without } = team()
  const id = await halfDone(book('', WAIT))
  await day.does('handoff', id)
  await without(() => day.does('take', id, '--without-team', 'the server burnt'))
  expect([(await day.finish(id)).exit, await day.does('report', id, '--team')]).toEqual([
    0,
    expect.stringContaining('the server burnt'),
  ])
})

test('a record that cannot be pushed at the end is kept, told of, and pushed later with its notes', async () => {
  const { box, day, night, without } = team()
  box.write('book.mdx', book('', step('loud', sh('seq 400000'))))
  const { id, exit, stderr } = await without(() => day.json('run', 'book.mdx', '--yes'))
  expect([exit, stderr]).toEqual([0, expect.stringContaining('is not with the team yet')])
  expect(await day.does('prune', '--older-than', '0d')).toContain('Removed 0')
  await day.does('run', 'book.mdx', '--yes')
  await day.does('note', id, 'All went well')
  expect(JSON.parse(await night.does('runs', '--team', '--json', 'well'))).toMatchObject([
    { run: id, status: 'passed' },
  ])
  expect(await night.does('report', id, '--team')).toContain('399999\n400000')
  expect(await day.does('prune', '--older-than', '0d')).toContain('Removed 2')
})

test.each([
  ['an event of the wrong shape', (text: string) => text.replace('"tries":1', '"tries":"one"'), 'tries'],
  ['a rehearsal', (text: string) => text.replace('"plan":', '"rehearsal":{"folder":"/"},"plan":'), 'rehearsal'],
  ['the journal of another run', (text: string) => text.replace(/"run":"\d/, '"run":"9'), 'under the name'],
  ['a later version', (text: string) => text.replace(/"version":\d/, '"version":99'), 'newer Stepgate'],
  ['a journal that is too large', () => '\n'.repeat(65 * 1024 * 1024), 'larger than'],
])('%s in the repository is refused', async (_, spoil, words) => {
  const { day, night, halfDone, git } = team()
  const id = await halfDone()
  await day.does('handoff', id)
  const ref = `refs/stepgate/runs/${id}`
  const blob = git(['hash-object', '-w', '--stdin'], spoil(git(['show', `${ref}:journal.jsonl`]))).trim()
  const tree = git(['mktree'], `100644 blob ${blob}\tjournal.jsonl\n`).trim()
  git([
    'update-ref',
    ref,
    git(['-c', 'user.name=a', '-c', 'user.email=a@example.test', 'commit-tree', '-m', 'x', tree]).trim(),
  ])
  expect(await night.isRefused('take', id)).toContain(words)
  expect(await night.run('runs', '--team')).toMatchObject({ exit: 0, stderr: expect.stringContaining(words) })
  expect(fs.existsSync(`${night.env.STEPGATE_HOME}/runs/${id}`)).toBe(false)
})

test.each(fs.globSync('test/fixtures/journals/**/journal.jsonl', { cwd: PROJECT }))('%s fits the schema', (file) => {
  const bytes = fs.readFileSync(`${PROJECT}/${file}`)
  const { run } = JSON.parse(bytes.toString().split('\n')[0]!)
  expect(checkedJournal(run, bytes).events.length).toBeGreaterThan(1)
})

test.each(['giver', 'taker'])(
  'after a run was taken back blind, only the %s goes on if they come first',
  async (first) => {
    const { box, day, night, halfDone, without } = team()
    const id = await halfDone(book('', WAIT, step('act', log('acted'))))
    await day.does('handoff', id)
    await without(() => day.does('take', id, '--without-team', 'git is down'))
    if (first === 'giver') await day.run('resume', id)
    await night.run('take', id)
    const exits = [(await day.finish(id)).exit, (await night.finish(id)).exit]
    expect([exits, box.read('log')]).toEqual([first === 'giver' ? [0, 2] : [2, 0], 'acted\n'])
  },
)
