import { expect, test } from 'vitest'
import { namesAlwaysAssigned } from '../../src/plan/assignments.ts'
import type { Cell } from '../../src/plan/plan.ts'
import { fold } from '../../src/run/fold/fold.ts'
import type { RunEvent } from '../../src/run/state/events.ts'
import { lookupFor } from '../../src/run/state/lookup.ts'
import { book, sh, step, tag } from '../support/runbook.ts'
import { World } from './world.ts'

test.each([
  ['A=1; export B="$(cat "a b")" # it\'s C=1\nD=${A:-x}', ['A', 'B', 'D']],
  ['echo "if so"\nA=$(if true; then echo $((1 + 2)); fi)', ['A']],
  ['A=1 program', []],
  ['false &&\nA=1', []],
  ['true ||\n# Why not.\nA=1', []],
  ['A=1 | cat\nB=1 &', []],
  ['echo \\\nA=1', []],
  ['echo "\nA=1\n"', []],
  ['A=1\nif false; then\nB=1\nfi', ['A']],
  ['test -e x || exit 0\nA=1', []],
  ['false && {\nA=1\n}', []],
  ['(\nA=1\n)', []],
  ['set_it() {\nA=1\n}', []],
  ['cat <<END\nA=1\nEND', []],
])('%j certainly assigns %j', (code, names) => {
  expect(namesAlwaysAssigned({ lang: 'sh', code } as Cell)).toEqual(names)
})

test.each([
  [2, '{"a":"old"}'],
  [3, '{"a":null}'],
])('in a journal of version %i, a pass that set nothing collects %s', async (version, collected) => {
  const loop = tag('Each', { item: 'HOST', of: 'HOSTS', collect: 'SEEN' }, step('pass', sh('true')))
  const steps = [step('first', sh('SEEN=old')), loop, step('last', sh('true'))]
  const world = new World(book('inputs:\n  HOSTS: { type: list }', ...steps), { HOSTS: 'a' })
  await world.ask('run', 'first')
  await world.end('passed')
  await world.end('passed')
  const changes = { variables: { SEEN: { value: 'old', exported: false } } }
  const stored = world.events.map((event): RunEvent => {
    if (event.type === 'created') return { ...event, version }
    return event.type === 'cell-ended' && event.attempt === 1 ? { ...event, changes } : event
  })
  const state = fold(stored)
  expect(lookupFor(state, state.stepRuns.get('last')!)('SEEN')).toBe(collected)
})
