import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { infoOf, propose } from '../../src/expect/propose.ts'
import { blocks, fence, parse, step } from '../runbook/write.ts'

const VALUES = { NODE: 'db-1', TO: '1.30.2' }

test.each([
  ['active\n', 'lines', 'active'],
  ['3\n', 'number', '== 3'],
  [
    'Saved 4.2 MB from db-1 at 2027-01-04T02:15:00Z in 1.5s, id 8e9e05c52164694d\n',
    'lines',
    'Saved ... from ${NODE} at ... in ..., id ...',
  ],
  ['db-10 has token [secret] and ${x}\n', 'lines', 'db-10 has token ... and $${x}'],
  [
    'NAME   STATUS   AGE   VERSION\na      Ready    5d    v1.30.2\nb      Ready    17h   v1.30.2\n',
    'table',
    'STATUS: Ready\nVERSION: v${TO}',
  ],
  [
    '{"health":"true","took":"8.1ms","count":4,"member":{"name":"db-1"}}',
    'json',
    '{\n  "health": "true",\n  "member": {\n    "name": "${NODE}"\n  }\n}',
  ],
  [
    '{"items":[{"name":"one","status":{"phase":"Running","v":"v1.30.2"}},{"name":"two","status":{"phase":"Running","v":"v1.30.2"}}]}',
    'cel',
    'json.items.all(each, each.status.phase == "Running")\njson.items.all(each, each.status.v == "v" + vars.TO)',
  ],
])('%j gives a block of %s', (output, mode, body) => {
  expect(propose(output, VALUES)).toEqual({ mode, body })
})

test.each(['', '\n', '2027-01-04 02:15:00\n', '[secret]\n', '-----\n'])('%j has nothing to expect', (output) => {
  expect(propose(output, VALUES)).toBeUndefined()
})

test('whatever the output, a proposal is a block that the parser accepts', async () => {
  const piece = fc.constantFrom(
    '\n',
    '  ',
    'NAME',
    'Ready',
    ': ',
    '{',
    '}',
    '[',
    ']',
    '"a"',
    ':',
    ',',
    '$',
    '${',
    '...',
    '|',
    '+-',
    'db-1',
    '12',
    'semver ',
  )
  const property = fc.property(fc.array(piece, { maxLength: 25, size: 'max' }), (pieces) => {
    const proposal = propose(pieces.join(''), VALUES)
    const found = proposal ? parse(step(blocks(fence('sh'), fence(infoOf(proposal), proposal.body)))).diagnostics : []
    expect(found.filter(({ severity }) => severity === 'error')).toEqual([])
  })
  await fc.assert(property, { seed: 1, numRuns: 1500 })
})
