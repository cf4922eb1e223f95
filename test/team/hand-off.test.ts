import fs from 'node:fs'
import { expect, test } from 'vitest'
import { approve, makeKey, signText } from '../support/approvers.ts'
import { book, log, sh, step, tag } from '../support/runbook.ts'
import { hasTool } from '../support/tools.ts'
import { HALVES, SECRET, team, WAIT } from './team.ts'

test('a run goes on with its values and its lock, only for whoever took it, and the report tells who did what', async () => {
  const { box, day, night, person, halfDone, everything } = team()
  const id = await halfDone()
  await day.does('handoff', 'last', '--to', 'night', '--note', `Mind ${SECRET}`)
  for (const args of [
    ['resume', id, '--yes', '--confirm-all'],
    ['abort', id],
    ['note', id, 'late'],
  ])
    expect(await day.isRefused(...args)).toContain('frozen')
  for (const other of [day, person('third')]) {
    const waiting = await other.json('run', 'book.mdx', '--yes', '--no-wait')
    expect([waiting.exit, waiting.messages]).toEqual([3, expect.stringContaining(`held by run ${id}`)])
    await other.does('abort', waiting.id)
  }
  expect(await night.does('take', 'last')).toMatch(
    /Handed off to night by day[^]*stands at[^]*Note by day: Mind \[secret\][^]*text is the same/,
  )
  expect(await day.isRefused('take', id)).toContain('night on')
  expect((await person('night', { TOKEN: undefined }).finish(id)).stdout).toContain('Waiting for a value for TOKEN')
  expect([(await night.finish(id)).exit, box.read('log')]).toEqual([0, 'first\nsecond kept\n'])
  expect(await person('auditor').does('report', id.slice(-6), '--team')).toMatch(
    /day: first +\|\n.*night: wait, second/,
  )
  expect(everything()).not.toContain(SECRET)
  await day.does('run', 'book.mdx', '--yes', '--confirm-all', '--no-wait')
})

test('a run goes back and forth, and of four who take it at once, one gets it', async () => {
  const { box, day, night, person, halfDone } = team()
  const id = await halfDone()
  for (const [giver, taker] of [
    [day, day],
    [day, night],
    [night, day],
  ] as const) {
    await giver.does('handoff', id)
    await taker.does('take', id)
  }
  await day.does('handoff', id)
  const all = [day, night, person('three'), person('four')]
  expect((await Promise.all(all.map((each) => each.run('take', id)))).map(({ exit }) => exit).toSorted()).toEqual([
    0, 2, 2, 2,
  ])
  expect((await Promise.all(all.map((each) => each.finish(id)))).map(({ exit }) => exit).toSorted()).toEqual([
    0, 2, 2, 2,
  ])
  expect(box.read('log')).toBe('first\nsecond kept\n')
})

test('the taker has other folders and another home, and the rollback, the files and the checks follow', async () => {
  const { box, person } = team()
  const text = book(
    'cwd: .',
    step(
      'first',
      sh('cd link; SAVED=$STEPGATE_RUN_DIR/saved; echo "$CONTENT" > "$SAVED"'),
      tag('Rollback', {}, sh('cat "$SAVED" >> undone')),
    ),
    step(
      'second',
      sh('echo "$KUBECONFIG" >> checked', 'verify'),
      tag('Confirm', {}, 'Go on.'),
      sh('"$STEPGATE_RUNBOOK_DIR/tool"; false'),
    ),
  )
  const [day, night] = ['day', 'night'].map((name) => {
    box.write(`${name}/ops/book.mdx`, text)
    box.write(`${name}/ops/sub/keep`, '')
    fs.symlinkSync('sub', box.path(`${name}/ops/link`))
    fs.writeFileSync(box.path(`${name}/ops/tool`), `#!/bin/sh\necho ${name} >> used`, { mode: 0o700 })
    return person(name, { HOME: box.path(name), KUBECONFIG: box.path(`${name}/kube`), CONTENT: 'only-in-a-file' })
  })
  const { id } = await day!.json('run', 'day/ops/book.mdx', '--yes')
  expect(await day!.does('handoff', id)).toMatch(/1 file in .*\n {2}saved\n/)
  expect(await night!.isRefused('take', id)).toContain('--files DIR')
  expect(await night!.isRefused('take', id, '--files', 'night')).toContain('has 4 files')
  await night!.does('take', id, '--files', `${day!.env.STEPGATE_HOME}/runs/${id}/files`)
  for (const folder of [box.path('day'), day!.env.STEPGATE_HOME]) fs.rmSync(folder, { recursive: true })
  expect((await night!.finish(id)).exit).toBe(1)
  await night!.does('abort', id, '--rollback', '--yes')
  expect(['checked', 'used', 'undone'].map((name) => box.read(`night/ops/sub/${name}`))).toEqual([
    `${box.path('night/kube')}\n`,
    'night\n',
    'only-in-a-file\n',
  ])
})

