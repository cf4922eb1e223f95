import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { fold } from '../../src/run/fold/fold.ts'
import { edited } from '../support/edited.ts'
import { book, fence, log, sh, step, tag } from '../support/runbook.ts'
import { type Sandbox, sandbox } from '../support/sandbox.ts'

const check = (code: string) => sh(code, 'verify')
const batch = (...steps: string[]) =>
  book(
    'inputs:\n  ALL: { type: list, default: [a, b, c] }',
    tag('Each', { item: 'N', of: 'ALL', parallel: '3' }, ...steps),
  )
const logged = (box: Sandbox) => box.read('log')?.trim().split('\n').toSorted().join(' ')

describe('a mended check', () => {
  test('of a batch is tried for the items that had passed too, and not for one that was skipped', async () => {
    const text = (code: string) => batch(step({ id: 'act', when: 'N != c' }, log('$N'), check(code)))
    const { box, reload } = await edited(text('test $N = a'), text('test $N = b'))
    expect((await reload('--recheck')).steps).toEqual({ 'act[a]': 'failed', 'act[b]': 'passed', 'act[c]': 'skipped' })
    box.write('book.mdx', text('true'))
    expect([(await reload('--recheck')).exit, logged(box)]).toEqual([0, 'a b'])
  })

  test('of a batch, with --rerun, repeats only the action of the item that failed', async () => {
    const text = (code: string) => batch(step('act', log('$N'), check(code)))
    const { box, reload } = await edited(text('test $N != b'), text('true'))
    expect([(await reload('--rerun')).exit, logged(box)]).toEqual([0, 'a b b c'])
  })

  test('of a batch is refused with a changed action, for an item that has passed', async () => {
    const text = (word: string, code: string) => batch(step('act', log(word), check(code)))
    const { reload } = await edited(text('one', 'test $N != b'), text('two', 'true'))
    expect(await reload('--recheck')).toMatchObject({ exit: 2, stderr: expect.stringContaining('--from') })
  })

  test('in an include of a batch, under a mended title, repeats no action', async () => {
    const part = (title: string, code: string) =>
      book('', tag('Step', { title }, log('$N'), check(code)), step('end', log('end')))
    const box = sandbox()
    box.write('part.mdx', part('Restar', 'test $N != b'))
    await box.runText(batch('<Include src="part.mdx" id="part" />'))
    box.write('part.mdx', part('Restart', 'true'))
    const { exit } = await box.run(['resume', 'last', '--step', 'part/restar[b]', '--yes', '--reload', '--recheck'])
    expect([exit, logged(box)]).toEqual([0, 'a b c end end end'])
  })

  test('between two actions repeats neither', async () => {
    const text = (code: string) => batch(step('act', log('1$N'), check(code), log('2$N')))
    const { box, reload } = await edited(text('test $N != b'), text('true'))
    expect([(await reload('--recheck')).exit, logged(box)]).toEqual([0, '1a 1b 1c 2a 2b 2c'])
  })
})

describe('an edit to the text of an expect block', () => {
  const text = (line: string) =>
    book('', step('a', check('echo one two'), fence('expect', line)), step('b', check('false')))

  test('counts as a change to a step that has settled', async () => {
    const { reload } = await edited(text('one ...'), text('three ...'))
    expect(await reload()).toMatchObject({ exit: 2, stderr: expect.stringContaining('--from a') })
  })

  test('counts as none in a reload that an earlier version stored', async () => {
    const { box } = await edited(text('one ...'), text('three ...'))
    const [id = ''] = fs.readdirSync(path.join(box.home, 'runs'))
    const lines = fs
      .readFileSync(path.join(box.home, 'runs', id, 'journal.jsonl'), 'utf8')
      .trim()
      .split('\n')
    const events = lines.map((line) => JSON.parse(line))
    const plan = JSON.parse(JSON.stringify(events[0].plan).replace('one ...', 'three ...'))
    const phaseAfter = (more = {}) =>
      fold([...events, { type: 'reloaded', plan, at: 0, ...more }]).stepRuns.get('a')?.phase
    expect([phaseAfter(), phaseAfter({ comparesExpected: true })]).toEqual(['passed', 'idle'])
  })
})

