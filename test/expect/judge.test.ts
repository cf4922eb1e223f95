import { expect, test } from 'vitest'
import { cleanOutput } from '../../src/expect/output/text.ts'
import { versionsIn } from '../../src/expect/output/versions.ts'
import type { ExpectMode } from '../../src/plan/plan.ts'
import { verdictOf } from './verdict-of.ts'

test.each<[ExpectMode, string, string[], string[]]>([
  ['lines', 'ready', ['a\n \tready \nb'], ['unready', 'ready now', '']],
  ['lines', 'a b\n\nc', ['a \t b\nx\nc'], ['c\na b', 'ab\nc']],
  ['lines', 'up\nup', ['up\nup'], ['up']],
  ['lines', 'a ... b ...', ['a x b y', 'a b'], ['ab', 'a\nb', 'a bc']],
  ['lines', 'ab...bc', ['abbc'], ['abc']],
  ['lines', '...', ['x'], ['', '\n']],
  ['lines', '${DOTS}', ['a...'], ['abc']],
  ['lines', '${TWO}', ['a\nx\nb'], ['a']],
  ['lines', '$${ONE}', ['${ONE}'], ['1.2']],
  ['exact', 'a\n\nb', ['a\n\nb\n\n'], ['a\nb', 'a\n\nb ', '\na\n\nb', 'a\n\nb\nc', 'a']],
  ['exact', '', ['', '\n'], [' ', 'a']],
  ['absent', 'was lost\npanic', ['fine'], ['it was   lost!', 'ok\npanic:', '', ' \n']],
  ['regex', '^b$\n^a\\d+', ['a1\nb\n'], ['a1\nbb', 'b']],
  ['regex', '^${ONE}$', ['1.2'], ['1x2']],
  ['regex', '^$', ['a\n\nb'], ['a\n']],
  [
    'json',
    '{"a": [{"b": 1}]}',
    ['{"a": [{"b": 1.0, "c": 2}], "d": 3}'],
    ['{"a": [{"b": 1}, 2]}', '{"a": [{"b": "1"}]}'],
  ],
  ['json', '{"a": null}', ['{"a": null}'], ['{}', 'null', '', '{"a": null} x', '{"a": 1, "a": null}']],
  ['json', '18446744073709551615', ['18446744073709551615'], ['18446744073709551614']],
  ['json', '{}', ['{"a": 1}'], ['[]', '1', 'null']],
  ['json', '{"__proto__": {}}', ['{"__proto__": {}}'], ['{}']],
  ['json', '{"a": "${QUOTE}", "n": ${ONE}}', ['{"a": "a\\", \\"b\\": \\"c", "n": 1.2}'], ['{"a":"a","b":"c","n":1.2}']],
  [
    'semver',
    '>=2.4.10',
    ['2.4.10\n\ndb (v2.5)'],
    ['2.4.9', '2.5.0\nerror', '2.5.0 2.6.0', '2.4.10-rc.1', '127.0.0.1', ''],
  ],
  ['semver', '>=${ONE}\n<2', ['1.10'], ['1.1', '2.0']],
  ['semver', '1 || 2\n>=1.5', ['1.6', '2.0'], ['1.4']],
  ['semver', '>=22.04', ['Ubuntu 24.04 LTS'], ['20.04']],
])('%s %j passes on %j and fails on %j', (mode, body, good, bad) => {
  expect([...good, ...bad].filter((output) => verdictOf(mode, body, output).ok)).toEqual(good)
})

test.each<ExpectMode>(['lines', 'exact', 'absent', 'regex', 'json', 'semver', 'table'])(
  'in %s, an empty or unset name fails and is named',
  (mode) => {
    const verdicts = ['NONE', 'UNSET'].map((name) => verdictOf(mode, `A: \${${name}}`, 'A:\n'))
    expect(verdicts).toMatchObject([
      { ok: false, message: expect.stringContaining('NONE is empty') },
      { ok: false, message: expect.stringContaining('UNSET is not set') },
    ])
  },
)