test('a taker whose shell or context leads elsewhere is stopped, and one with another text is told', async () => {
  const { box, person, halfDone } = team()
  const [day, night] = ['day', 'night'].map((name) => {
    box.write(`${name}/.kube/config`, `current-context: ${name}\n`)
    return person(name, { HOME: box.path(name), KUBECONFIG: undefined, PGHOST: 'one' })
  })
  const text = book('', WAIT, step('act', sh('echo acted >> log; false && kubectl delete x; true')))
  const id = await halfDone(text, day)
  await day!.does('handoff', id)
  box.write('book.mdx', text.replace('acted', 'other'))
  const elsewhere = person('night', { ...night!.env, PGHOST: 'two' })
  expect(await elsewhere.does('take', id)).toMatch(/text differs[^]*Your shell differs: PGHOST[^]*context in/)
  expect((await elsewhere.finish(id)).stderr).toContain('PGHOST')
  expect([(await night!.finish(id)).stdout, box.read('log')]).toEqual([
    expect.stringContaining('context in'),
    undefined,
  ])
})

test('a loop, a dropped item, a reload and a debt come along', async () => {
  const { box, day, night, halfDone } = team()
  const pass = [
    step({ id: 'drain', owes: 'enable' }, log('drain "$N"')),
    step('check', sh('test "$N" != a', 'verify')),
    WAIT,
    step('enable', log('enable "$N"')),
  ]
  const text = book(
    'inputs:\n  L: { type: list, default: [a, b] }',
    tag('Each', { item: 'N', of: 'L', tolerate: '1' }, ...pass),
  )
  const id = await halfDone(text)
  box.write('book.mdx', text.replace('echo enable', 'echo pool'))
  await day.run('resume', id, '--reload', '--accept-rollback', 'the same')
  await day.does('handoff', id)
  expect(await night.does('take', id)).toMatch(/drain\[a\][^]*Dropped a/)
  expect((await night.finish(id)).exit).toBe(3)
  await night.does('resume', id, '--yes', '--rerun')
  expect(box.read('log')).toBe('drain a\ndrain b\npool b\npool a\n')
})

test('a value that became a secret only later, and the files of the run, stay out of git', async () => {
  const { box, day, night, halfDone, everything } = team()
  box.write('vault', 'late-Alder-7715')
  const id = await halfDone(
    book(
      '',
      step('get', sh('cat vault', 'verify capture=FOUND'), sh('CODED=$(printf %s "$FOUND" | base64)')),
      step('use', sh('API_TOKEN=$FOUND; rev vault > "$STEPGATE_RUN_DIR/key"')),
      WAIT,
    ),
  )
  await day.does('handoff', id)
  await night.does('take', id, '--without-files')
  await night.does('abort', id)
  expect(everything()).not.toMatch(/late-Alder-7715|5177-redlA|bGF0ZS1BbGRlci03NzE1/)
  expect(await night.does('report', id)).toContain('without its files')
})

