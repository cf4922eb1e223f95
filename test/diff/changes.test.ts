// What each kind of edit is reported as.
import { describe, expect, test } from 'vitest'
import { filesOf } from '../../server/diff/files.ts'
import { diffRunbook, readSide } from '../../src/diff/diff.ts'
import { book, fence, sh, step, tag } from '../support/runbook.ts'

type Tree = string | Record<string, string>
/** A text that a weakening change has to name, or else: there are harmless changes, or no changes. */
type Verdict = string | typeof HARMLESS | typeof NOTHING
const [HARMLESS, NOTHING] = [true, false] as const

function sideOf(tree: Tree) {
  const texts = new Map(Object.entries(typeof tree === 'string' ? { 'book.mdx': tree } : tree))
  const files = filesOf((file) => (texts.has(file) ? Buffer.from(texts.get(file)!) : undefined))
  const side = { file: [...texts.keys()][0]!, files }
  expect(readSide(side).mistake).toBeUndefined()
  return side
}

function holds(old: Tree, now: Tree, verdict: Verdict) {
  const changes = diffRunbook(sideOf(old), sideOf(now))
  const weakened = changes.flatMap(({ what, weakens }) => (weakens ? what : [])).join('\n')
  if (typeof verdict === 'string') expect(weakened).toContain(verdict)
  else if (verdict === NOTHING) expect(changes).toEqual([])
  else expect({ weakened, isListed: changes.length > 0 }).toEqual({ weakened: '', isListed: true })
}

/** Each row gives `make` its old and its new argument. */
function table(name: string, make: (piece: string) => Tree, rows: [string, string, Verdict][]) {
  describe(name, () => test.each(rows)('%j to %j: %s', (old, now, verdict) => holds(make(old), make(now), verdict)))
}

const check = (code = 'status', options = '') => sh(code, `verify ${options}`)
const [SYNC, ACT] = [step('sync', check()), step('act', sh('promote'))]
const guard = tag('Guard', { id: 'calm', title: 'Calm' }, check('calm'))
const loop = (...body: string[]) => tag('Each', { item: 'HOST', of: 'HOSTS' }, ...body)
const INPUTS = 'inputs: { HOSTS: { type: list }, X: {}, Y: {} }'

const blocks = (text: string) =>
  text.split(' ++ ').map((block) => fence(`expect ${block.split('|>')[0]}`, block.split('|>')[1]!))
table('expect', (text) => book(INPUTS, step('a', check(), ...blocks(text))), [
  ['|>a\nb', '|>a\nc\nb', HARMLESS],
  ['|>a  b', '|>\na b ', NOTHING],
  ['|>a\nb', '|>a', '`b`'],
  ['|>a\nb', '|>b\na', 'order'],
  ['|>a\na', '|>a', 'order'],
  ['|>a\nb', '|>a ++ |>b', 'order'],
  ['|>got ... files', '|>got 3 files', HARMLESS],
  ['|>got 3 files', '|>got ... files', 'got 3'],
  ['|>${X}', '|>${Y}', '${X}'],
  ['|>a', 'exact|>a\nb', HARMLESS],
  ['exact|>a', '|>a', 'exact output'],
  ['exact|>a', 'exact|>a\nb', 'exact output'],
  ['|>a', 'stream=both|>a', 'stream'],
  ['absent|>bad', 'absent|>bad\nworse', HARMLESS],
  ['absent|>bad', 'absent|>bad|worse', HARMLESS],
  ['absent|>bad|worse', 'absent|>bad', 'worse'],
  ['absent|>very bad', 'absent|>bad', HARMLESS],
  ['absent|>bad', 'absent|>very bad', '`bad`'],
  ['absent|>bad', 'absent allow-empty|>bad', 'allow-empty'],
  ['absent|>bad', 'absent stream=stdout|>bad', 'stream'],
  ['absent|>bad', '|>bad', 'forbidden'],
  ['regex|>^a', 'regex|>b\n^a', HARMLESS],
  ['regex|>^a', 'regex|>^a|b', '^a'],
  ['json|>{"a":"${X}"}', 'json|>{ "b": 1, "a": "${X}" }', HARMLESS],
  ['json|>{"a":1,"b":2}', 'json|>{\n"b": 2,\n"a": 1.0\n}', NOTHING],
  ['json|>{"a":{"b":1}}', 'json|>{"a":{}}', 'JSON'],
  ['json|>[1]', 'json|>[1,2]', 'JSON'],
  ['json|>{"a":"${X}"}', 'json|>{"a":"${Y}"}', 'JSON'],
  ['number|>< 80', 'number|><= 70', HARMLESS],
  ['number|>< 80', 'number|><= 80', '< 80'],
  ['number|>< ${X}', 'number|>< 1', '${X}'],
  ['semver|>>=1.2', 'semver|>>=1.3 <2', HARMLESS],
  ['semver|>>=1.2', 'semver|>>=1.2 || 0.9', '>=1.2'],
  ['table|>A: x', 'table rows=2|>A: x\nB: y', HARMLESS],
  ['table rows=2|>A: x', 'table|>A: x', 'rows'],
  ['table|>A: x', 'table rows=0|>A: x', 'rows'],
  ['table|>A: number < 8', 'table|>A: number < 7', HARMLESS],
  ['table|>A: number < 8', 'table|>B: number < 7', 'A: number'],
  ['cel|>// Old.\njson.a == 1', 'cel|>// New.\njson.a ==\n  1', NOTHING],
  ['cel|>json.a == 1', 'cel|>json.a == 1 && json.b == 2', HARMLESS],
  ['cel|>json.a == 1', 'cel|>json.a == 1\n  || true', 'json.a == 1'],
  ['cel|>json.a == 1\njson.b', 'cel|>json.a == 1\n// json.b', 'json.b'],
])

