import { expect, test } from 'vitest'
import { parseInputsFile } from '../../src/runbook/front-matter/inputs-file.ts'
import { checkInput, resolveInputs } from '../../src/plan/inputs.ts'
import type { Input } from '../../src/plan/plan.ts'

const input = (spec: Partial<Input>): Input => ({
  ...{ name: 'A', type: 'string', secret: false, optional: false, askLater: false },
  ...spec,
})

test.each<[Partial<Input>, string[], string[]]>([
  [{}, ['$(x) "y"\nz'], ['', ' ', 'a\0']],
  [{ type: 'number' }, ['0', '-1.50'], ['1e3', '0x1', '1 ', 'NaN']],
  [{ type: 'boolean' }, ['true', 'false'], ['yes', 'True']],
  [{ type: 'choice', options: ['east'] }, ['east'], ['East']],
  [{ type: 'semver' }, ['1.30', 'v1.2.3-rc.1+b5'], ['latest', '1.2.3.4', '>=1', '1.2\n']],
  [{ type: 'ip' }, ['127.0.0.1', '::1'], ['127.0.0.256', '127.0.0', '127.0.0.01', ':::1', 'abc']],
  [{ type: 'path' }, ['/a b'], ['a\nb']],
  [{ pattern: 'a|b' }, ['a', 'b'], ['ab', 'a\nb']],
  [{ type: 'list', pattern: 'n\\d' }, ['n1\nn2\n'], ['n1\nx', '\n']],
  [{ type: 'number', optional: true }, [''], [' ']],
])('an input %j takes %j and refuses %j', (spec, good, bad) => {
  expect([...good, ...bad].filter((value) => checkInput(input(spec), value) === undefined)).toEqual(good)
})

test('a problem quotes the value, unless it is secret', () => {
  expect(checkInput(input({ type: 'number' }), 'ten')).toBe('A must be a number, not "ten".')
  expect(checkInput(input({ type: 'number', secret: true }), 'ten')).toBe('A must be a number.')
})

test('inputs end as values, as missing or as problems, and a later one waits', () => {
  const specs = [
    input({ name: 'SITE', default: 'east' }),
    input({ name: 'NOTE', optional: true }),
    input({ name: 'constructor' }),
    input({ name: 'PULL', askLater: true }),
    input({ name: 'EARLY', askLater: true }),
    input({ name: 'COUNT', type: 'number' }),
  ]
  expect(resolveInputs(specs, { STIE: 'west', EARLY: '1', COUNT: 'x' })).toEqual({
    values: { SITE: 'east', NOTE: '', EARLY: '1' },
    missing: [specs[2]],
    problems: [
      { name: 'STIE', message: 'This runbook has no input named STIE. Did you mean "SITE"?' },
      { name: 'COUNT', message: 'COUNT must be a number, not "x".' },
    ],
  })
})

test.each([
  ['a.yaml', 'TO: 1.30\nHOSTS: [a, no]\nNOTE:'],
  ['a.json', '{\n\t"TO":1.30,\n\t"HOSTS":["a","no"],"NOTE":""\n}'],
  ['a.env', '# site\r\n\r\nexport TO=1.30 # why\r\nHOSTS="a\\nno"\r\nNOTE='],
  ['values', "TO = 1.30\nHOSTS='a\nno'\nNOTE= # none\n"],
])('the inputs in %s keep their spelling', (file, text) => {
  expect(parseInputsFile(text, file)).toEqual({ TO: '1.30', HOSTS: 'a\nno', NOTE: '' })
})

test('nothing in a .env file is expanded', () => {
  const values = parseInputsFile('A=$HOME#x=y\nB="say \\"$(hi)\\" # c"', '.env')
  expect(values).toEqual({ A: '$HOME#x=y', B: 'say "$(hi)" # c' })
})

test.each([
  ['a.env', 'A=1\nB="open\nC=3'],
  ['a.env', 'A=1\njust words'],
  ['a.env', 'A=1\nA=2'],
  ['a.yaml', 'A: 1\nA: 2'],
  ['a.yaml', 'A: 1\nB: { c: d }'],
  ['a.json', '{"A": 1,\n"B": null}'],
  ['a.json', '{"A": 1,\n"B": ["a", null]}'],
  ['a.json', '{"A": 1,\n"B": ["a\\nb"]}'],
])('a mistake in %s is refused with its line: %j', (file, text) => {
  expect(() => parseInputsFile(text, file)).toThrow(`${file}:2: `)
})

test.each(['a.json', 'a.yaml', 'a.env'])('%s is refused if it is empty, and not for having only a comment', (file) => {
  for (const text of ['', '\uFEFF \r\n']) expect(() => parseInputsFile(text, file)).toThrow(`${file} is empty`)
  expect(parseInputsFile('# Nothing differs here.\n', file)).toEqual({})
})

test('a no-break space that spoils a line of YAML is named', () => {
  expect(() => parseInputsFile('A: 1\nB:\u00A02\nC: 3\n', 'a.yaml')).toThrow(/^a.yaml:2: .*no-break space/)
})