test('the chosen stream is the one that is judged', () => {
  const streams = ['stdout', 'stderr', 'both'] as const
  expect(streams.map((stream) => verdictOf('lines', 'warning', 'a\n', { stream }).ok)).toEqual([false, true, true])
})

test('allow-empty lets silence through', () => {
  expect(verdictOf('absent', 'panic', '', { allowEmpty: true }).ok).toBe(true)
})

test('the missing line is marked, beside the line most like it', () => {
  expect(verdictOf('lines', 'start\nstate: up\nend', 'start\nnoise\nstate: down\n')).toEqual({
    mode: 'lines',
    ok: false,
    message: 'Expected the line "state: up" after "start", but saw "state: down".',
    expected: [{ text: 'start', mark: 'match' }, { text: 'state: up', mark: 'mismatch' }, { text: 'end' }],
    seen: [{ text: 'start', mark: 'match' }, { text: 'noise' }, { text: 'state: down', mark: 'mismatch' }],
  })
})

test('JSON is shown path by path', () => {
  expect(verdictOf('json', '{"a": [1, 2]}', '{"a": [1, 3]}')).toMatchObject({
    message: 'Expected 2 at .a[1], but saw 3.',
    expected: [{ text: '.a[0]: 1' }, { text: '.a[1]: 2', mark: 'mismatch' }],
    seen: [{ text: '.a[0]: 1' }, { text: '.a[1]: 3', mark: 'mismatch' }],
  })
})

test('a mismatch deep in a large output is shown, and the verdict stays small', () => {
  const filler = 'fine\n'.repeat(100_000)
  const verdict = verdictOf('absent', 'panic', `${filler}${'x'.repeat(100_000)} panic\n${filler}`)
  expect(verdict.seen.find(({ mark }) => mark === 'mismatch')?.text).toMatch(/^…x+ panic$/)
  expect(verdict.seen.find(({ mark }) => mark === 'gap')?.text).toBe('99994 lines left out')
  expect(JSON.stringify(verdict).length).toBeLessThan(2000)
})

test('integers stay exact in JSON of several megabytes', () => {
  const output = `{"pad": "${'x'.repeat(5_000_000)}", "id": 18446744073709551615}`
  const passes = (id: string) => verdictOf('json', `{"id": ${id}}`, output).ok
  expect(['18446744073709551615', '18446744073709551614'].map(passes)).toEqual([true, false])
})

test('many wildcards on a long line do not backtrack', () => {
  expect(verdictOf('lines', `${'a...'.repeat(30)}b`, 'a'.repeat(1_000_000)).ok).toBe(false)
})

test.each([
  ['\x1b[1;32mup\x1b[0m\r\n', 'up\n'],
  ['10%\r50%\rdone\r\r\nnext\r', 'done\nnext'],
  ['up\r\x1b[K\n', '\n'],
  ['up\x1b[2K\x1b[1Gdown', 'down'],
  ['an \x1b[31m\x1b[Kerror\x1b[m\x1b[K', 'an error'],
  ['a\x1b]0;open\npanic\x07', expect.stringContaining('\npanic')],
])('the output %j is cleaned', (text, cleaned) => {
  expect(cleanOutput(text)).toEqual(cleaned)
})

test.each([
  ['Distro (v1.11)', ['1.11.0']],
  ['jq-1.6 go1.25.5 k8s-1.30', ['1.6.0', '1.25.5', '1.30.0']],
  ['bash, version 5.2.15(1)-release (x86_64-pc-linux-gnu)', ['5.2.15']],
  ['OpenSSH_9.2p1', ['9.2.0']],
  ['It is 1.2.3. Then 1.2.4+build.7', ['1.2.3', '1.2.4+build.7']],
  ['2.0.0-rc.1, 2.0.0~rc1, 2.0.0rc1, 2.0.0.dev3', ['2.0.0-rc.1', '2.0.0-rc1', '2.0.0-rc1', '2.0.0-dev3']],
  ['http://127.0.0.1:2379 runs 3.5.9', ['3.5.9']],
  ['took 104.2ms at 05:32:50.1946Z, 99.5% of 3.5.x, 42', []],
])('the versions in %j are %j', (line, versions) => {
  expect(versionsIn(line)).toEqual(versions)
})