table('options', (options) => book(INPUTS, step('a', sh('status', options)), step('b', sh('use "$SEEN"'))), [
  ['verify within=1m stable=10s', 'verify within=5m stable=1m', HARMLESS],
  ['verify', 'verify within=1m stable=10s timeout=5s', HARMLESS],
  ['verify within=1m stable=10s', 'verify within=1m stable=9s', 'stable'],
  ['verify within=1m stable=10s', 'verify within=1m stable=${X}', 'stable'],
  ['verify within=1m stable=10s', 'verify within=1m stable=10s every=20s', 'every'],
  ['exit=0,1', '', HARMLESS],
  ['exit=any', 'exit=0,1', HARMLESS],
  ['exit=any', 'exit=0,127', 'exit'],
  ['', 'exit=1', 'exit'],
  ['verify', 'evidence', 'is gone'],
  ['verify', '', 'now an action'],
  ['', 'verify', 'repeated'],
  ['verify', 'verify norun\ntrue\n```\n\n```sh evidence', 'is gone'],
  ['verify', 'verify capture=OTHER', HARMLESS],
  ['verify', 'verify capture=SEEN', 'capture'],
  ['verify capture=SEEN keep', 'verify capture=SEEN', 'keep'],
  ['verify capture=SEEN', 'verify capture=SEEN allow-empty', 'allow-empty'],
  ['host=a', 'host=b', 'host'],
  ['title="Old"', 'title="New"', NOTHING],
])

table('shell commands', (code) => book('', step('a', check(code))), [
  ['a\nb', '# First.\na   # Why.\n\n  b\n# Last.', NOTHING],
  ['a -x | b', 'a \\\n  -x | b', NOTHING],
  ['a', 'a || true', '|| true'],
  ['a\nb', 'a\n# b', 'command'],
  ['a \\\nb', 'a \\\n# Why.\nb', 'command'],
  ['a "x # y"', 'a "x # z"', 'command'],
  ['a x#y', 'a x#z', 'command'],
  ['a <<E\n# x\nE', 'a <<E\n# y\nE', 'command'],
  ['a <<E\nx\nE', 'a <<E\n x\nE', 'command'],
  ['a\nb', 'a b', 'command'],
  ['a', 'a &', 'command'],
  ['a', '! a', 'command'],
])

table('zx commands', (code) => book('', step('a', fence('zx verify', code))), [
  ['f(1)', '// Why.\nf( 1 ) /* So. */', NOTHING],
  ['f("// a")', 'f("// b")', 'command'],
  ['await $`a  b`', 'await $`a b`', 'command'],
])

