// Checks as people write them in a hurry. Each gets the meaning that was intended, or is stopped with the remedy.
import { describe, expect, test } from 'vitest'
import { judge } from '../../src/expect/judge.ts'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { fence, sh, step } from '../support/runbook.ts'
import { verdictOf } from './verdict-of.ts'

const VALUES = { STATE: 'inactive\n', NODE: 'web-1', NONE: '', FLOOR: '1.30' }
const cel = (body: string, output: string, allowEmpty = false) =>
  verdictOf('cel', body, `${output}\n`, { allowEmpty }, VALUES)

/** Each row is a check, an output that it is to pass, and one that it is to catch. */
function tellsApart(rows: [string, string, string][], allowEmpty = false) {
  test.each(rows)('%s passes on %j, and not on %j', (body, good, bad) => {
    expect(cel(body, good, allowEmpty).message).toBe('Every expression is true.')
    expect(cel(body, bad, allowEmpty).ok).toBe(false)
  })
}

/** A check that is stopped has no answer, so its opposite fails too. */
function stops(rows: [string, string, string][]) {
  test.each(rows)('%s is stopped on %j', (body, output, remedy) => {
    expect([cel(body, output).ok, cel(`!(${body})`, output).ok]).toEqual([false, false])
    expect(cel(body, output).message + cel(`!(${body})`, output).message).toContain(remedy)
  })
}

function holds(bodies: string[]) {
  test.each(bodies)('%s', (body) => expect(cel(body, 'x').message).toBe('Every expression is true.'))
}

describe('the final line ends of text decide nothing', () => {
  tellsApart([
    ['text == "active"', 'active\r\n', 'inactive'],
    ['text == "active\\n"', 'active', 'active\nfailed'],
    ['text != "inactive"', 'active', 'inactive'],
    ['text != "inactive\\n"', 'active', 'inactive\n\n'],
    ['text != vars.STATE', 'active', 'inactive'],
    ['!(text in ["failed\\n", "inactive"])', 'active', 'failed'],
    ['cel.bind(t, text.lowerAscii(), t != "null\\n")', 'v2', 'NULL'],
    ['!text.endsWith("failed")', 'a: ok', 'a: failed'],
    ['!text.endsWith("failed\\n")', 'a: ok', 'a: failed'],
    ['!text.contains(" down\\n")', 'a downloaded', 'a up\nb down'],
    ['!text.matches("down\\\\n")', 'a downloaded', 'a up\nb down'],
    ['!text.matches("down\\\\s")', 'a downloaded', 'a up\nb down'],
    ['!text.matches("\\\\D")', '12', '12a'],
    ['text.split("\\n").all(l, l.matches("\\\\w\\\\s"))', 'a b', 'a b\nc'],
    ['int(text) < 3', '2', '3'],
  ])
})

describe('letter case and blanks do not hide a match', () => {
  tellsApart([
    ['json.up != "False"', '{"up":"true"}', '{"up":"false"}'],
    ['!("1 Degraded" in lines)', '   2 Healthy', '   1   Degraded'],
    ['!(vars.NODE in lines)', 'web-2', 'web-1 '],
    ['text == "True" || text == "true"', 'true', 'TRUE'],
    ['bytes(text) != bytes("Backup")', 'backup', 'Backup'],
    ['lines[0] != lines[1]', 'a\nA', 'a\na'],
  ])
  stops([['text == "Down"', 'down', 'Use lowerAscii() or trim()']])
})

