import { describe, expect, test } from 'vitest'
import { namesAtRisk } from '../../src/paste/names.ts'
import { startRun } from '../../src/paste/open.ts'
import { lookupFor } from '../../src/run/state/lookup.ts'
import { cellsOf } from '../../src/plan/plan.ts'
import { book, fence, log, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { dataOf, Reader, startReader } from './reader.ts'

const FILES = {
  '/home/author/books/a.mjs': "export { next } from '../lib/b.mjs'\n// import './unused.mjs'",
  '/home/author/books/unused.mjs': '',
  '/home/author/lib/b.mjs':
    "import semver from 'semver'\nimport 'zx'\nexport const next = (v) => semver.inc(v, 'minor')",
}
const IMPORTS = "import { next } from './a.mjs'"

describe('what a cell leaves', () => {
  test('reaches later cells and the page, from shell and zx, and ends with a loop’s item', async () => {
    const script = `${IMPORTS}\nconst v: string = next(process.env.V)\nprocess.env.NEXT = v\nprocess.env.GO = 'true'\ncd('sub')`
    const text = book(
      'inputs:\n  V: {}\n  UNNAMED: { default: quiet }',
      step('a', sh('V=$V.0; plain=1; readonly fixed=2; list=(a "b c"); greet() { echo hi; }; mkdir sub; unset LANG')),
      step('b', fence('zx', script), sh('printf "x\\ny\\n"', 'capture=ITEMS')),
      step({ id: 'c', when: '!GO' }, log('skipped')),
      tag('Each', { item: 'I', of: 'ITEMS' }, step('d', sh('echo "$I ${LEFT-none}" >> log; export LEFT=$I'))),
      step(
        'e',
        sh('echo "$(greet) $V $NEXT $plain $fixed ${list[1]} ${LEFT-none} ${LANG-unset} $(printenv UN"NAMED")"'),
        fence('expect exact', 'hi 1.2.0 ${NEXT} 1 2 b c none unset quiet'),
      ),
    )
    const reader = await startReader(text, { inputs: { V: '1.2' }, files: FILES })
    await reader.finish()
    expect(reader.box.read('sub/log')).toBe('x none\ny none\n')
    const { state } = reader.run
    expect(['NEXT', 'GO', 'ITEMS'].map(lookupFor(state, state.stepRuns.get('e')!))).toEqual(['1.3.0', 'true', 'x\ny'])
  })

  test('outlasts the shell, and a background job does not hold the receipt back', async () => {
    const first = sh('kept=yes; mkfifo gate; (read -r < gate) &')
    const reader = await startReader(book('', step('a', first, sh('echo "$kept" | tee log > gate'))))
    await reader.next()
    expect((await reader.next(await reader.newShell())).outcome).toBe('passed')
    expect(reader.box.read('log')).toBe('yes\n')
  })

  test('is forgotten on going back, and a baseline may not change', async () => {
    const cells = [sh('echo "${N-none}" >> log; export N=1'), sh('echo 1', 'capture=B keep'), sh('B=2')]
    const reader = await startReader(book('', step('a', ...cells)))
    await reader.next()
    reader.ask('from')
    await reader.next()
    await reader.next()
    expect(reader.box.read('log')).toBe('none\nnone\n')
    expect((await reader.next()).message).toContain('kept baseline')
  })
})

describe('the page', () => {
  test('gets the helpers that are imported, and no path of the machine or default of a secret', () => {
    const data = dataOf(
      book('inputs:\n  T: { secret: true, default: hunter2 }', step('a', fence('zx', IMPORTS))),
      FILES,
    )
    expect(Object.keys(data.helpers)).toEqual(['a.mjs', '../lib/b.mjs'])
    expect(JSON.stringify(data)).not.toMatch(/author|hunter2/)
  })

  test('offers no cell while an input is missing or unsound', () => {
    const data = dataOf(book('inputs:\n  DIR: {}\n  N: { type: number }', step('a', sh('ls "$DIR/"'))))
    const reader = new Reader(sandbox(), startRun(data, '/', { N: 'x' }), {})
    expect([reader.run.offered, reader.current!.question]).toEqual([undefined, { kind: 'input', names: ['DIR'] }])
    expect(reader.ask('inputs', { inputs: { DIR: '' } })).toContain('DIR must not be empty')
    expect(reader.ask('inputs', { inputs: { N: 'x' } })).toContain('N must be a number')
    reader.ask('inputs', { inputs: { DIR: 'x' } })
    expect([reader.run.offered, reader.current!.question]).toEqual([undefined, { kind: 'input', names: ['N'] }])
  })

  test('stops at a list that it has not learnt, and takes one that the reader gives', () => {
    const data = dataOf(book('', step('a', sh('export L=')), tag('Each', { item: 'I', of: 'L' }, step('b', log('b')))))
    const reader = new Reader(sandbox(), startRun(data, '/', {}), {})
    reader.override()
    expect(reader.current!.message).toContain('has not learnt L')
    reader.ask('from', { key: 'a' })
    reader.override({ L: 'x' })
    expect(reader.run.offered!.key).toBe('b[x]')
  })

  test.each([
    ['sh', 'echo "$GO ${GO}"', []],
    ['sh', 'GO=false', ['GO']],
    ['sh', 'read -r GO', ['GO']],
    ['zx', "if (process.env.GO === 'x') echo(1)", []],
    ['zx', "process.env['GO'] = 'false'", ['GO']],
  ])('knows what a tick by hand of the %s cell `%s` would leave unknown', (lang, code, names) => {
    const data = dataOf(
      book('inputs:\n  GO: {}', step('a', fence(lang, code)), step({ id: 'b', when: 'GO' }, log('b'))),
    )
    expect(namesAtRisk(data, cellsOf(data.plan)[0]!, ['GO'])).toEqual(names)
  })
})
