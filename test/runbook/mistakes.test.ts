import { expect, test } from 'vitest'
import { formatDiagnostic } from '../../src/runbook/source/diagnostic.ts'
import { blocks, fence, front, parse, step, stepWith, tag } from './write.ts'

const SH = fence('sh')
const cell = (info: string) => step(fence(info))
const judged = (info: string, body = 'x') => step(SH, fence(`expect ${info}`, body))
const input = (spec: string, body?: string) => front(`inputs:\n  ${spec}`, body)
const each = (attributes: string, body = step(SH)) => tag('Each', attributes, body)
const SITE = 'SITE: { type: choice, options: [east, west] }'

/** Under each rule: the mistake, a runbook that makes it, and what its message holds. */
const ERRORS: Record<string, [string, string, string][]> = {
  'unknown-component': [
    ['a misspelt component', step(SH, '<Confrim>x</Confrim>'), 'Did you mean "Confirm"?'],
    ['a miscased component with no step beside it', tag('step', '', SH), 'Write <Step>'],
    ['a component both miscased and misspelt', step(SH, '<confrim>x</confrim>'), '"Confirm"'],
    ['a fragment', step(SH, '<>x</>'), 'not a component'],
  ],
  attribute: [
    ['a batch of none', each('item="A" of="B" parallel="0"'), 'from 1 to 256'],
    ['a misspelt attribute', stepWith('confrim="x"'), ':1:17: '],
    ['a repeated attribute', stepWith('when="A" when="B"'), 'twice'],
    ['an attribute with no value', stepWith('confirm'), 'confirm="…"'],
    ['an empty attribute', stepWith('when=""'), 'found none'],
    ['a value on a flag', each('item="A" of="B" allow-empty="false"'), 'takes no value'],
    ['a loop with no list', each('item="A"'), '"of"'],
  ],
  expression: [
    ['an expression', blocks(step(SH), '{run()}'), ':9:1: '],
    ['an expression after a comment', step(SH, '{/* a */ run()}'), 'never evaluated'],
    ['an expression in an attribute', stepWith('when={false}'), 'name="text"'],
    ['spread attributes on HTML', step(SH, '<b {...props}>x</b>'), 'name="text"'],
  ],
  import: [['an import', blocks("import a from 'a'", step(SH)), 'cannot import']],
  syntax: [
    ['an HTML comment', step('<!-- x -->', SH), '{/* text */}'],
    ['a step that is never closed', blocks('Intro.', '<Step title="A">', SH), ':3:1: '],
  ],
  misplaced: [
    ['a step in a step', step(SH, tag('Step', 'title="B"', SH)), 'inside another step'],
    ['a loop in a step', step(SH, each('item="A" of="B"', tag('Step', 'title="B"', SH))), '<Each>'],
    ['a step in HTML', tag('div', '', step(SH)), 'inside <div>'],
    ['a step in a callout', `:::note\n${step(SH)}\n:::`, 'a callout'],
    ['a confirmation outside a step', blocks(step(SH), '<Confirm>x</Confirm>'), 'outside any'],
    ['a cell in a confirmation', step(tag('Confirm', '', SH)), 'inside <Confirm>'],
    ['a cell in HTML that is not shown', step(SH, tag('template', '', SH)), 'inside <template>'],
    ['a cell in a footnote', step(SH, '[^a]: Note\n\n    ```sh\n    true\n    ```'), 'a footnote'],
    ['a confirmation in a link definition', step(SH, '[//]: # (<Confirm>x</Confirm>)'), 'not read'],
  ],
  'duplicate-id': [['two steps with one id', blocks(step(SH), step(SH)), 'line 1']],
  'step-id': [
    ['a step with no name', tag('Step', '', SH), 'title'],
    ['an id that --confirm could not name', stepWith('id="a=b"'), '"a=b"'],
  ],
  'empty-step': [['a step that only shows a fence', cell('sh norun'), 'found neither']],
  'empty-loop': [['a loop with no step', blocks(step(SH), each('item="A" of="B"', SH)), '<Step>']],
  'empty-cell': [['an empty cell', step(fence('sh', '')), 'empty']],
  'empty-confirm': [['an empty confirmation', step('<Confirm />'), 'empty']],
  'empty-expect': [['an empty block', judged('absent', ' '), ':7:1: ']],
  'idle-confirm': [['confirm= with no action', tag('Step', 'title="A" confirm="x"', fence('sh verify')), 'no action']],
  'fence-label': ['Bash', 'console', 'zsh', 'bsah', 'sh,verify', '{sh}', 'ZX', 'expected', 'exepct', 'verify'].map(
    (label) => [`the label ${label}`, step(SH, fence(label)), 'add "norun"'],
  ),
  'idle-option': [
    ['an option outside a step', blocks(fence('sh verify'), step(SH)), 'Move it into a <Step>'],
    ['an option on a language that does not run', step(SH, fence('js verify')), 'sh or zx'],
  ],
  'fence-option': [
    ['a zx cell on a host', cell('zx host=a'), 'shell cell'],
    ['a misspelt option', cell('sh verfy'), ':3:7: '],
    ['a repeated option', cell('sh exit=1 exit=0'), 'twice'],
    ['a value on a flag', cell('sh verify=false'), 'takes no value'],
    ['a space after the equals sign', cell('sh timeout= 5s'), 'timeout=10m'],
    ['an open quote', cell('sh title="a verify'), 'not closed'],
    ['an action that would repeat', cell('sh within=1m'), 'needs "verify"'],
    ['stable with no within', cell('sh verify stable=5s'), 'needs "within"'],
    ['keep with no capture', cell('sh keep'), 'needs "capture"'],
    ['a misspelt mode', judged('abesnt'), '"absent"'],
    ['two modes', judged('exact regex'), 'one mode'],
    ['an unknown stream', judged('stream=stder'), '"stderr"'],
    ['rows outside a table', judged('rows=3'), 'expect table'],
    ['rows that are no number', judged('table rows=few', 'A: b'), '"few"'],
    [
      'tty on a block whose cell is read already',
      step(fence('sh capture=A'), fence('expect tty')),
      'would also change',
    ],
    ['stderr of a tty cell', step(fence('sh tty'), fence('expect stream=stderr')), 'always empty'],
  ],
  'option-value': [
    ['a host that ssh would read as an option', cell('sh host=-oProxyCommand'), 'host='],
    ['a duration with no unit', cell('sh timeout=30'), '"30"'],
    ['stable as long as within', cell('sh verify within=1m stable=60s'), 'shorter'],
    ['an impossible exit code', cell('sh exit=256'), '"256"'],
  ],
  'stray-expect': [
    ['an expect with no cell', step(fence('expect'), SH), 'found none'],
    ['an expect outside a step', blocks(step(SH), fence('expect')), 'outside any step'],
    ['an expect after norun', step(SH, fence('sh norun'), fence('expect')), 'line 7'],
    ['an expect after another language', step(SH, fence('python'), fence('text'), fence('expect')), 'line 7'],
  ],
  'unclosed-fence': [
    ['a fence that takes in a step', blocks(step('```sh\ntrue'), tag('Step', 'title="B"', SH)), '"</Step>"'],
    ['a fence that takes in an expect', step('```sh\ntrue', fence('expect')), '"```expect"'],
    ['a fence that ends with its quote', step('> ```sh\n> true'), 'found none'],
    ['a fence that takes in the rest', step('```sh\ntrue'), ':3:1: '],
  ],
  'broken-fence': [['two backticks', step(SH, '``expect\nup\n``'), 'three backticks']],
  'expect-block': [
    ['a bad pattern', judged('regex', 'ok\n(${A}'), ':9:1: '],
    ['bad JSON', judged('json', '{ok: true}'), 'strict JSON'],
    ['a JSON key with two values', judged('json', '{"a": 1, "a": 2}'), 'Duplicate key'],
    ['a bad range', judged('semver', 'latest'), '"latest"'],
    ['a range that lets all through', judged('semver', '1.2 ||'), 'version range'],
    ['a table line with no column', judged('table', 'Ready'), 'COLUMN: pattern'],
    ['a bad range in a table', judged('table', 'V: semver new'), '"new"'],
  ],
  template: [['shell syntax in a block', judged('absent', '${A:-x}'), '"${A:-x}"']],
  condition: [
    ['a condition with two parts', stepWith('when="A == b && C"'), 'NAME == text'],
    ['a single equals sign', stepWith('when="A = b"'), 'NAME == text'],
    ['quoted text', stepWith(`when="A == 'b'"`), 'Remove the quotes'],
    ['a name with no braces', stepWith('when="A == $B"'), '${B}'],
    ['a choice compared with no option', input(SITE, stepWith('when="SITE == eats"')), '"east"?'],
    ['a choice used as a flag', input(SITE, stepWith('when="SITE"')), 'SITE == east'],
    ['a boolean compared with yes', input('GO: { type: boolean }', stepWith('when="GO == yes"')), 'true, false'],
  ],
  'variable-name': [
    ['an input with a dash', input('my-host: {}'), ':3:3: '],
    ['a list written as a value', each('item="A" of="${B}"'), 'name alone'],
    ['an item named as its list', each('item="A" of="A"'), 'its own'],
  ],
  'reserved-name': [
    ["a capture into one of Stepgate's names", cell('sh capture=STEPGATE_RUN_DIR'), 'Stepgate'],
    ['an item that the shell owns', each('item="UID" of="B"'), 'the shell'],
  ],
  'front-matter': [
    ['a near miss of a key', front('input: {}'), '"inputs"?'],
    ['a repeated key', front('requires: {}\nrequires: {}'), ':3:1: '],
    ['an unquoted range', front('requires:\n  jq: >=1.6'), 'quote'],
    ['a bad range', front('requires:\n  jq: new'), '"new"'],
    ['requirements as a list', front('requires: [jq]'), 'found a list'],
    ['an unknown key of a requirement', front('requires:\n  jq: { rnage: "2" }'), '"range"?'],
    ['an unknown key of an input', input('A: { patern: x }'), '"pattern"?'],
    ['an unknown type', input('A: { type: numbr }'), '"number"?'],
    ['a flag that is not true or false', input('A: { secret: yes }'), '"yes"'],
    ['a choice with no options', input('A: { type: choice }'), 'options'],
    ['a default of the wrong type', input('A: { type: ip, default: x }'), '"x"'],
    ['a bad pattern', input('A: { pattern: "(", default: x }'), 'JavaScript pattern'],
    ['front matter below a blank line', `\n${front('requires:\n  jq: "2"')}`, 'very first line'],
    ['TOML', `+++\na = 1\n+++\n\n${step(SH)}`, 'TOML'],
  ],
  owes: [['a debt to no later step', stepWith('owes="b"'), 'later step']],
}