table(
  'a further cell',
  (cell) => book(INPUTS, step('a', check('ok "$X" "$SEEN"'), cell), step('b', check('end "$SEEN"'))),
  [
    ['', check('more'), HARMLESS],
    ['', check('for n in 1 2; do out=$(cd /; more $n); done; IFS= read -r line <x'), HARMLESS],
    ['', sh('look', 'evidence'), HARMLESS],
    ['', '<Confirm>It is so.</Confirm>', HARMLESS],
    ['', check('SEEN=1'), 'sets SEEN'],
    ['', check('more', 'capture=X'), 'sets X'],
    ['', check('more', 'capture=KUBECONFIG'), 'sets KUBECONFIG'],
    ['', check('PATH=/stubs:$PATH'), 'sets PATH'],
    ['', check('end() { true; }'), 'shell'],
    ['', check('cd /'), 'folder'],
    ['', check('. /etc/env'), 'anything'],
    ['', check('kubectl delete pod x'), 'changes things'],
    ['', sh('promote'), 'before gates'],
    [sh('look', 'evidence'), sh('look more', 'evidence'), HARMLESS],
    [sh('look', 'evidence'), '', HARMLESS],
    ['<Confirm>It is\nso.</Confirm>', '<Confirm>It is so.</Confirm>', NOTHING],
    ['<Confirm>Both are out.</Confirm>', '<Confirm>One is out.</Confirm>', 'One is out'],
    ['<Confirm>It is so.</Confirm>', '', 'confirmation'],
    [check('a', 'exit=0,1'), `${check('a', 'exit=0,1')}\n\n${fence('expect stream=stderr', '...')}`, 'never ran'],
  ],
)

table(
  'a step’s attributes',
  (text) => book(INPUTS, guard, `<Step id="a" ${text}>\n\n${sh('go')}\n\n</Step>`, SYNC, ACT),
  [
    ['title="Old"', 'title="New"', NOTHING],
    ['', 'confirm="${X}" irreversible override="never" owes="sync"', HARMLESS],
    ['confirm="${X}"', '', 'confirm'],
    ['confirm="${X}"', 'confirm="y"', 'confirm'],
    ['irreversible', '', 'point of no return'],
    ['override="never"', '', 'override'],
    ['owes="sync"', '', 'debt'],
    ['', 'owes="act"', 'guards'],
    ['when="X"', '', 'when'],
    ['when="X == a"', 'when="X != b"', 'when'],
    ['', 'when="X"', 'skipped'],
  ],
)

table('a loop', (text) => book(INPUTS, `<Each item="HOST" of="HOSTS" ${text}>\n\n${ACT}\n\n</Each>`), [
  ['parallel="5" tolerate="2" allow-empty', 'parallel="1, 5" tolerate="1"', HARMLESS],
  ['', 'parallel="2"', 'parallel'],
  ['parallel="1, 5"', 'parallel="5"', 'parallel'],
  ['parallel="1, 5" tolerate="1"', 'tolerate="1"', 'parallel'],
  ['parallel="5"', 'parallel="1%"', 'parallel'],
  ['parallel="5"', 'parallel="${X}"', 'parallel'],
  ['', 'tolerate="1"', 'tolerate'],
  ['tolerate="10%"', 'tolerate="1"', 'tolerate'],
  ['', 'allow-empty', 'allow-empty'],
  ['when="X"', '', 'when'],
])

table('front matter', (text) => book(text, step('a', check('ok "$X"'))), [
  ['description: Old', 'description: New', NOTHING],
  ['', 'lock: db\noverride: never\nsecrets: [KEY]', HARMLESS],
  ['lock: db', 'lock: other', 'lock'],
  ['override: never', '', 'override'],
  ['', 'cwd: ..', 'cwd'],
  ['secrets: [KEY]', '', 'KEY'],
  ['', 'not-secret: [DB_PASSWORD]', 'DB_PASSWORD'],
  ['inputs: { X: { secret: true } }', 'inputs: { X: {} }', 'secret'],
  ['inputs: { X: {} }', 'inputs: { X: { options: [a], pattern: a, description: So }, Y: { default: b } }', HARMLESS],
  ['inputs: { X: { options: [a] } }', 'inputs: { X: { options: [a, b] } }', 'options'],
  ['inputs: { X: { pattern: a } }', 'inputs: { X: { pattern: a|b } }', 'pattern'],
  ['inputs: { X: { type: ip } }', 'inputs: { X: {} }', 'type'],
  ['inputs: { X: { default: a } }', 'inputs: { X: { default: b } }', 'default'],
  ['inputs: { X: { default: a } }', 'inputs: { X: {} }', HARMLESS],
  ['inputs: { X: {} }', 'inputs: { X: { optional: true } }', 'optional'],
  ['inputs: { X: {} }', '', 'input X'],
  ['', 'inputs: { X: { default: a } }', 'input X'],
  ['env: { title: a }', 'env: { title: b }', 'env'],
  ['inputs: { X: {} }\npresets: { p: { X: a } }', 'inputs: { X: {} }\npresets: { p: { X: b } }', 'preset'],
  ['inputs: { X: {} }', 'inputs: { X: {} }\npresets: { p: { X: b } }', HARMLESS],
  ['requires: { jq: ">=1.6" }', 'requires: { jq: ">=1.7", git: "*" }', HARMLESS],
  ['requires: { jq: ">=1.6" }', 'requires: { jq: "*" }', 'range'],
  ['requires: { jq: ">=1.6" }', '', 'jq'],
])

