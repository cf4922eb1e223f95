// A host's sessions stay open between its cells, and no cell can tell.
import fs from 'node:fs'
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest'
import { book, fence, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { inTerminal, KEY } from '../support/terminal.ts'
import { hasSshd, type Sshd, startSshd } from './sshd.ts'

describe.skipIf(!hasSshd())('sessions that are kept open', () => {
  let sshd: Sshd
  /** A folder of the account's that no login reads, so that writing in it is no reason to open new sessions. */
  const work = (name = '') => sshd.file(`work/deep/${name}`)
  const read = (name: string) => sshd.read(`work/deep/${name}`)
  beforeAll(async () => {
    sshd = await startSshd()
    fs.mkdirSync(work(), { recursive: true })
    for (const folder of [sshd.file('work'), work()]) fs.chmodSync(folder, 0o777)
  })
  afterAll(() => sshd?.stop())
  afterEach(() => {
    sshd.wire.mend()
    for (const name of fs.readdirSync(work())) fs.rmSync(work(name), { recursive: true })
    for (const name of ['environment', '.bashrc']) fs.rmSync(sshd.file(name), { force: true })
  })

  const here = () => {
    const box = sandbox()
    box.env.PATH = sshd.PATH
    return box
  }
  const there = (code: string, options = '', host = 'node') => sh(`cd work/deep\n${code}`, `host=${host} ${options}`)
  const until = (file: string) => `until test -e ${file}; do sleep 0.05; done`
  const passes = async (...cells: string[]) => {
    const { exit, messages } = await here().runText(book('', step('a', ...cells)))
    expect([exit, messages]).toEqual([0, ''])
  }
  /** These put a cell in sessions that have been checked once already. */
  const WARM = [there('true'), there('true')]

  test('cells share them, and each has a bash of its own and only its own output', async () => {
    const cells = Array.from({ length: 12 }, (_, n) => [
      there(
        `echo "$PPID $$" >>ids; test -z "\${left-}"; left=1; printf out${n}; printf err${n} >&2`,
        n % 2 ? 'tty' : '',
      ),
      fence('expect exact', n % 2 ? `out${n}err${n}` : `out${n}`),
      ...(n % 2 ? [] : [fence('expect exact stream=stderr', `err${n}`)]),
    ])
    await passes(...cells.flat())
    const ids = read('ids')!.trim().split('\n')
    expect(new Set(ids).size).toBe(12)
    // Any process that this machine's init adopts meanwhile is a reason to open new ones.
    expect(new Set(ids.map((line) => line.split(' ')[0])).size).toBeLessThan(12)
    await expect.poll(sshd.processes).toEqual([])
  })

  test('a value, and a variable that ssh sends, reach no later cell', async () => {
    const look = `if grep -qa wal''nut /proc/{$$,$PPID}/environ || [[ $(set) == *wal''nut* ]]; then false; fi`
    await passes(
      sh('export A_TOKEN=walnut-$((7700 + 41)) LC_NOTE=walnut'),
      there('test "$A_TOKEN" -a "$(printenv LC_"NO"TE)"', '', 'sending'),
      sh('export LC_NOTE=other'),
      there(`${look}; test "$(printenv LC_"NO"TE)" = other`, '', 'sending'),
      there('test "$A_TOKEN"', '', 'sending'),
      there(look, '', 'sending'),
    )
  })

  test.each(['', 'tty'])('a job in a session of its own cannot write into later output (%s)', async (tty) => {
    const job = `(setsid sh -c 'trap "" PIPE; ${until('go')}; echo late; echo late >&2; touch wrote' &); echo up`
    await passes(
      ...WARM,
      there(job, tty),
      fence('expect', 'up'),
      there(`touch go; ${until('wrote')}; echo own`, tty),
      fence('expect exact stream=both', 'own'),
    )
  })

  test('a job under nohup outlives the timeout of a later cell', async () => {
    await passes(
      ...WARM,
      there(`nohup sh -c '${until('go')}; touch lived' >/dev/null 2>&1 &`),
      there('if mkdir hung; then sleep 300; fi', 'verify timeout=1s within=1m every=100ms'),
      there(`touch go; ${until('lived')}`),
    )
  })

  test('a timeout stops a cell in sessions that were kept', async () => {
    const cell =
      'if mkdir hung; then sleep 300 & echo $! >job; wait; fi; ! kill -0 "$(<job)" || grep -q ") Z" "/proc/$(<job)/stat"'
    await passes(...WARM, there(cell, 'verify timeout=1s within=1m every=100ms'))
  })

  test.each(['stty -echo', 'stty cols 17', `perl -MFcntl -e 'fcntl(STDIN, F_SETFL, O_NONBLOCK)'`])(
    'the terminal is as new after `%s`',
    async (change) => {
      const look = '{ stty -a; grep flags /proc/self/fdinfo/0 | grep -c 4...$ || :; }'
      await passes(there(`${look} >before`), there(change), there(`${look} >after`))
      expect(read('after')).toBe(read('before'))
      expect(read('after')).toContain('-ixon')
    },
  )

  test('keys that one cell did not read do not answer the next', async () => {
    const box = here()
    const cells = [
      there('echo "wor""king"; until read -t 0; do sleep 0.05; done'),
      there('read -rp "Su""re? " answer; echo "$answer" >answer'),
    ]
    box.write('book.mdx', book('', step('a', ...cells)))
    const person = inTerminal(box, ['run', 'book.mdx', '--yes'])
    await person.answer('working', `y${KEY.enter}`)
    await person.answer('Sure? ', `n${KEY.enter}`)
    expect([await person.exit, read('answer')]).toEqual([0, 'n\n'])
  })

  test.each([
    ['written', 'echo STAGE=two >~/environment'],
    ['copied back with its old time', 'echo STAGE=two >old; touch -d 2001-01-01 old; cp -p old ~/environment'],
  ])('a cell sees an environment file that was %s, and runs once', async (_, change) => {
    const look = there('printenv "STA"GE >>seen')
    await passes(there('echo STAGE=one >~/environment'), look, look, there(change), look)
    expect(read('seen')).toBe('one\none\ntwo\n')
  })

  test('a cell sees a change to a file that the profile reads', async () => {
    const look = there('printenv "STA"GE >>seen')
    const profile = 'mkdir tool; echo "export STA""GE=one" >tool/env; echo ". $PWD/tool/env" >~/.bashrc'
    await passes(there(profile), look, look, there('echo "export STA""GE=two" >tool/env'), look)
    expect(read('seen')).toBe('one\none\ntwo\n')
  })

  test('new groups lead to a new login, and another change does not', async () => {
    // This sshd cannot change an account's groups, so a stand-in for `id` gives them.
    const id = `printf '#!/bin/sh\\ncat ~/groups\\n' >id; chmod +x id; echo 1 >~/groups; echo "PATH=$PWD:$PATH" >~/environment`
    await passes(there(id))
    const login = there('echo "$SSH_CONNECTION" >>logins')
    await passes(login, there('touch ~/groups'), login, there('echo 1 2 >~/groups'), login)
    const [first, second, third] = read('logins')!.split('\n')
    expect([second === first, third === first, Boolean(third)]).toEqual([true, false, true])
  })

  test.each(['cut', 'forget'] as const)('an action runs once after an idle connection is lost (%s)', async (how) => {
    const box = here()
    // The pause is the least that a host takes to restart.
    const between = sh(`touch idle; ${until('lost')}; sleep 1.1`)
    const result = box.runText(
      book('', step('a', there('true', '', 'wired'), between, there('echo once >>ran', '', 'wired'))),
    )
    await expect.poll(() => box.read('idle')).toBe('')
    sshd.wire[how]()
    box.write('lost', '')
    expect([(await result).steps, read('ran')]).toEqual([{ a: 'passed' }, 'once\n'])
  })

  test('an action whose answer is lost is unknown, and is not sent again', async () => {
    const box = here()
    const cells = [there('true', '', 'wired'), there('echo once >>ran; sleep 300', '', 'wired')]
    const result = box.runText(book('', step('a', ...cells)))
    await expect.poll(() => read('ran')).toBe('once\n')
    sshd.wire.cut()
    expect([(await result).steps, read('ran')]).toEqual([{ a: 'unknown' }, 'once\n'])
  })

  test('30 hosts behind one jump host are all reached at once', async () => {
    const together = there('touch "at-$N"; until set -- at-*; (($# == 30)); do sleep 0.5; done', '', 'jumped-${N}')
    const loop = tag('Each', { item: 'N', of: 'ALL', parallel: '30' }, step('a', together))
    const before = sshd.logins()
    const { exit, messages } = await here().runText(book('', step('list', sh('seq 30', 'capture=ALL')), loop))
    expect([exit, messages, sshd.logins() - before]).toEqual([0, '', 60])
    await expect.poll(sshd.processes).toEqual([])
  })
})
