import { describe, expect, test } from 'vitest'
import { release, requireOneRun, requireWithinReach, route } from '../../runbooks/lib/versions.mjs'

const pair = (text: string) => {
  const [talos, kubernetes] = text.split('/')
  return { talos, kubernetes }
}
const minor = (version: string) => Number(version.split('.')[1])

describe('the path of an upgrade', () => {
  test.each([
    ['1.11.6/1.33.5', '1.12.6/1.34.3'],
    ['1.11.6/1.34.3', '1.12.6/1.35.0'],
    ['1.11.2/1.33.5', '1.11.6/1.33.5'],
    ['1.9.5/1.31.2', '1.10.0/1.31.2'],
    ['1.11.6/1.33.5', '1.11.6/1.34.3'],
  ])('from %s to %s is one run', (from, to) => {
    expect(() => requireOneRun(pair(from), pair(to))).not.toThrow()
  })

  test.each([
    [
      '1.11.6/1.34.3',
      '1.13.4/1.36.1',
      /2 runs.*\n +1. Talos 1.12.x with Kubernetes 1.35.x\n +2. Talos 1.13.4 with Kubernetes 1.36.1/,
    ],
    ['1.12.6/1.32.1', '1.12.6/1.34.3', /2 runs/],
    ['1.11.6/1.29.9', '1.12.6/1.30.1', /1. Talos 1.11.6 with Kubernetes 1.30.1/],
    ['1.11.6/1.34.3', '1.11.6/1.35.0', /supports Kubernetes 1.29 to 1.34, not 1.35.0/],
    ['1.11.6/1.34.3', '1.11.5/1.34.3', /downgrade/],
    ['1.11.6/1.34.3', '1.12.6/1.33.5', /downgrade/],
    ['1.11.6/1.34.3', '1.11.6/1.34.3', /already runs/],
    ['1.14.4/1.37.1', '1.15.0/1.37.1', /Talos 1.15.* is not in the table/],
    ['1.8.4/1.31.1', '1.9.5/1.31.1', /Talos 1.8.* is not in the table/],
  ])('from %s to %s is refused', (from, to, reason) => {
    expect(() => requireOneRun(pair(from), pair(to))).toThrow(reason)
  })

  test('between any two supported pairs moves by one minor at most, and is supported at every moment', () => {
    // Each Talos supports the six minors that end 23 above its own.
    const fits = (talos: string, kubernetes: string) =>
      [18, 19, 20, 21, 22, 23].includes(minor(kubernetes) - minor(talos))
    const pairs = [9, 10, 11, 12, 13, 14].flatMap((talos) =>
      [18, 19, 20, 21, 22, 23].map((gap) => pair(`1.${talos}.1/1.${talos + gap}.1`)),
    )
    for (const from of pairs) {
      for (const to of pairs.filter(
        (it) => minor(it.talos) >= minor(from.talos) && minor(it.kubernetes) >= minor(from.kubernetes),
      )) {
        const runs = route(from, to)
        const bad = runs.filter((run, at) => {
          const last = runs[at - 1] ?? from
          const moves = [minor(run.talos) - minor(last.talos), minor(run.kubernetes) - minor(last.kubernetes)]
          return (
            moves.some((move) => move < 0 || move > 1) ||
            !fits(run.talos, last.kubernetes) ||
            !fits(run.talos, run.kubernetes)
          )
        })
        expect({ from, bad, end: runs.at(-1) }).toEqual({ from, bad: [], end: to })
      }
    }
  })

  test('may start from nodes that are half upgraded, if none has a minor to skip', () => {
    const to = pair('1.12.6/1.33.5')
    expect(() => requireWithinReach([to, pair('1.11.6/1.33.5')], to)).not.toThrow()
    expect(() => requireWithinReach([to, pair('1.10.7/1.33.5')], to)).toThrow('takes 2 runs')
  })

  test('takes only whole releases, with or without their v', () => {
    expect(release('v1.12.6', 'It')).toBe('1.12.6')
    for (const text of ['1.12', '1.13.0-beta.1', '2.0.0', '', 'NixOS 25.05'])
      expect(() => release(text, 'It')).toThrow('whole release')
  })
})
