import { expect, test } from 'vitest'
import { book, sh, step } from '../support/runbook.ts'
import { inEachWay } from './ways.ts'

inEachWay(({ follow }) => {
  test('a cell gets env, and the run’s id', async () => {
    const head =
      'inputs:\n  CLUSTER: {}\nenv:\n  CONFIG: ${STEPGATE_RUNBOOK_DIR}/kube/${CLUSTER}\n  OF_RUN: run-${STEPGATE_RUN_ID}'
    const cell = sh(
      '[[ $CONFIG == /?*"/kube/a b" && $OF_RUN == "run-$STEPGATE_RUN_ID" ]]; echo "${#STEPGATE_RUN_ID}" >id',
    )
    const { failures, read } = await follow(book(head, step('a', cell)), { CLUSTER: 'a b' })
    expect(failures).toEqual({})
    expect(Number(read('id'))).toBeGreaterThan(15)
  })

  test('a runbook with no inputs has its env too', async () => {
    const { read } = await follow(book('env:\n  PLACE: east', step('a', sh('echo "$PLACE" > place'))))
    expect(read('place')).toBe('east\n')
  })
})
