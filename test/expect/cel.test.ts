import { describe, expect, test } from 'vitest'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { fence, sh, step } from '../support/runbook.ts'
import { verdictOf } from './verdict-of.ts'

const node = (name: string, version: string, ready = 'True') => ({
  metadata: { name },
  status: {
    version,
    conditions: [
      { type: 'Pressure', status: 'False' },
      { type: 'Ready', status: ready },
    ],
  },
})
const NODES = JSON.stringify({ items: [node('cp-1', 'v1.34.3'), node('w-7', 'v1.33.9', 'False')] })
const TABLE = 'NAME   ROLE      LAG\ndb-1   primary   0\ndb-2   replica   1000\n'
const VALUES = {
  N: '2',
  NONE: '',
  MAX: '200',
  RANGE: '1.34.x',
  BASE: '{"id":9372538179322589801}',
  LIST: 'a\nb\n',
  TABLE,
}
const cel = (body: string, output: string, allowEmpty = false) => verdictOf('cel', body, output, { allowEmpty }, VALUES)

describe('true expressions pass', () => {
  test.each([
    ['size(json.items) == int(vars.N)', NODES],
    ['json.items.all(n,\n  // A comment may stand inside.\n  n.status.version.startsWith("v"))  // And after.', NODES],
    ['json.items.map(n, n.metadata.name) == ["cp-1", "w-7"]', NODES],
    ['json.items.map(n, n.metadata.name == "w-7", n.status.version) == ["v1.33.9"]', NODES],
    ['has(json.items[0].metadata) && !has(json.items[0].spec)', NODES],
    ['json.items.all(n, !n.?spec.unschedulable.orValue(false))', NODES],
    ['cel.bind(first, json.items[0], satisfies(first.status.version, vars["RANGE"]))', NODES],
    ['json.id == fromJson(vars.BASE).id && json.id != 9372538179322589800u', '{"id":9372538179322589801}'],
    ['json.a == 1.0 && json.b < 1 && json.a in [1, 2] && -json.a < 0', '{"a":1,"b":0.5}'],
    ['json.a == null && json.b != null', '{"a":null,"b":"x"}'],
    ['json.constructor == 1 && size(json) == 1 && "constructor" in json', '{"constructor":1}'],
    ['json == {"a": [1], "b": {"c": "d"}} && json.all(key, key in ["a", "b"])', '{"b":{"c":"d"},"a":[1]}'],
    ['size(json.items) == 0 || json.items.all(n, n.ready)', '{"items":[]}'],
    ['type(json.a) == string && type(json) == map', '{"a":"x"}'],
    ['timestamp(json.at) > timestamp("2026-01-01T00:00:00Z") + duration("1h")', '{"at":"2026-01-02T00:00:00Z"}'],
    ['lines.map(l, timestamp(l)).max() == timestamp(1)', '1970-01-01T01:00:01.000000000+01:00\n1970-01-01T00:00:00Z'],
    ['documents.map(d, d.id).distinct() == [1, 2]', '{"id":1}\n{\n "id":2}{"id":1}'],
    ['lines == fromLines(vars.LIST) && fromLines(vars.NONE) == []', '\x1b[1ma\x1b[0m\r\n\r\nb'],
    ['rows.exists_one(r, r.ROLE == "primary") && rows[1]["LAG"] == "1000"', TABLE],
    ['fromTable(vars.TABLE) == rows && fromTable(vars.TABLE)[1].ROLE == "replica"', TABLE],
    ['text.contains("${N}") && has(vars.N) && !has(vars.OTHER)', '${N}'],
  ])('%s', (body, output) => expect(cel(body, output).message).toBe('Every expression is true.'))
})