for (const [rule, cases] of Object.entries(ERRORS)) {
  test.each(cases)(`${rule} is reported for %s`, (_, text, words) => {
    const errors = parse(text).diagnostics.filter((found) => found.severity === 'error' && found.rule === rule)
    expect(errors.map(formatDiagnostic).join('\n')).toContain(words)
  })
}

test.each([
  ['commented-gate', step(SH, '{/* <Confirm>x</Confirm> */}')],
  ['stray-expect', step(SH, fence('text'), fence('expect'))],
  ['idle-check', cell('sh verify exit=any')],
  ['template', judged('absent', '$HOST')],
  ['expect-block', judged('absent', 'a ... b')],
  ['misplaced', '<Confirm>x</Confirm>'],
])('%s is only a warning where the text may be meant', (rule, text) => {
  expect(parse(text).diagnostics).toMatchObject([{ severity: 'warning', rule }])
})

test('all mistakes are reported at once, in the order of the text', () => {
  const { diagnostics } = parse(front('input: 1', tag('Step', 'title="A" wen="B"', fence('sh verfy'), '{x}')))
  expect(diagnostics.map(({ place, rule }) => `${place.line}:${place.column} ${rule}`)).toEqual([
    '2:1 front-matter',
    '5:17 attribute',
    '7:7 fence-option',
    '11:1 expression',
  ])
})

test('a syntax error brings no advice that is meant for .md files', () => {
  expect(parse(step('a <3 b', SH)).diagnostics).toMatchObject([{ rule: 'syntax', place: { line: 3 } }])
})
