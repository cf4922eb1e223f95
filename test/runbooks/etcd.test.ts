import { describe, expect, test } from 'vitest'
import { checkOf } from './check-of.ts'

const RUNBOOK = 'bcm-etcd-rolling-update/index.mdx'
/** These differ only in their last digit, which a 64-bit float would lose. */
const IDS = ['ffffffffffffffff', 'fffffffffffffffe', 'fffffffffffffffd']
const url = (n: number) => `https://node${n}.test:2379`

type Row = Record<string, string>

/** As `--write-out table` draws it. */
function boxed(rows: Row[]) {
  const columns = Object.keys(rows[0])
  const rule = `+${columns.map(() => '-'.repeat(62)).join('+')}+`
  const line = (cells: string[]) => `| ${cells.map((cell) => cell.padStart(60)).join(' | ')} |`
  return [rule, line(columns), rule, ...rows.map((row) => line(columns.map((name) => row[name]))), rule, ''].join('\n')
}

const members = (first: Row = {}, count = 3) =>
  boxed(
    IDS.slice(0, count).map((ID, n) => ({
      ...{ ID, STATUS: 'started', NAME: `node${n}`, 'CLIENT ADDRS': url(n), 'IS LEARNER': 'false' },
      ...(n === 0 && first),
    })),
  )

/** The second member leads. */
const statuses = (first: Row = {}, second: Row = {}, count = 3) =>
  boxed(
    IDS.slice(0, count).map((ID, n) => ({
      ...{ ENDPOINT: url(n), ID, VERSION: '3.5.22', 'IS LEADER': String(n === 1) },
      ...{ 'RAFT TERM': '2', 'RAFT INDEX': '100', ERRORS: '' },
      ...[first, second][n],
    })),
  )

describe('the members', () => {
  const check = checkOf(RUNBOOK, 'baseline', 'IS LEARNER', { ACCEPT_OUTAGE: 'false' })

  test('must all have started, and vote', () => {
    expect(check(members())).toBe('passed')
    expect(check(members({ STATUS: 'unstarted' }))).toContain('unstarted')
    expect(check(members({ 'IS LEARNER': 'true' }))).toContain('IS LEARNER')
  })

  test.each([1, 2])('may be %i only if the outage is accepted', (count) => {
    expect(check(members({}, count))).toContain('ACCEPT_OUTAGE')
    expect(check(members({}, count), { ACCEPT_OUTAGE: 'true' })).toBe('passed')
  })

  test.each(['a 1 h1 u1\na 2 h2 u2', 'a 1 h1 u1\nb 2 h1 u2'])('may not share a name or a host: %j', (addresses) => {
    expect(checkOf(RUNBOOK, 'baseline', 'host of its own')(addresses)).toContain('Not true: Each member has a name')
  })
})

describe('the baseline', () => {
  const check = checkOf(RUNBOOK, 'baseline', 'under its own ID', { MEMBERS: members() })

  test('may have mixed versions, and a member that also advertises localhost', () => {
    const MEMBERS = members({ 'CLIENT ADDRS': `https://localhost:2379,${url(0)}` })
    expect(check(statuses({ VERSION: '3.5.25' }), { MEMBERS })).toBe('passed')
  })

  test.each([
    ['a member that does not answer', statuses({}, {}, 2), 'answers under its own ID'],
    ['another member at an address', statuses({ ID: IDS[1] }), 'answers under its own ID'],
    ['an alarm', statuses({ ERRORS: 'alarm:NOSPACE' }), 'alarm:NOSPACE'],
    ['a member on 3.4', statuses({ VERSION: '3.4.23' }), '3.4.23'],
    ['two leaders', statuses({ 'IS LEADER': 'true' }), 'one leader'],
    ['no leader', statuses({}, { 'IS LEADER': 'false' }), 'one leader'],
    ['a member in an older term', statuses({ 'RAFT TERM': '1' }), 'one leader'],
  ])('is refused with %s', (_, output, reason) => expect(check(output)).toContain(reason))
})

describe('the gate before a member is touched', () => {
  const check = checkOf(RUNBOOK, 'install', 'gone back', { BASELINE: statuses() })

  test('compares versions and log positions as numbers', () => {
    expect(check(statuses({ VERSION: '3.5.100', 'RAFT INDEX': '1000' }))).toBe('passed')
  })

  test.each<Row>([{ ID: 'e' }, { ENDPOINT: url(9) }, { VERSION: '3.5.9' }, { 'RAFT INDEX': '99' }])(
    'closes on a member with %j',
    (change) => expect(check(statuses(change))).toContain('Not true: Each member of the baseline'),
  )
})

describe('the package', () => {
  test('has the checksum, in either case, and an empty one passes nothing', () => {
    const check = checkOf(RUNBOOK, 'package', 'checksum')
    const verdicts = ['ABC1', 'abc1', 'abc', ''].map((PACKAGE_CHECKSUM) => check('abc1\n', { PACKAGE_CHECKSUM }))
    expect(verdicts.map((verdict) => verdict === 'passed')).toEqual([true, true, false, false])
  })

  const check = checkOf(RUNBOOK, 'package', 'FLOOR', { FLOOR: '3.5.24' })

  test('must be cm-etcd', () => {
    expect(check('cm-etcd\t3.5.24-1', { VERSION: '3.5.24' })).toBe('passed')
    expect(check('etcd\t3.5.24-1', { VERSION: '3.5.24' })).toContain('Not true: The package is cm-etcd')
  })

  test.each(['3.5.22', '3.5.3', '3.6.0', '3.5.24~rc1', '3.5.25~rc1', ''])('may not hold etcd "%s"', (VERSION) => {
    expect(check('cm-etcd\tany', { VERSION })).not.toBe('passed')
  })
})

test("a cluster is gone only if cmsh's table lacks its whole label", () => {
  const check = checkOf(RUNBOOK, 'remove', 'is gone', { FAILED_CLUSTER: 'one' })
  expect([check('Name (key)\n-----\n'), check('Name (key)\n-----\none-two  1.32')]).toEqual(['passed', 'passed'])
  expect(check('Name (key)\n-----\none   1.32')).toContain('Not true: The cluster is gone')
  expect(check('Unable to connect')).toContain('Not true: cmsh has printed its table')
})
