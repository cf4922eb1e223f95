import { expect, test } from 'vitest'
import { verdictOf } from './verdict-of.ts'

const ASCII = `+------+----------+-------+
| NAME | IS READY | NOTES |
+------+----------+-------+
| db-1 |      yes |       |
| db-2 |      yes |       |
+------+----------+-------+
`
const UNICODE = `┌──────┬──────────┬───────┐
│ NAME │ IS READY │ NOTES │
├──────┼──────────┼───────┤
│ db-1 │      yes │       │
│ db-2 │      yes │       │
└──────┴──────────┴───────┘
`
const ALIGNED = 'NAME   IS READY   NOTES\ndb-1   yes\ndb-2   yes\n'
const MARKDOWN = '| NAME | IS READY | NOTES |\n|---|---|---|\n| db-1 | yes | |\n| db-2 | yes | |\n'
const RULES = 'NAME: db-...\nIS READY: yes\nNOTES:'

test.each([
  ['an ASCII box', ASCII],
  ['a Unicode box between sentences', `Asking the cluster\n${UNICODE}Done.\n`],
  ['Markdown', MARKDOWN],
  ['aligned columns under a warning', `Warning: old client\n${ALIGNED}`],
  ['an underlined header', ALIGNED.replace('\n', '\n----   --------   -----\n')],
  ['tabs', 'NAME \tIS READY\tNOTES\ndb-1\tyes\t\ndb-2\tyes\t\n'],
  ['an empty cell between others', 'NAME   NOTES   IS READY\ndb-1           yes\ndb-2           yes\n'],
])('a table is read from %s', (_, output) => {
  expect(verdictOf('table', RULES, output, { rows: '2' })).toMatchObject({ ok: true })
  expect(verdictOf('table', RULES, output.replace('yes', 'no ')).message).toContain('saw "no" in row 1 ("db-1")')
})

test('right-aligned columns with one space between their names are told apart', () => {
  const output =
    'Volume    Size  Used Avail Use% Mounted on\nroot     1000G  450G  550G  45% /\ndata       20G  1.5G   18G   8% /srv\n'
  expect(verdictOf('table', 'Size: ...0G\nAvail: ...G\nUse%: ...%\nMounted on: /...', output).ok).toBe(true)
})

test.each([
  ['no output', '', 'no output'],
  ['a header alone', 'NAME   NOTES\n', 'at least one row'],
  ['a missing column', 'NAME   NOTE\ndb-1\n', 'the columns are "NAME, NOTE"'],
  ['half of a name', 'NAME   OLD NOTES\ndb-1   a\n', 'one column named "NOTES"'],
  ['two columns of one name', '| NOTES | NOTES |\n| | bad |\n', 'one column named'],
  ['two boxes', ASCII + ASCII, 'second table'],
  ['two Unicode boxes', UNICODE + UNICODE, 'second table'],
  ['a box and aligned columns', ASCII + ALIGNED, 'second table'],
  ['aligned tables apart', `${ALIGNED}\n${ALIGNED}`, 'second table'],
  ['aligned tables together', ALIGNED + ALIGNED, 'second table'],
  ['another table first', `POD   AGE\nweb   2d\n\n${ALIGNED}`, 'second table'],
  ['a box that is cut off', UNICODE.split('└')[0]!, 'no closing line'],
  ['a row with a cell too many', ASCII.replace('db-2', 'a | b'), 'cannot be read'],
  ['an error inside a box', ASCII.replace('| db-2', 'timed out\n| db-2'), 'cannot be read'],
  ['an error among aligned rows', `${ALIGNED}db-3 is not there\n`, 'cannot be read'],
  ['one word among aligned rows', `${ALIGNED}error\n`, 'cannot be read'],
  ['a row that is out of line', `${ALIGNED}db-3   yes  bad\n`, 'cannot be read'],
  ['a row of dashes', `${MARKDOWN}| -- | -- | -- |\n`, 'saw "--"'],
])('%s fails', (_, output, words) => {
  expect(verdictOf('table', 'NOTES:', output)).toMatchObject({ ok: false, message: expect.stringContaining(words) })
})

test('a row above the header of a single column is not passed over', () => {
  expect(verdictOf('table', 'STATE: up', 'STATE\nup\n').ok).toBe(true)
  expect(verdictOf('table', 'STATE: up', 'DOWN\nSTATE\nup\n').ok).toBe(false)
})

test('rows= is exact, and may come from a variable', () => {
  const passes = (COUNT: string) => verdictOf('table', RULES, ASCII, { rows: '${COUNT}' }, { COUNT }).ok
  expect(['1', '2', '3', '', 'two'].filter(passes)).toEqual(['2'])
})

test('the rule and the rows that break it are marked', () => {
  const verdict = verdictOf('table', 'NAME: ...\nV: semver >=1.10', 'NAME   V\na      v1.10.0\nb      v1.9.0\n')
  expect(verdict.expected.map(({ mark }) => mark)).toEqual(['match', 'mismatch', 'match'])
  expect(verdict.seen.map(({ mark }) => mark)).toEqual([undefined, 'match', 'mismatch'])
})

test('a value cannot turn a pattern into a range', () => {
  expect(verdictOf('table', 'V: ${A}', 'V\n1.0.0\n', {}, { A: 'semver *' }).ok).toBe(false)
})

const PSQL = [
  ' name | state     | lag ',
  '------+-----------+-----',
  ' a|b  | streaming |   0',
  '      | streaming |    ',
]

test.each([
  ['its footer', [...PSQL, '(2 rows)', ''], '2', true],
  ['no footer', PSQL, '2', true],
  ['a command tag and the timing', ['SET', ...PSQL, '(2 rows)', '', 'Time: 0.4 ms'], '2', true],
  ['no rows', [...PSQL.slice(0, 2), '(0 rows)'], '0', true],
  ['one column', ['   state   ', '-----------', ' streaming', '(1 row)'], '1', true],
  ['Unicode lines', [' name │ state', '──────┼───────────', ' é    │ streaming', '(1 row)'], '1', true],
  ['a row that is only NULL', ['   state   ', '-----------', ' streaming', ' ', '(2 rows)'], '1', false],
  ['a lost row', [...PSQL, '(3 rows)'], '2', false],
  ['a second result', [...PSQL, '(2 rows)', '', ...PSQL, '(2 rows)'], '2', false],
  ['an error among the rows', [...PSQL, 'server closed the connection unexpectedly'], '2', false],
  [
    'a value of two lines',
    [...PSQL.slice(0, 2), ' a    | streaming+|   0', '      | no more   |', '(1 row)'],
    '1',
    false,
  ],
])("psql's table with %s", (_, lines, rows, ok) => {
  expect(verdictOf('table', 'state: streaming', lines.join('\n'), { rows }).ok).toBe(ok)
})

test('rows may end in a tab where the header does not, but only all of them', () => {
  const flux = 'NAME\tREADY\tMESSAGE\napps\tTrue \tApplied\t\n'
  expect(verdictOf('table', 'READY: True\nMESSAGE: Applied', flux).ok).toBe(true)
  expect(verdictOf('table', 'READY: True', `${flux}db\tTrue\tApplied\tmore\n`).ok).toBe(false)
})