test('a lock that was on one machine goes to the team with its run', async () => {
  const { day, night, person, halfDone } = team()
  const id = await halfDone(HALVES, person('day', { STEPGATE_TEAM: undefined }))
  await day.does('handoff', id)
  expect((await night.run('run', 'book.mdx', '--yes', '--no-wait')).stdout).toContain(`held by run ${id}`)
  await night.does('take', id)
  expect((await night.finish(id)).exit).toBe(0)
  expect(await day.isRefused('unlock', 'db')).toContain('nothing to unlock')
})

test('nothing is frozen where a hand-off is refused, and a rehearsal pushes nothing', async () => {
  const { box, day, person, halfDone, git } = team()
  const alone = person('day', { STEPGATE_TEAM: undefined })
  const id = await halfDone(book('', WAIT), alone)
  expect(await alone.isRefused('handoff', id)).toContain('Set STEPGATE_TEAM')
  const leaky = await person('day', { STEPGATE_TEAM: 'https://me:hunter22@127.0.0.1:1/x' }).isRefused('handoff', id)
  expect(leaky).not.toContain('hunter22')
  expect((await alone.finish(id)).exit).toBe(0)
  box.write('book.rehearsal.yaml', 'programs: {}\n')
  const rehearsal = await halfDone(book('lock: db', WAIT), day, '--rehearse', '--unconfined')
  expect(await day.isRefused('handoff', rehearsal)).toContain('Only a real run')
  expect([
    (await day.run('resume', rehearsal, '--yes', '--confirm-all', '--unconfined')).exit,
    git(['for-each-ref']),
  ]).toEqual([0, ''])
})

test.skipIf(!hasTool('openssh'))('nobody who has driven a run can approve it, and a note is no driving', async () => {
  const { box, day, night, person, halfDone } = team()
  box.write('approvers', ['day', 'night', 'lead'].map((name) => makeKey(box, name)).join(''))
  const id = await halfDone(book('', step('wipe', approve(), log('wiped'))))
  await day.does('handoff', id)
  await night.does('take', id)
  await person('night', { STEPGATE_OPERATOR: undefined, SUDO_USER: 'lead' }).does('note', id, 'Looks fine')
  const signedBy = async (key: string) => {
    box.write('sig', signText(box, key, await night.does('request', id)))
    return night.run('resume', id, '--yes', '--approval', 'sig')
  }
  expect((await signedBy('day')).stderr).toContain('started this run')
  expect((await signedBy('night')).stderr).toContain('has driven this run')
  const { exit } = await signedBy('lead')
  expect([exit, JSON.parse(await night.does('runs', '--json'))[0].notes[0].by]).toEqual([
    0,
    expect.objectContaining({ user: 'lead', account: expect.any(String) }),
  ])
})

test('a note or a reason that could not be checked for secrets stays out of git', async () => {
  const { box, day, night, person, halfDone, everything } = team()
  const bare = person('day', { TOKEN: undefined })
  const id = await halfDone()
  await day.does('note', id, 'Checked at the time')
  await bare.does('note', id, `Use ${SECRET}`)
  expect(await bare.isRefused('handoff', id, '--note', SECRET)).toContain('without TOKEN')
  await bare.does('handoff', id)
  expect(await night.does('take', id)).toMatch(/Checked at the time[^]*left out, since/)
  await person('night', { TOKEN: undefined }).does('abort', id, '--reason', `${SECRET} was refused`)

  box.write('vault', 'late-Alder-7715')
  const late = await halfDone(
    book('', WAIT, step('get', sh('API_TOKEN=$(cat vault)')), step('end', tag('Confirm', {}, 'End.'))),
  )
  await day.does('note', late, 'It is late-Alder-7715')
  await day.run('resume', late, '--yes', '--confirm', 'wait')
  await day.does('handoff', late)
  expect(everything()).not.toMatch(new RegExp(`${SECRET}|late-Alder-7715`))
})