describe('texts have no order, except ISO times of one form', () => {
  stops([
    ['lines[0] >= lines[1]', 'v1.9.3+k3s1\nv1.30.0+k3s1', 'satisfies()'],
    ['lines[0] < lines[1]', '10m30s\n5m0s', 'duration()'],
    ['lines[0] < lines[1]', '2 GB\n70 kB', 'quantity()'],
    ['lines[0] >= lines[1]', '0/9000000\n0/10000000', 'as text'],
    ['lines[0] < lines[1]', 'null\n2026-01-31', 'as text'],
    ['lines[0] < lines[1]', '2026-01-31T09:00:00-08:00\n2026-01-31T12:00:00+00:00', 'timestamp()'],
    ['lines[0] < lines[1]', '2026-01-31T12:00:00.5Z\n2026-01-31T12:00:00Z', 'timestamp()'],
    ['lines.max() == "9"', '9\n10', 'int()'],
    ['lines.min() == "10"', '9\n10', 'int()'],
  ])
  tellsApart([
    ['text >= "2026-01-31"', '2026-02-01', '2025-12-31'],
    ['lines.max() < "2026-02-01T00:00:00Z"', '2026-01-31T23:59:59Z', '2026-01-01T00:00:00Z\n2026-02-01T00:00:00Z'],
    ['quantity(text).isGreaterThan(quantity("900Mi"))', '2Gi', '900M'],
    ['quantity(text.replace(" ", "").replace("B", "")) < quantity("500k")', '20 kB', '2.1 GB'],
    ['lines.map(l, quantity(l)).sum() <= quantity("1")', '250m\n0.75', '250m\n751m'],
    ['duration(text) > duration("5m")', '2d3h', '4m59s'],
    ['duration(text) < duration("500ms")', '128.610364ms', '2.0013s'],
    ['json.max() - json.min() < 5 && json.sum() > 100', '[62, 63]', '[62, 42]'],
  ])
  stops([
    ['quantity(text) > quantity("1")', '20 kB', 'is not a quantity'],
    ['duration(text) < duration("1h")', '<unknown>', 'is not a duration'],
    ['timestamp(text) < now', '2026-01-31 12:00:00', 'a time with a zone'],
    ['timestamp(text) < now', '2026-02-30T12:00:00Z', 'a time with a zone'],
    ['lines.sum() == 3', '1\n2', 'sum() adds numbers'],
  ])
})

test.each([
  ['2026-01-31T00:00:01Z', '2026-01-31T00:00:00Z'],
  ['2026-01-31 02:00:00.5+01', '2026-01-31 00:30:00+01'],
  ['Sat 2026-01-31 01:00:00 UTC', 'Fri 2026-01-30 01:00:00 UTC'],
  ['Sat, 31 Jan 2026 01:00:00 GMT', 'Fri, 30 Jan 2026 01:00:00 GMT'],
  ['Jan 31 01:00:00 2026 GMT', 'Jan  3 01:00:00 2026 GMT'],
])('a backup of %s is less than a day old, and one of %s is not', (fresh, stale) => {
  const body = 'now - timestamp(text) < duration("1d")\nint(now) - int(timestamp(text)) < 86400'
  const place = { file: 'a.mdx', line: 1, column: 1 }
  const isFresh = (stdout: string) =>
    judge(
      { mode: 'cel', body, stream: 'stdout', allowEmpty: false, place },
      { stdout, stderr: '', both: stdout },
      () => undefined,
      Date.parse('2026-02-01T00:00:00Z'),
    ).ok
  expect([fresh, stale].map(isFresh)).toEqual([true, false])
})

describe('a time in the future has no age', () => {
  stops([
    ['now - timestamp(text) < duration("1d")', '2200-01-01T00:00:00Z', 'in the future'],
    ['(now - timestamp(text)).getHours() < 24', '2200-01-01T00:00:00Z', 'in the future'],
    ['timestamp(text) > now - duration("1d")', '2200-01-01T00:00:00Z', 'in the future'],
    ['now - duration("1d") <= timestamp(text)', '2200-01-01T00:00:00Z', 'in the future'],
    ['timestamp(text) + duration("1d") > now', '2200-01-01T00:00:00Z', 'in the future'],
    ['cel.bind(cutoff, now - duration("1d"), timestamp(text) > cutoff)', '2200-01-01T00:00:00Z', 'in the future'],
    ['int(now) - json.at < 3600', '{"at":1769904000000}', 'in the future'],
  ])
  holds(
    [
      'timestamp("2200-01-01T00:00:00Z") - now > duration("30d")',
      'timestamp("2200-01-01T00:00:00Z") > now + duration("30d")',
      'now - (now + duration("30s")) < duration("1m")',
    ].map((body) => `text == "x" && ${body}`),
  )
})

describe('a division of integers leaves no remainder', () => {
  stops([
    ['json.bad / json.total < 0.05', '{"bad":9,"total":10}', 'Write double(a) / double(b)'],
    ['uint(json.bad) / 10u == 0u', '{"bad":9}', 'leaves a remainder'],
    ['json.bad / json.total == 0', '{"bad":0,"total":0}', 'divides 0 by 0'],
  ])
  tellsApart([
    ['double(json.bad) / double(json.total) < 0.05', '{"bad":1,"total":100}', '{"bad":9,"total":10}'],
    ['json.up > (json.all - json.all % 2) / 2', '{"up":2,"all":3}', '{"up":2,"all":4}'],
  ])
})