const undone = (...cells: string[]) => step('act', sh('promote'), tag('Rollback', {}, ...cells))
const choose = (id: string, ...body: string[]) => tag('Choose', { id, on: 'X' }, tag('Case', { id: 'a' }, ...body))
const trouble = (...cells: string[]) => tag('Trouble', { title: 'Stuck' }, ...cells)

test.each<[string, string[], string[], Verdict]>([
  ['prose', [SYNC, ACT], ['Read this.', SYNC, '## Then', ACT], NOTHING],
  ['a renamed step', [SYNC, ACT], [step('ready', check()), ACT], HARMLESS],
  ['a renamed and stricter step', [SYNC, ACT], [step('ready', check(), check('more')), ACT], HARMLESS],
  [
    'a renamed step that is owed',
    [step({ id: 'a', owes: 'b' }, sh('a')), step('b', sh('b'))],
    [step({ id: 'a', owes: 'c' }, sh('a')), step('c', sh('b'))],
    HARMLESS,
  ],
  ['a lost step', [SYNC, ACT], [ACT], 'the check `status`'],
  ['a last step more', [SYNC, ACT], [SYNC, ACT, step('tell', sh('tell'), check('told'))], HARMLESS],
  ['a copy of an action', [SYNC, ACT], [SYNC, ACT, step('again', sh('promote'))], 'another action'],
  ['swapped steps', [SYNC, ACT], [ACT, SYNC], 'now stands'],
  ['swapped checks', [SYNC, step('b', check('b')), ACT], [step('b', check('b')), SYNC, ACT], HARMLESS],
  ['a check after its action', [step('a', check(), sh('go'))], [step('a', sh('go'), check())], 'now stands'],
  ['a check before its action', [step('a', sh('go'), check())], [step('a', check(), sh('go'))], 'now stands'],
  ['a check with a condition', [SYNC, ACT], [step({ id: 'sync', when: 'X' }, check()), ACT], 'skipped'],
  ['a check without one', [step({ id: 'sync', when: 'X' }, check()), ACT], [SYNC, ACT], HARMLESS],
  ['a check in a case', [SYNC, ACT], [choose('c', SYNC), ACT], 'skipped'],
  ['an action out of its case', [choose('c', SYNC, ACT)], [choose('c', SYNC), ACT], 'case'],
  ['a renamed <Choose>', [choose('c', SYNC, ACT)], [choose('d', SYNC, ACT)], HARMLESS],
  [
    'an ending above a step',
    [choose('c', SYNC), ACT],
    [choose('c', SYNC, '<End outcome="done" />'), ACT],
    'end the run',
  ],
  ['a lost ending', [choose('c', SYNC, '<End outcome="done" />'), ACT], [choose('c', SYNC), ACT], 'ending'],
  ['a step into a loop', [SYNC, loop(ACT)], [loop(SYNC, ACT)], 'loop'],
  ['a step out of a loop', [loop(SYNC, ACT)], [SYNC, loop(ACT)], 'loop'],
  ['a loop in two', [loop(ACT, SYNC)], [loop(ACT), loop(SYNC)], 'shares'],
  [
    'a new loop that drops items',
    [loop(SYNC)],
    [loop(step('b', check('b'))).replace('of=', 'tolerate="1" of='), loop(SYNC)],
    'drops',
  ],
  [
    'an ending in a loop',
    [loop(choose('c', SYNC))],
    [loop(choose('c', SYNC, '<End outcome="done" />'))],
    'end the run',
  ],
  ['a last ending', [ACT], [ACT, '<End outcome="done" />'], HARMLESS],
  ['a step above a loop', [loop(ACT)], [SYNC, loop(ACT)], HARMLESS],
  ['a new guard and rollback', [ACT], [guard, undone(sh('demote'))], HARMLESS],
  ['a lost guard', [guard, ACT], [ACT], 'guard'],
  [
    'a guard further down',
    [guard, ACT, step('b', sh('b'))],
    [ACT, guard, step('b', sh('b'))],
    'no longer stands under',
  ],
  ['a guard further up', [ACT, guard, step('b', sh('b'))], [guard, ACT, step('b', sh('b'))], HARMLESS],
  ['a guard out of its loop', [loop(guard, ACT)], [guard, loop(ACT)], 'loops around'],
  ['a lost rollback', [undone(sh('demote'))], [ACT], 'rollback'],
  ['a rollback without its check', [undone(sh('demote'), check())], [undone(sh('demote'))], 'In the rollback'],
  ['a new symptom', [ACT], [ACT, trouble(sh('unlock'))], HARMLESS],
  ['a symptom without its check', [ACT, trouble(check(), sh('unlock'))], [ACT, trouble(sh('unlock'))], 'symptom'],
])('%s', (_, old, now, verdict) => holds(book(INPUTS, ...old), book(INPUTS, ...now), verdict))

