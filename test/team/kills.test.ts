// Kills `handoff` and `take`, or takes the repository away under them, at seeded points.
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { SCALED, runsOf } from '../support/seed.ts'
import { team } from './team.ts'

/** Each fault strikes at one of the command's calls to git. */
const FAULTS = {
  'killed before': 'kill -9 $PPID; exit 1',
  'killed during': 'kill -9 $PPID; exec $GIT "$@"',
  'killed after': '$GIT "$@"; kill -9 $PPID',
  'answer lost': '$GIT "$@" >/dev/null; exit 128',
  'out of reach': 'exit 128',
}
const fault = fc.record({
  what: fc.constantFrom(...Object.keys(FAULTS)),
  // The push is where a run changes hands, so most faults strike there.
  at: fc.constantFrom('push', 'push', 'push', 'ls-remote', 'fetch', 'fast-import'),
})
const move = fc.record({
  who: fc.constantFrom('day', 'night', 'third'),
  command: fc.constantFrom('take', 'take', 'handoff'),
  fault: fc.option(fault, { freq: 3 }),
})

test('no kill or outage leaves two live copies of a run, or none that can be recovered', SCALED, async () => {
  await fc.assert(
    fc.asyncProperty(fault, fc.array(move, { minLength: 2, maxLength: 4 }), async (first, moves) => {
      const { box, person, halfDone, withGit } = team()
      const id = await halfDone()
      const everybody = ['day', 'night', 'third'].map((name) => person(name))
      const liveCopies = async () => {
        const lists = await Promise.all(everybody.map((each) => each.does('runs', '--json')))
        return everybody.filter((_, at) => JSON.parse(lists[at]!).some(({ handOff }) => !handOff))
      }
      for (const { who, command, fault } of [{ who: 'day', command: 'handoff', fault: first }, ...moves]) {
        const script = fault && `[[ $2 == ${fault.at} ]] && ((PPID > 1)) || exec $GIT "$@"; ${FAULTS[fault.what]}`
        await person(who, script ? withGit(script) : {}).run(command, id)
        expect((await liveCopies()).length).toBeLessThan(2)
      }
      for (const each of everybody) await each.run('take', id)
      const live = await liveCopies()
      expect(live).toHaveLength(1)
      const { exit, stdout } = await live[0]!.finish(id)
      expect([exit, box.read('log')], stdout).toEqual([0, 'first\nsecond kept\n'])
    }),
    runsOf(16),
  )
})
