import { expect, test } from 'vitest'
import { neededNames } from '../../src/paste/names.ts'
import { migrateRun } from '../../src/paste/reopen.ts'
import { fingerprintOf } from '../../src/paste/version-1.ts'
import { fence } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { dataOf, startReaderOf } from './reader.ts'

const startPlain = (...blocks: string[]) => startReaderOf(dataOf(blocks.join('\n\n'), {}, 'book.md'), sandbox(), {})
const tab = (label: string, ...blocks: string[]) => `=== "${label}"\n\n${blocks.join('\n\n').replace(/^/gm, '    ')}`

test('a placeholder is asked for at its own step, and its value is data in a variable of its own', async () => {
  const reader = await startPlain(
    fence('sh', '[ -z "$never_set" ]; echo "PATH ${never_set}" > log'),
    fence('sh', `echo <PATH> '<two words>' | cat >> log`),
  )
  expect((await reader.next()).outcome).toBe('passed')
  expect(reader.current!.question).toEqual({ kind: 'input', names: ['PATH', 'two words'] })
  reader.ask('inputs', { inputs: { PATH: '/nowhere', 'two words': `it's $(false)  *` } })
  const { cell } = reader.run.offered!
  expect(reader.copy()).toContain(`#### code\n${cell.code}\nSTEPGATE_END`)
  await reader.finish()
  expect(reader.box.read('log')).toBe(`PATH \n/nowhere it's $(false)  *\n`)
  expect(neededNames(reader.run.data.plan)).toEqual([])
})

test('a secret placeholder is typed in the terminal, and stays out of the receipt', async () => {
  const reader = await startPlain(fence('sh', 'echo is <api token> | tee log'), fence('expect', 'is ...'))
  reader.shell.send(reader.copy())
  await reader.shell.sees(/[\r\n]api token \(secret\): $/)
  reader.shell.type('hunter2\r')
  const assessment = await reader.pasteBack(await reader.shell.ended())
  expect([assessment.outcome, reader.box.read('log')]).toEqual(['passed', 'is hunter2\n'])
  expect(JSON.stringify([assessment, reader.run.progress])).not.toContain('hunter2')
})

test('a cell’s own folder counts from the runbook’s, and lasts for that cell', async () => {
  const reader = await startPlain(
    fence('sh', 'mkdir elsewhere; cd elsewhere'),
    fence(`sh {"cwd":"it's here"}`, 'echo inside > log; exit 0'),
    fence('sh', 'echo after > log'),
  )
  await reader.next()
  expect(await reader.shell.run(reader.copy())).toMatch(/folder .*it's here is missing\. Nothing ran/)
  reader.box.write("it's here/log", '')
  await reader.finish()
  expect([reader.box.read("it's here/log"), reader.box.read('elsewhere/log')]).toEqual(['inside\n', 'after\n'])
})

test('a tab inside a tab that was not chosen is neither asked for nor run', async () => {
  const log = (word: string) => fence('sh', `echo ${word} >> log`)
  const reader = await startPlain(
    tab('Linux', tab('apt', log('apt')), tab('dnf', log('dnf'))),
    tab('macOS', log('brew')),
  )
  expect(reader.current!.question).toEqual({ kind: 'input', names: ['TAB'] })
  reader.ask('inputs', { inputs: { TAB: 'macOS' } })
  await reader.finish()
  expect(reader.box.read('log')).toBe('brew\n')
})

test('progress that the first release stored goes on, although more steps are found now', async () => {
  const text = [
    '# Up',
    fence('', 'cp <from> b'),
    fence('console', 'root@db-1:~# echo <one> >> log'),
    fence('sh', 'echo two >> log'),
    '## Rollback',
    fence('sh', 'echo <back>'),
  ]
  const data = dataOf(text.join('\n\n'), {}, 'book.md')
  const fingerprint = '3450564083'
  expect(fingerprintOf(data)).toBe(fingerprint)
  const results = { 'up:0': { status: 'attested' as const, at: 1 } }
  const run = migrateRun(data, '/book/', {
    fingerprint,
    run: 'r1',
    inputs: { one: '1' },
    results,
    answers: {},
    kept: {},
  })
  const reader = await startReaderOf(data, sandbox(), {}, run)
  await reader.pasteBack(await reader.runInSameShell())
  expect([...run.state.stepRuns.values()].map(({ phase }) => phase)).toEqual(['skipped', 'attested', 'passed'])
  expect(reader.box.read('log')).toBe('two\n')
})

test('a doubtful step offers nothing to copy until it is chosen, and a prompt’s host only if that is', async () => {
  const reader = await startPlain(fence('', 'echo one >> log'), fence('console', 'root@db-1.invalid:~# true'))
  expect([reader.run.offered, reader.current!.question]).toEqual([undefined, { kind: 'choice' }])
  reader.ask('choose', { onHost: false })
  await reader.next()
  reader.ask('choose', { onHost: true })
  expect([reader.box.read('log'), reader.copy()]).toEqual([
    'one\n',
    expect.stringContaining('#### code on root@db-1.invalid'),
  ])
})