describe('what standard CEL would let through fails, and says why', () => {
  test.each([
    ['true', ' \n', 'there was no output'],
    ['json.items.all(n, n.ready)', '{"items":[]}', 'json.items is empty'],
    ['json.all(key, false)', '{}', 'json is empty'],
    ['!json.items.exists_one(n, true)', '{"items":[]}', 'is empty'],
    ['size(json.items.filter(n, n.broken)) == 0', '{"items":[]}', 'json.items is empty'],
    ['json.items.filter(n, false).all(n, false)', NODES, 'is empty'],
    ['cel.bind(l, json.items, l.all(n, false))', '{"items":[]}', 'l is empty'],
    ['rows.all(r, false)', 'NAME   ROLE', 'rows is empty'],
    ['json.redy || true', '{"ready":1}', 'json has no "redy". Its keys are ["ready"]'],
    ['!(json.redy && false)', '{"ready":1}', 'no "redy"'],
    ['json.exists(n, n.up)', '[{"up":true},{"name":"b"}]', 'for "b", n has no "up"'],
    ['!json.all(n, n.up)', '[{"up":false},{}]', 'for item 2,'],
    ['vars.OTHER != "x"', 'x', 'OTHER is not set'],
    ['json.a != 0', '{"a":"0"}', 'compares text with a number: "0" and 0'],
    ['json.a != "false"', '{"a":false}', 'compares a bool with text'],
    ['json.a != 0', '{"a":null}', 'compares null with a number'],
    ['json.a != [1]', '{"a":["1"]}', 'compares text with a number'],
    ['!(json.a in [1, 2])', '{"a":"1"}', 'compares text with a number'],
    ['!(1 in json)', '{"1":true}', 'compares a number with text'],
    ['json.?a != "x"', '{"a":"x"}', /optional|overload/],
    ['!has(json.error)', 'null', 'json is null'],
    ['!has(json.error)', '"error"', 'which has no "error"'],
    ['!json.?error.hasValue()', '[]', 'which has no "error"'],
    ['int(vars.NONE) < 5', 'x', '"" is not a number'],
    ['double(lines[0]) != 0.0', 'NaN', '"NaN" is not a number'],
    ['double(json.a) / 0.0 != 1.0', '{"a":0}', 'not a finite number'],
    ['text.contains(vars.NONE)', 'x', 'is given empty text'],
    ['rows.all(r, r.LAG < vars.MAX)', TABLE, 'as text. Use int()'],
    ['!satisfies(text, "1.x")', 'unknown', 'does not hold exactly one version'],
    ['satisfies(text, vars.NONE)', '1.2.3', 'Expected a version range'],
    ['json.ready', '{"ready":"true"}', 'which is not a bool'],
    ['json.a == 1', '{"a":2,"a":1}', 'not JSON'],
    ['json.a == 1', '{"a":1}\nError: cut short', 'not JSON'],
    ['documents.all(d, d.a == 1)', '{"a":1}{"a":', 'not JSON'],
    ['size(fromTable(vars.NONE)) == 0', 'x', /table/],
    ['json[2] != 1', '[1]', 'json has no 2'],
    ['rows.all(r, r.A == "1")', 'A   A\n2   1', 'two columns of one name'],
  ])('%s on %j', (body, output, reason) => {
    const { ok, message } = cel(body, output)
    expect(ok).toBe(false)
    expect(message).toMatch(reason)
  })

  test('allow-empty allows an empty list, and never an empty output', () => {
    expect([cel('json.all(n, false)', '[]', true).ok, cel('lines.all(l, false)', '', true).ok]).toEqual([true, false])
  })
})

describe('a failure names the expression, the item and the values', () => {
  test.each([
    [
      '// Each is new.\njson.items.all(n,\n  satisfies(n.status.version, vars.RANGE))',
      NODES,
      'Not true: Each is new. Expected json.items.all(n, satisfies(n.status.version, vars.RANGE)), but for "w-7", n.status.version is "v1.33.9" and vars.RANGE is "1.34.x".',
    ],
    [
      'json.items.all(n, n.status.conditions.exists(c, c.type == "Ready" && c.status == "True"))',
      NODES,
      'for "w-7", "Ready", c.status is "False".',
    ],
    ['!json.items.exists(n, n.status.version.contains("33"))', NODES, 'for "w-7", n.status.version is "v1.33.9".'],
    ['size(json.items) == 3', NODES, 'but size(json.items) is 2.'],
    [
      'rows.all(r, r.ROLE == "primary" || int(r.LAG) < 100)',
      TABLE,
      'for "db-2", r.ROLE is "replica" and int(r.LAG) is 1000.',
    ],
    ['rows.exists_one(r, r.NAME != "")', TABLE, 'holds for 2 of the 2 items in rows.'],
    ['(json.a + 1) * 2 == 1', '{"a":1}', 'Expected (json.a + 1) * 2 == 1, but (json.a + 1) * 2 is 4.'],
  ])('%s', (body, output, message) => expect(cel(body, output).message).toContain(message))

  test('every expression is marked', () => {
    expect(cel('true\nfalse\ntrue', 'x').expected.map(({ mark }) => mark)).toEqual(['match', 'mismatch', 'match'])
  })
})

describe('a mistake is found on reading, with its place', () => {
  const found = (text: string) =>
    parseRunbook(text, 'a.mdx').diagnostics.map(
      (it) => `${it.severity} ${it.place.line}:${it.place.column} ${it.reason} ${it.remedy}`,
    )

  test.each([
    ['true\njson.all(n,\n  n.a ==)', /^error 10:9 This is not valid CEL/],
    ['jsno.a == 1', /^error 8:1 .*Did you mean "json"/],
    ['json.a == TARGET', /^error 8:11 .*Write vars.TARGET/],
    ['json.a == ${TARGET}', /^error 8:11 .*vars.NAME/],
    ['json.a.contians("x")', /^error 8:\d+ .*contians/],
    ['vars.N > 2', /^error .*int\(vars.NAME\)/],
    ['size(lines)', /^error .*its type is int/],
    ['vars[text] == "x"', /^error .*name of a variable/],
    ['has(json)', /^error .*field in has/],
    ['// Only this.', /^error 7:1 Expected an expression/],
    ['!text.contains("${NODE}")', /^warning .*Write vars.NODE/],
  ])('%s', (body, mistake) =>
    expect(found(step('a', sh('true'), fence('expect cel', body)))).toEqual([expect.stringMatching(mistake)]),
  )

  test('a condition sees no output', () => {
    const text = `<Step id="a" title="A" when="cel: json.a == 1">\n\n${sh('true')}\n\n</Step>`
    expect(found(text)).toEqual([expect.stringMatching(/^error 1:35 .*json/)])
  })
})
