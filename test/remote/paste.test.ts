import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { startReader } from '../paste/reader.ts'
import { book, fence, log, sh, step } from '../support/runbook.ts'
import { hasSshd, type Sshd, startSshd } from './sshd.ts'

describe.skipIf(!hasSshd())('a pasted cell with host=', () => {
  let sshd: Sshd
  beforeAll(async () => void (sshd = await startSshd()))
  afterAll(() => sshd?.stop())

  test('shows its host, runs there with the values that it names, and is judged without the login’s chatter', async () => {
    const TEXT = `é "q" 's' $(touch ran) \\`
    const reader = await startReader(
      book(
        'inputs:\n  WHERE:\n  TEXT:',
        step('a', sh('printf %s "$TEXT${OWN-}"; test "$SSH_CONNECTION"', 'host=${WHERE} capture=BACK')),
        step(
          'b',
          sh('made=here'),
          sh('echo "$made"; printf warn >&2', 'host=${WHERE}'),
          fence('expect exact', 'here'),
          fence('expect exact stream=stderr', 'warn'),
        ),
        step('c', sh('echo one; echo two >&2', 'host=${WHERE} tty'), fence('expect exact', 'one\ntwo')),
        step('d', sh('test -t 1; touch mark', 'host=jumped'), log('"$BACK"')),
      ),
      { inputs: { WHERE: 'posix@node', TEXT }, env: { PATH: sshd.PATH, OWN: 'mine' } },
    )
    expect(reader.copy()).toContain('#### code on posix@node')
    await reader.finish()
    expect([reader.box.read('log'), reader.box.read('mark'), sshd.read('mark')]).toEqual([`${TEXT}\n`, undefined, ''])
    await expect.poll(sshd.processes).toEqual([])
  })

  test('fails where it did not connect or was cut off, unless an action names 255', async () => {
    const reboot = 'sleep 0.5; echo >> started; sleep 300'
    const cells = [
      sh('touch ran', 'host=down exit=255'),
      sh('touch ran\nif', 'host=node exit=any'),
      sh(reboot, 'host=wired exit=any'),
      sh(reboot, 'host=wired exit=255'),
    ]
    const reader = await startReader(book('', step('a', ...cells)), { env: { PATH: sshd.PATH } })
    const cutOff = async (started: string) => {
      const result = reader.next()
      await expect.poll(() => sshd.read('started')).toBe(started)
      sshd.wire.cut()
      return result
    }
    for (const [run, message] of [
      [() => reader.next(), 'Could not reach down'],
      [() => reader.next(), 'syntax error'],
      [() => cutOff('\n'), 'was lost'],
    ] as const) {
      expect(await run()).toMatchObject({
        outcome: message === 'was lost' ? 'unknown' : 'failed',
        message: expect.stringContaining(message),
      })
      reader.override()
    }
    expect((await cutOff('\n\n')).outcome).toBe('passed')
    expect([reader.box.read('ran'), sshd.read('ran')]).toEqual([undefined, undefined])
  })
})