describe('a mended expect under an action', () => {
  const ACT = sh('echo acted >> log; LEFT=kept; echo done; echo warned >&2')

  test('is judged on the output that the action gave, which then leaves its values', async () => {
    const text = (line: string) =>
      book('', step('a', '<Confirm>Go</Confirm>', ACT, fence('expect', line), log('$LEFT')))
    const { box, reload } = await edited(text('dome'), text('warned'), '--confirm-all')
    expect((await reload('--override', 'fine')).exit).toBe(2)
    expect(await reload('--recheck')).toMatchObject({ exit: 1, messages: expect.stringContaining('warned') })
    box.write('book.mdx', text('done'))
    const { exit, summary } = await reload('--recheck')
    expect([exit, box.read('log'), summary.edited]).toEqual([0, 'acted\nkept\n', [{ step: 'a', how: 'edited' }]])
    expect((await box.run(['report', 'last'])).stdout).toMatch(/judged again.*dome/)
  })

  test('that still fails is not accepted for the checks after it', async () => {
    const text = (line: string) => book('', step('a', ACT, fence('expect', line), check('true')))
    const { reload } = await edited(text('dome'), text('dune'))
    expect((await reload('--recheck')).steps.a).toBe('failed')
  })

  test('is judged for each item of a batch, also for those that had passed', async () => {
    const text = (line: string) => batch(step('act', sh('echo $N | tee -a log'), fence('expect', line)))
    const { box, reload } = await edited(text('a'), text('b'))
    expect((await reload('--recheck')).steps).toMatchObject({ 'act[a]': 'failed', 'act[c]': 'failed' })
    box.write('book.mdx', text('${N}'))
    expect([(await reload('--recheck')).exit, logged(box)]).toEqual([0, 'a b c'])
  })

  test('is not judged once the output has gone', async () => {
    const text = (block: string) => book('', step('a', ACT, block))
    const { box, reload } = await edited(text(fence('expect', 'dome')), text(fence('expect absent', 'error')))
    const { id } = await reload()
    fs.rmSync(path.join(box.home, 'runs', id, 'output', '1.json'))
    expect(await reload('--recheck')).toMatchObject({ exit: 2, stderr: expect.stringContaining('no longer') })
    expect([(await reload('--rerun')).exit, box.read('log')]).toEqual([0, 'acted\nacted\n'])
  })

  const WRONG = fence('expect', 'dome')
  test.each([
    ['its exit code was wrong', sh('echo done; exit 1'), WRONG],
    ['it timed out', sh('trap "exit 0" INT; echo done; sleep 60', 'timeout=1s'), WRONG],
    ['a command never ran', sh('echo done; no-such-command', 'exit=any'), WRONG],
    ['its jobs were hung up on', sh('sleep 60 >/dev/null 2>&1 & echo done'), WRONG],
    ['it printed too much', sh('echo done; seq 300000'), WRONG],
    ['its output was masked', sh('echo done; echo "$KEY"'), WRONG],
    ['its output was withheld', sh('for n in 1 2; do API_TOKEN=$(echo made-up-Birch-$n); echo done; done'), WRONG],
    ['its streams were not read', sh('echo done'), check('false')],
    ['it printed what its script never read', fence('zx', 'await $`echo error`; echo("done")'), WRONG],
  ])('needs the action to run again where %s', async (_, action, after) => {
    const text = (...rest: string[]) => book('inputs:\n  KEY: { secret: true }', step('a', action, ...rest))
    const key = ['--input', 'KEY=made-up-Alder-4471']
    const { reload } = await edited(text(after), text(fence('expect absent', 'error')), ...key)
    expect(await reload('--recheck', ...key)).toMatchObject({
      exit: 2,
      stderr: expect.stringContaining('Run it again'),
    })
  })

  test('is judged on a stream that holds no secret, and the other is not stored', async () => {
    const action = sh('echo done; COPY="is $KEY"; echo "$KEY" >&2')
    const text = (line: string) => book('inputs:\n  KEY: { secret: true }', step('a', action, fence('expect', line)))
    const key = ['--input', 'KEY=made-up-Alder-4471']
    const { box, reload } = await edited(text('dome'), text('done'), ...key)
    expect((await reload('--recheck', ...key)).exit).toBe(0)
    const files = fs.readdirSync(box.home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())
    const stored = files.map(({ parentPath, name }) => fs.readFileSync(path.join(parentPath, name), 'utf8'))
    expect(stored.join()).not.toContain('Alder')
  })
})