describe('a pattern means what it does in RE2', () => {
  tellsApart([
    ['!text.matches("error [[:digit:]]+")', 'error d]', 'error 503'],
    ['!text.matches("[^[:alnum:]-]")', 'web-1', 'web_1'],
    ['!text.matches(r"\\ANAME")', 'ANAME\nNAME', 'NAME  AGE'],
    ['!text.matches(r"failed\\z")', 'failedz', 'ok\nfailed'],
    ['!text.matches(r"\\pL")', '12', '1é'],
    ['!text.matches(r"\\p{Greek}")', 'a', 'λ'],
    ['!text.matches(r"\\Q1.2\\E")', '1x2', '1.2'],
    ['!text.matches("(?i)unhealthy")', 'healthy', 'UNHEALTHY'],
    ['!text.matches("(?m)^ERROR")', 'no ERROR', 'started\nERROR disk'],
    ['!text.matches("^Warning:")', 'a\nb', 'a\nWarning: b'],
    ['!text.matches("(?s)begin.*lost")', 'lost begin', 'begin\nlost'],
    ['text.matches("^.$")', '😀', 'ab'],
  ])
  stops([
    ['text.matches("^ERROR")', 'started\nERROR disk', 'Start the pattern with (?m)'],
    ['text.matches("ok$")', 'a ok\nb failed', 'Start the pattern with (?m)'],
    ['text.matches("[:digit:]")', '5', 'Write [[:digit:]]'],
    ['text.matches(r"a\\Z")', 'a', 'Use the syntax of RE2'],
    ['text.matches(r"\\<up\\>")', 'up', 'the edge of a word'],
    ['text.matches("\\bup")', 'up', 'backspace'],
    ['text.matches("a{,2}")', 'a', 'Write {0,2}'],
    ['text.matches("a(?i)b")', 'aB', 'at the very start'],
  ])
})

describe('a verdict rests on at least one item', () => {
  const [one, none] = ['{"items":[{"up":true,"parts":[1]}]}', '{"items":[]}']
  const hollow = '{"items":[{"up":false,"parts":[]}]}'
  const rows: [string, string, string][] = [
    ['size(json.items.map(p, p.up).filter(up, !up)) == 0', one, none],
    ['size(json.items.map(p, p.up).distinct()) <= 1', one, none],
    ['!(false in json.items.map(p, p.up))', one, none],
    ['json.items.map(p, size(p.parts)).sum() < 5', one, none],
    ['documents.all(d, d.items.all(n, n.up))', `${none}${one}`, `${none}${none}`],
    ['documents.all(d, !d.items.exists(n, !n.up))', one, none],
    ['json.items.all(p, p.parts.all(n, n > 0))', one, hollow],
    ['size(json.items.filter(p, p.up).filter(p, p.parts == [])) == 0', one, hollow],
    ['json.items.filter(p, p.up) == json.items.filter(p, p.parts != [])', one, hollow],
  ]
  tellsApart(rows)
  test.each(rows)('allow-empty lets %s through', (body, _, empty) => expect(cel(body, empty, true).ok).toBe(true))

  tellsApart([
    ['json.items.all(p, !p.parts.exists(n, n == 1))', hollow, one],
    ['json.items.filter(p, !p.up).map(p, p.parts) == []', one, none],
    ['json.items.all(p, size(p.parts) == 0 || p.parts.all(n, n > 1))', hollow, one],
    ['!(text in fromLines(vars.NONE)) && text == "a"', 'a', 'b'],
  ])

  test('a check that is false says which item broke it, whatever else is empty', () => {
    expect(cel('json.items.all(p, p.parts.all(n, n > 0) && p.up)', hollow).message).toContain('p.up is false')
  })

  tellsApart(
    [
      ['rows.all(r, r.STATUS == "Ready")', 'NAME   STATUS', 'web-1   NotReady'],
      ['rows.all(r, r.STATUS == "Ready")', 'NAME   STATUS', 'No resources found'],
      ['size(rows) == 0', 'NAME   STATUS', 'error: connection refused'],
      ['size(rows) == 0', ' name | lag\n------+-----\n(0 rows)', 'web-1   NotReady'],
    ],
    true,
  )
})

