import { describe, expect, test } from 'vitest'
import { checkOf, table } from './check-of.ts'

const RUNBOOK = 'tuppr-upgrade/index.mdx'

describe('a plan', () => {
  const plans = (...rows: string[]) =>
    table('NAME|KIND|TALOS|GENERATION|SEEN|PHASE|REASON', ...rows.map((row) => `${row}|<none>`))

  test.each([
    ['talos-east|TalosUpgrade|v1.12.6|2|2|Completed', 'passed'],
    ['talos-west|TalosUpgrade|v1.12.6|2|2|Completed', 'still asks for the version'],
    ['talos-east|KubernetesUpgrade|v1.12.6|2|2|Completed', 'still asks for the version'],
    ['talos-east|TalosUpgrade|v1.11.6|2|2|Completed', 'still asks for the version'],
    ['talos-east|TalosUpgrade|v1.12.6|2|1|Completed', 'has seen the plan'],
    ['talos-east|TalosUpgrade|v1.12.6|1|<none>|<none>', 'has seen the plan'],
  ])('has ended only for the version that was asked for, once tuppr has seen it: %s', (row, verdict) => {
    const check = checkOf(RUNBOOK, 'talos', 'has ended', { PLAN_PREFIX: 'talos-', ZONE: 'east', TALOS: '1.12.6' })
    expect(check(plans(row))).toContain(verdict)
  })

  test.each([
    ['WaitingForImage', 'passed'],
    ['NodeUnreachable', 'passed'],
    ['PrePulling', 'Not true'],
    ['<none>', 'Not true'],
  ])('that is Pending is watched only while it can move: %s', (reason, verdict) => {
    const check = checkOf(RUNBOOK, 'talos', 'has ended', { PLAN_PREFIX: 'talos-', ZONE: 'east', TALOS: '1.12.6' })
    expect(check(plans('talos-east|TalosUpgrade|v1.12.6|2|2|Pending').replace('<none>', reason))).toContain(verdict)
  })

  test.each(['Pending', 'Rebooting', 'MaintenanceWindow', 'Failed'])('that is %s keeps the queue busy', (phase) => {
    const check = checkOf(RUNBOOK, 'queue', 'queue is empty')
    expect(check(plans())).toBe('passed')
    expect(check(plans('a|TalosUpgrade|v1|1|1|Completed', `b|TalosUpgrade|v1|1|1|${phase}`))).toContain('for "b"')
  })

  test('may reach past its own zone only with the same version', () => {
    const check = checkOf(RUNBOOK, 'queue', 'outside its zone', { TALOS: '1.12.6' })
    const reaching = (talos: string) => [{ name: 'other', talos, alsoSelects: ['node/w'], leavesOut: [] }]
    expect(check(reaching('v1.12.6'))).toBe('passed')
    expect(check(reaching('v1.11.6'))).toContain('Not true: No plan wants another Talos')
  })
})

test.each([
  ['east west', '2', 'cp2|west', 'passed'],
  ['east', '1', 'cp2|west', 'Every node is in one of the ZONES'],
  ['east west wets', '1', 'cp2|west', 'at least PARALLELISM nodes'],
  ['east west West', '1', 'cp2|West', "part of a plan's name"],
  ['east west', '3', 'cp2|west', 'at least PARALLELISM nodes'],
  ['east west', '2', 'cp2|east', 'No two control planes'],
])('the zones "%s" with PARALLELISM %s and the node %s', (zones, PARALLELISM, node, verdict) => {
  const NODES = table('NAME|ROLES', 'cp1|control-plane', 'cp2|control-plane', 'e|<none>', 'w1|<none>', 'w2|<none>')
  const check = checkOf(RUNBOOK, 'survey', 'ZONES', { NODES, PARALLELISM, ZONES: zones.replaceAll(' ', '\n') })
  expect(check(table('NAME|ZONE', 'cp1|east', 'e|east', 'w1|west', 'w2|west', node))).toContain(verdict)
})
