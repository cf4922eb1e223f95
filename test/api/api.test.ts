import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { book, fence, log, sh, step } from '../support/runbook.ts'
import { PROJECT, sandbox } from '../support/sandbox.ts'

const TEXT = book(
  'inputs:\n  WHO: {}\n  KEY: { secret: true }',
  step('greet', sh('echo "hello $WHO $KEY"', 'verify'), fence('expect', 'hello ...')),
  step('ask', '<Confirm>All is well.</Confirm>'),
)

/** A folder in which `stepgate` is a dependency. */
function project() {
  const box = sandbox()
  box.write('package.json', '{ "type": "module" }')
  box.write('a.mdx', TEXT)
  fs.mkdirSync(box.path('node_modules'))
  fs.symlinkSync(PROJECT, box.path('node_modules/stepgate'))
  const node = (...args: string[]) =>
    spawnSync(process.execPath, args, {
      cwd: box.work,
      env: { ...process.env, STEPGATE_HOME: box.home },
      encoding: 'utf8',
    })
  const evaluate = (code: string) => {
    box.write(
      'program.js',
      `import * as stepgate from 'stepgate/api'\nconst say = (value) => console.log(JSON.stringify(value))\n${code}`,
    )
    const { stdout, stderr, status } = node('program.js')
    expect({ stderr, status }).toEqual({ stderr: '', status: 0 })
    return JSON.parse(stdout)
  }
  return { box, node, evaluate }
}

test('a program parses and lints, and is refused as a command is', () => {
  const { box, evaluate } = project()
  box.write('bad.mdx', book('', step('a', sh('if'), fence('expct', 'x'))))
  expect(evaluate(`say(stepgate.parse('a.mdx').plan.body.map(({ id }) => id))`)).toEqual(['greet', 'ask'])
  expect(evaluate(`say(stepgate.parse('bad.mdx').diagnostics[0].rule)`)).toBe('fence-label')
  expect(evaluate(`say(stepgate.lint(['.'], { shellcheck: false }))`)).toMatchObject({
    files: ['a.mdx', 'bad.mdx'],
    errors: 2,
  })
  const refused = `await stepgate.run('a.mdx').catch((error) => say([error instanceof stepgate.Refusal, error.message]))`
  expect(evaluate(refused)).toEqual([true, expect.stringContaining('WHO is missing')])
})

test('a program that changes a listed run does not change the next list', () => {
  const status = project().evaluate(`
    const run = await stepgate.run('a.mdx', { inputs: { WHO: 'Ada', KEY: 'hunter2' }, confirmAll: true })
    await run.result
    stepgate.listRuns().runs[0].status = 'failed'
    say(stepgate.listRuns().runs[0].status)`)
  expect(status).toBe('passed')
})

test('a program follows a run’s events, reads it back, and then ends by itself', () => {
  const { events, result, record, listed } = project().evaluate(`
    const run = await stepgate.run('a.mdx', { inputs: { WHO: 'Ada', KEY: 'hunter2' } })
    const events = await Array.fromAsync(run.events)
    say({ events, result: await run.result, record: stepgate.readRun(run.id), listed: stepgate.listRuns() })`)
  const types = events.map(({ type }) => type)
  expect([types[0], types.at(-1)]).toEqual(['created', 'step-paused'])
  expect(events.map(({ text }) => text).join('')).toContain('hello Ada')
  expect(JSON.stringify([events, record])).not.toContain('hunter2')
  expect(result.steps.map(({ status }) => status)).toEqual(['passed', 'waiting'])
  expect([record.attempts[0].outcome, listed.runs]).toEqual(['passed', [{ ...result, choices: undefined }]])
})

test('a program opens a run that a command left, and takes one of its choices', async () => {
  const { box, evaluate } = project()
  box.write(
    'b.mdx',
    book(
      'inputs:\n  KEY: { secret: true }',
      step('a', log('a'), sh('test -e mended', 'verify')),
      step('b', log('"b $KEY"')),
    ),
  )
  const { summary } = await box.json(['run', 'b.mdx', '--yes', '--input', 'KEY=hunter2'])
  box.write('mended', '')
  const { before, offered, stale, junk, rechecked, after, record } = evaluate(`
    const run = await stepgate.open('last', { inputs: { KEY: 'hunter2' } })
    const [before, offered] = [run.state(), run.choices()]
    const rechecked = await run.request(offered[0].request)
    const refusal = (request) => run.request(request).catch((error) => error instanceof stepgate.Refusal && error.message)
    const [stale, junk] = [await refusal(offered[1].request), await refusal({ type: 'run', key: 7 })]
    const after = await run.goOn()
    await run.close()
    say({ before, offered, stale, junk, rechecked, after, record: stepgate.readRun(run.id) })`)
  expect(before.choices).toEqual(summary.choices)
  expect(offered.slice(0, 3)).toMatchObject([
    { id: 'recheck', repeatsAction: false },
    { id: 'rerun', repeatsAction: true },
    { id: 'override', needs: 'reason' },
  ])
  expect([stale, junk]).toEqual([expect.stringContaining('moved on'), expect.stringContaining('That is no request')])
  expect([rechecked.status, after.status, after.choices]).toEqual(['waiting', 'passed', []])
  expect(box.read('log')).toBe('a\nb hunter2\n')
  expect(record.decisions.find(({ kind }) => kind === 'rechecked').by.via).toBe('api')
})

test('a run that a program creates starts nothing, and is refused a request once it is closed', () => {
  const { box, evaluate } = project()
  box.write('b.mdx', book('', step('a', log('a'))))
  const { state, refusal } = evaluate(`
    const run = await stepgate.create('b.mdx')
    const [{ request }] = run.choices()
    await run.close()
    say({ state: run.state(), refusal: await run.request(request).catch(({ message }) => message) })`)
  expect([state.status, state.by.via, refusal]).toEqual(['waiting', 'api', expect.stringContaining('has been closed')])
  expect(box.read('log')).toBeUndefined()
})

test('a signal stops the cell, and nothing more starts', () => {
  const { box, evaluate } = project()
  box.write('slow.mdx', book('', step('a', sh('echo begun; sleep 600')), step('b', log('b'))))
  const result = evaluate(`
    const stopping = new AbortController()
    const run = await stepgate.run('slow.mdx', { signal: stopping.signal })
    for await (const event of run.events) if (event.type === 'output') stopping.abort()
    say(await run.result)`)
  expect([result.status, box.read('log')]).toEqual(['failed', undefined])
})

test('a strict TypeScript program gets its types with no setting of ours', () => {
  const { box, node } = project()
  const options = { strict: true, module: 'nodenext', target: 'es2022', noEmit: true, types: [] }
  box.write('tsconfig.json', JSON.stringify({ compilerOptions: options }))
  box.write(
    'program.ts',
    "import { run } from 'stepgate/api'\nconst status: number = (await (await run('a.mdx')).result).status\n",
  )
  const { stdout } = node(path.join(PROJECT, 'node_modules/typescript/bin/tsc'))
  expect(stdout.match(/^\S.*/gm)).toEqual([
    expect.stringMatching(/^program\.ts.*RunStatus|^program\.ts.*'string' is not assignable/),
  ])
})
