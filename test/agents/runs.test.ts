import fs from 'node:fs'
import { expect, test } from 'vitest'
import { connectAgent } from '../support/agent.ts'
import { book, fence, log, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'

const MAY_ACT = { args: ['--allow-actions'] }
const UNTIL_GO = 'until [ -e go ]; do sleep 0.05; done'

async function agentAt(text: string, setting?: Parameters<typeof connectAgent>[1]) {
  const box = sandbox()
  box.write('a.mdx', text)
  const agent = await connectAgent(box, setting)
  return { box, ...agent, start: (more = {}) => agent.call('start_run', { file: 'a.mdx', ...more }) }
}

test('by default a run waits before its first action, until a person takes it over', async () => {
  const { box, client, call, errors } = await agentAt(
    book(
      '',
      step('look', sh('echo disk is full', 'evidence')),
      step('act', sh('echo checked >> checks', 'verify'), log('acted')),
      step('wait', tag('Confirm', {}, 'Go on.')),
    ),
  )
  const progress: unknown[] = []
  const { structuredContent } = await client.callTool(
    { name: 'start_run', arguments: { file: 'a.mdx' } },
    { onprogress: ({ message }) => progress.push(message) },
  )
  expect(structuredContent).toMatchObject({
    status: 'waiting',
    by: { via: 'agent', client: 'pager-bot' },
    next: { who: 'person', step: 'act', text: expect.stringContaining('waits before an action') },
    outputs: [{ step: 'look', purpose: 'evidence', output: expect.stringContaining('disk is full') }, { step: 'act' }],
  })
  expect([...new Set(progress)]).toEqual(['Step look', 'Step act'])
  const { run } = structuredContent as { run: string }
  expect(await call('continue_run', { run })).toMatchObject({ status: 'waiting', isError: false })
  expect(await call('recheck_run', { run })).toMatchObject({ isError: true })
  await call('add_note', { run, text: 'The disk is full.' })
  expect([box.read('checks'), box.read('log')]).toEqual(['checked\n', undefined])

  expect(await box.json(['resume', run, '--yes'])).toMatchObject({ exit: 3 })
  expect([box.read('checks'), box.read('log')]).toEqual(['checked\nchecked\n', 'acted\n'])
  expect((await call('continue_run', { run })).refused).toContain('A person has taken this run over')
  const { stdout } = await box.run(['report', run])
  for (const words of ['by an agent (pager-bot)', 'Took the run over', 'The disk is full'])
    expect(stdout).toContain(words)
  expect(errors).toEqual([])
})

test.each([
  ['a confirmation', step('gate', tag('Confirm', {}, 'Go on.'), log('past'))],
  ['typed text', step({ id: 'gate', confirm: 'sure' }, log('past'))],
  ['a late input', step('gate', log('"$LATE"'))],
  [
    'a choice of case',
    tag(
      'Choose',
      { id: 'gate', title: 'Which?' },
      ...['x', 'y'].map((id) => tag('Case', { id, title: id }, step(`do-${id}`, log('past')))),
    ),
  ],
])('an agent that may act stops at %s, and cannot start afresh', async (_, gate) => {
  const { box, call, start } = await agentAt(
    book('inputs:\n  LATE: { ask: later }', step('first', log('first')), gate),
    MAY_ACT,
  )
  const { run, next, by } = await start()
  expect([next, by]).toMatchObject([{ who: 'person', step: 'gate' }, { mayAct: true }])
  await call('continue_run', { run, confirmAll: true, answers: { all: true, given: [] }, inputs: { LATE: 'x' } })
  await call('recheck_run', { run })
  expect(await start()).toMatchObject({ isError: true, text: expect.stringContaining(`Run ${run} of this runbook`) })
  expect(box.read('log')).toBe('first\n')
})

test('a recheck tries a check before or after an action, and never accepts or repeats a failed action', async () => {
  const { box, call, start } = await agentAt(
    book(
      '',
      step('a', sh('test -e before', 'verify'), log('a'), sh('test -e after', 'verify')),
      step('b', sh('echo b >> log; false'), sh('true', 'verify')),
    ),
    MAY_ACT,
  )
  const { run, next } = await start()
  expect(next).toMatchObject({ who: 'agent', tool: 'recheck_run' })
  box.write('before', '')
  expect((await call('recheck_run', { run })).statuses).toEqual({ a: 'failed', b: 'locked' })
  box.write('after', '')
  expect((await call('recheck_run', { run })).next).toMatchObject({ who: 'person', step: 'b' })
  expect(await call('recheck_run', { run })).toMatchObject({ isError: true, statuses: { a: 'passed', b: 'failed' } })
  expect(box.read('log')).toBe('a\nb\n')
})

test('the recheck of a guard does not go on into its action', async () => {
  const guard = tag('Guard', { id: 'calm', title: 'Calm' }, sh('test -e calm', 'verify'))
  const { box, call, start } = await agentAt(book('', guard, step('act', log('acted'))))
  const { run, status } = await start()
  box.write('calm', '')
  expect([status, await call('recheck_run', { run })]).toMatchObject([
    'failed',
    { status: 'waiting', isError: false, next: { who: 'person' } },
  ])
  expect(box.read('log')).toBe(undefined)
})

test('leave goes with the server that asks, and not with the run', async () => {
  const { box, start } = await agentAt(book('', step('a', sh('test -e go', 'verify')), step('b', log('b'))), MAY_ACT)
  const { run } = await start()
  box.write('go', '')
  const other = await connectAgent(box)
  expect((await other.call('recheck_run', { run })).statuses).toEqual({ a: 'passed', b: 'waiting' })
  expect(box.read('log')).toBe(undefined)
})

test('a run that a person started can be read and noted, and not moved', async () => {
  const { box, call } = await agentAt(book('', step('a', sh('test -e go', 'verify')), step('b', log('b'))), MAY_ACT)
  const { id: run } = await box.json(['run', 'a.mdx', '--yes'])
  box.write('go', '')
  for (const tool of ['continue_run', 'recheck_run'])
    expect((await call(tool, { run })).refused).toContain('A person has started this run')
  await call('add_note', { run, text: 'It is mended.' })
  expect(await call('get_run', { run })).toMatchObject({ status: 'failed', notes: [{ by: { client: 'pager-bot' } }] })
  expect(box.read('log')).toBe(undefined)
})

test('a long cell outlives the call, its cancellation and the server', async () => {
  const { box, client, call, start } = await agentAt(book('', step('a', sh(UNTIL_GO), log('done'))), MAY_ACT)
  const { run, status, next } = await start({ wait: 0 })
  expect([status, next.tool]).toEqual(['running', 'continue_run'])
  const cancel = new AbortController()
  await expect(
    call('continue_run', { run }, { signal: cancel.signal, onprogress: () => cancel.abort() }),
  ).rejects.toThrow()
  await client.close()
  const other = await connectAgent(box)
  expect((await other.call('get_run', { run })).status).toBe('running')
  const following = other.call('continue_run', { run })
  box.write('go', '')
  expect(await following).toMatchObject({ status: 'passed', next: { who: 'nobody' } })
  expect(box.read('log')).toBe('done\n')
})

test('a prompt ends the call, and is left for a person', async () => {
  const { start } = await agentAt(book('', step('a', sh('read -r -p "Really? " answer </dev/tty', 'verify'))))
  expect(await start()).toMatchObject({
    status: 'running',
    next: { who: 'person', text: expect.stringContaining('Really?') },
  })
})

test('an agent does not queue for a lock', async () => {
  const { box, call, start } = await agentAt(book('lock: db', step('a', sh('true', 'verify')), step('b', log('b'))))
  const [first, second] = [await start(), await start()]
  expect(second).toMatchObject({ statuses: { a: 'waiting' }, next: { text: expect.stringContaining(first.run) } })
  await box.run(['abort', first.run])
  expect((await call('continue_run', { run: second.run })).statuses).toEqual({ a: 'passed', b: 'waiting' })
})

test('a doubtful block of plain Markdown is left for a person', async () => {
  const box = sandbox()
  box.write('a.md', `# Page\n\n${log('plain')}\n\n\`\`\`console\nroot@db-1:~# echo doubtful >> log\n\`\`\`\n`)
  expect((await (await connectAgent(box)).call('start_run', { file: 'a.md' })).status).toBe('waiting')
  expect(box.read('log')).toBe(undefined)
  const { call } = await connectAgent(box, MAY_ACT)
  const { run, next } = await call('start_run', { file: 'a.md' })
  expect(next.text).toContain('choose whether to run it')
  await call('continue_run', { run })
  expect(box.read('log')).toBe('plain\n')
})

test('a check runs no doubtful block for an agent', async () => {
  const box = sandbox()
  box.write('a.md', `# Page\n\n${fence('console verify', 'root@db-1:~# echo doubtful >> log')}\n`)
  const { call } = await connectAgent(box)
  expect((await call('check_runbook', { file: 'a.md' })).status).toBe('failed')
  expect(box.read('log')).toBe(undefined)
})

test('a loop drops what it tolerates, and the step that is then owed is left for a person', async () => {
  const loop = tag(
    'Each',
    { item: 'HOST', of: 'HOSTS', tolerate: '1' },
    step({ id: 'drain', owes: 'restore' }, log('drain "$HOST"'), sh('test "$HOST" != b', 'verify')),
    step('restore', log('restore "$HOST"')),
  )
  const { box, call, start } = await agentAt(book('inputs:\n  HOSTS: { type: list }', loop), MAY_ACT)
  const { run, dropped, next } = await start({ inputs: { HOSTS: ['a', 'b'] } })
  expect([dropped, next]).toMatchObject([[{ item: 'b' }], { who: 'person', text: expect.stringContaining('is owed') }])
  for (const tool of ['continue_run', 'recheck_run']) await call(tool, { run })
  expect(box.read('log')).toBe('drain a\nrestore a\ndrain b\n')
})

test('secrets come from the server’s environment and commands, are masked, and reach a new runner', async () => {
  const env = { TOKEN: 'made-up-Larch-6604' }
  const { box, call, start, errors } = await agentAt(
    book(
      'inputs:\n  TOKEN: { secret: true }\n  VAULT: { secret: true, from: "cat; cat vault" }',
      step('a', sh('echo "$TOKEN $VAULT"; test "${#TOKEN} ${#VAULT}" = "18 18"; test -e go', 'verify')),
    ),
    { env },
  )
  box.write('vault', 'made-up-Birch-7715')
  const [checked, started] = [await call('check_runbook', { file: 'a.mdx' }), await start()]
  for (const { text, outputs } of [checked, started]) {
    expect(outputs[0].output).toContain('[secret] [secret]')
    expect(text).not.toContain('made-up')
  }
  expect(errors).toEqual([])
  box.powerCut()
  box.write('go', '')
  const other = await connectAgent(box, { env })
  expect((await other.call('recheck_run', { run: started.run })).status).toBe('passed')
})

test('the answer about a large fleet is bounded, and keeps the failure', async () => {
  const check = sh('seq 3000; test "$HOST" != h30', 'verify')
  const { start } = await agentAt(
    book(
      'inputs:\n  HOSTS: { type: list }',
      tag('Each', { item: 'HOST', of: 'HOSTS', parallel: '10' }, step('look', check)),
    ),
  )
  const answer = await start({ inputs: { HOSTS: Array.from({ length: 1000 }, (_, index) => `h${index}`) } })
  expect(answer.text.length).toBeLessThan(51_000)
  expect(answer).toMatchObject({ statuses: { 'look[h30]': 'failed' }, counts: { passed: 39, failed: 1, locked: 960 } })
  expect(answer.leftOut.steps + answer.steps.length).toBe(1000)
  expect(answer.outputs.find(({ step }) => step === 'look[h30]').output).toMatch(/^….*2999\n3000\s*$/s)
})

test('a check reports each failure, runs no action and leaves no run, even if it is cancelled', async () => {
  const { box, call } = await agentAt(
    book('', step('a', sh('echo no; false', 'verify')), step('b', sh(UNTIL_GO, 'verify')), step('c', log('c'))),
    MAY_ACT,
  )
  const cancel = new AbortController()
  const onprogress = ({ message }: { message?: string }) => message === 'Step b' && cancel.abort()
  await expect(call('check_runbook', { file: 'a.mdx' }, { signal: cancel.signal, onprogress })).rejects.toThrow()
  await expect.poll(() => fs.readdirSync(`${box.home}/runs`)).toEqual([])
  box.write('go', '')
  expect(await call('check_runbook', { file: 'a.mdx' })).toMatchObject({
    ...{ status: 'failed', statuses: { a: 'failed', b: 'passed' } },
    outputs: [{ output: expect.stringContaining('no') }, { outcome: 'passed' }],
  })
  expect(box.read('log')).toBe(undefined)
})

test.each(['legacy', 'auto'] as const)(
  'the record has a clean, short name of the client (%s protocol)',
  async (mode) => {
    const name = `bot\x1b\n${'x'.repeat(500)}`
    const { start } = await agentAt(book('', step('a', sh('true', 'verify'))), {
      name,
      options: { versionNegotiation: { mode } },
    })
    expect((await start()).by.client).toBe(`bot${'x'.repeat(77)}`)
  },
)

test('of two runs that were started with the same inputs, only one comes to act, also under another name', async () => {
  const box = sandbox()
  box.write('a.mdx', book('', step('act', log('acted'), sh('false', 'verify'))))
  fs.symlinkSync('a.mdx', box.path('alias.mdx'))
  const reader = await connectAgent(box)
  const runs = [
    await reader.call('start_run', { file: 'a.mdx' }),
    await reader.call('start_run', { file: 'alias.mdx' }),
  ]
  const { call } = await connectAgent(box, MAY_ACT)
  await Promise.allSettled(runs.map(({ run }) => call('continue_run', { run })))
  expect(box.read('log')).toBe('acted\n')
})