const [ANN, BOB] = ['ann ssh-ed25519 AAAAann', 'bob ssh-ed25519 AAAAbob']
const approved = (count: number, keys: string) => ({
  'book.mdx': book('', step('a', `<Approve signers="./keys" count="${count}">Go.</Approve>`, sh('go'))),
  keys,
})
test.each<[string, Tree, Verdict]>([
  ['a higher count', approved(2, `${ANN}\n${BOB}`), HARMLESS],
  ['a signer less', approved(1, ANN), HARMLESS],
  ['comments and order', approved(1, `# Ops\r\n${BOB} laptop\r\n${ANN}\r\n`), NOTHING],
  ['a signer more', approved(1, `${ANN}\n${BOB}\neve ssh-ed25519 AAAAeve`), 'eve'],
  ['another key', approved(1, `${ANN}\n${BOB}2`), 'bob'],
  ['only a confirmation', book('', step('a', '<Confirm>Go.</Confirm>', sh('go'))), 'approval'],
])('an approval with %s', (_, now, verdict) => holds(approved(1, `${ANN}\n${BOB}`), now, verdict))

test('an approval with a lower count', () =>
  holds(approved(2, `${ANN}\n${BOB}`), approved(1, `${ANN}\n${BOB}`), 'count'))

describe('helper files', () => {
  const tree = {
    'ops/book.mdx': book(
      '',
      step('a', check('"$STEPGATE_RUNBOOK_DIR"/ok.sh; bin/probe'), fence('zx verify', "import '../lib/a.mjs'")),
    ),
    'ops/ok.sh': '#!/bin/sh -e\n. "$(dirname "$0")/more.sh"',
    'ops/more.sh': 'test -f x',
    'bin/probe': 'probe',
    'lib/a.mjs': "import './b.mjs'",
    'lib/b.mjs': 'assert(x)',
  }
  test.each<[string, string, Verdict]>([
    ['ops/more.sh', 'true', 'ops/more.sh'],
    ['ops/more.sh', '# Why.\r\ntest -f x\r\n', NOTHING],
    ['ops/ok.sh', tree['ops/ok.sh'].replace(' -e', ''), 'ops/ok.sh'],
    ['bin/probe', 'true', 'bin/probe'],
    ['lib/b.mjs', '// assert(x)', 'lib/b.mjs'],
    ['lib/b.mjs', '// Why.\nassert(x)', NOTHING],
    ['lib/other.mjs', 'x', NOTHING],
  ])('%s as %j: %s', (file, text, verdict) => holds(tree, { ...tree, [file]: text }, verdict))
})

describe('includes', () => {
  const whole = (part: string, attributes = '') => ({
    'book.mdx': book('', `<Include src="./part.mdx" id="p" ${attributes} />`, ACT),
    'part.mdx': part,
  })
  const limited = (fallback: number) =>
    book(`inputs: { MAX: { default: ${fallback} } }`, step('sync', check('ok $MAX')))
  test('steps move to a file of their own', () => holds(book('', SYNC, ACT), whole(book('', SYNC)), HARMLESS))
  test('a part’s default', () => holds(whole(limited(1)), whole(limited(2)), 'MAX'))
  test('an attribute', () => holds(whole(limited(1)), whole(limited(1), 'MAX="9"'), 'MAX'))
  test('a condition', () => holds(whole(limited(1)), whole(limited(1), 'when="X"'), 'skipped'))
})

const page = (...commands: string[]) => ({ 'page.md': ['# Upgrade', ...commands].join('\n\n') })
test.each<[string, Tree, Verdict]>([
  ['prose', page('First:', sh('test -f a'), 'Then:', sh('touch b')), NOTHING],
  ['a check on top', page(check('test -d /'), sh('test -f a'), sh('touch b')), HARMLESS],
  ['a block less', page(sh('touch b')), 'test -f a'],
  ['a block that is only shown', page(sh('test -f a', 'norun'), sh('touch b')), 'test -f a'],
])('plain Markdown with %s', (_, now, verdict) => holds(page(sh('test -f a'), sh('touch b')), now, verdict))