describe("a vendor's suffix is a build, and a pre-release is never guessed at", () => {
  const BUILDS = ['v1.29.3-eks-1', 'v1.29.3-eks-a737599', '1.29.3-gke.1200', 'v1.29.3+k3s1', '1.29.3-100-generic']
  test.each(BUILDS)('%s is 1.29.3', (version) => {
    expect(cel('satisfies(text, ">=1.29.3 <1.30") && !satisfies(text, ">=1.30")', version).ok).toBe(true)
    expect(['1.29.3', '>1.29.3'].map((range) => verdictOf('semver', range, version).ok)).toEqual([true, false])
  })
  stops([
    ['satisfies(text, "<1.30")', 'v1.29.3-rc.1', 'name one in the range'],
    ['satisfies(text, ">=" + vars.FLOOR)', 'v1.30.0-rc.1+k3s1', 'the pre-release'],
    ['satisfies(text, ">=1.30")', '1.30.0-rc.1-gke.5', 'the pre-release'],
    ['satisfies(text, ">=1.30")', '1.30.0-next.1', 'Cut the suffix off'],
    ['satisfies(text, ">=1.30.2-eks-3")', '1.30.2-gke.9', 'as in 1.30.2+gke.9'],
  ])
  tellsApart([
    ['!satisfies(text, ">=1.30")', '1.28.0-rc.1', '1.30.0'],
    ['satisfies(text, ">=1.30.0-rc9")', '1.30.0-rc10', '1.30.0-rc2'],
    ['satisfies(text, ">=1.30.2-gke.900")', '1.30.2-gke.1200', '1.30.2-gke.80'],
    ['satisfies(text.split("-")[0], ">=1.30")', '1.30.0-rc.1', '1.29.0-rc.1'],
  ])
})

describe('values are those of standard CEL, or there is none', () => {
  holds([
    'timestamp("2026-01-31T12:00:00.000000001Z") > timestamp("2026-01-31T12:00:00Z")',
    'string(timestamp("2026-01-31T13:00:00.000000001+01:00")) == "2026-01-31T12:00:00.000000001Z"',
    'timestamp("2026-07-01T23:30:00Z").getHours("Europe/Paris") == 1',
    'duration("1s") + duration("1ns") != duration("1s")',
    'size("😀é") == 2 && "😀ab".indexOf("b") == 2 && "😀ab".substring(1, 2) == "a"',
    '"ÉA".lowerAscii() == "Éa" && "éa".upperAscii() == "éA"',
    '"a,b,c".split(",", 2) == ["a", "b,c"] && "aaa".replace("a", "$&", 2) == "$&$&a"',
    'bytes("é") == b"\\xc3\\xa9"',
    '{1: "a"}[dyn(1u)] == "a"',
    'cel.bind(now, 1, now == 1)',
  ])
  stops([
    ['json + 1 > 0', '9223372036854775807', 'overflow'],
    ['-json > 0', '-9223372036854775808', 'too large'],
    ['json.sum() > 0', '[9223372036854775807, 1]', 'too large'],
    ['int(json) > 0', '1e19', 'too large'],
    ['json == 9007199254740992.0', '9007199254740993', 'less than a double can hold'],
    ['size({1: "a", 1: "b"}) == 1', 'x', 'twice'],
    ['size({1.5: "a"}) == 1', 'x', 'cannot be a key'],
    ['string(b"\\xff") == text', 'x', 'not valid'],
    ['b"é" == bytes(text)', 'é', 'only ASCII'],
  ])
})

test('distinct() copes with 50,000 names', () => {
  const names = Array.from({ length: 50_000 }, (_, at) => `node-${at}`).join('\n')
  expect(cel('size(lines.distinct()) == 50000', `${names}\nnode-7`).ok).toBe(true)
})

test.each([
  ['lines[0] >= "v1.30.0"', /^error .*would order text.*satisfies\(\)/],
  ['text.matches("[:digit:]")', /^error .*Write \[\[:digit:]]/],
  ['duration(text) < duration("1 day")', /^error .*is not a duration/],
  ['satisfies(text, "newest")', /^error .*version range/],
  ['json.bad / json.total < 0.05', /^warning .*double\(a\) \/ double\(b\)/],
  ['double(json.bad) / double(json.total) < 0.05 && text > "2026-01-31"', /^$/],
])('reading the file foresees what becomes of %s', (body, found) => {
  const { diagnostics } = parseRunbook(step('a', sh('true'), fence('expect cel', body)), 'a.mdx')
  expect(diagnostics.map(({ severity, reason, remedy }) => `${severity} ${reason} ${remedy}`).join()).toMatch(found)
})
