import fs from 'node:fs'
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest'
import { book, fence, log, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { inTerminal, KEY } from '../support/terminal.ts'
import { hasSshd, PASSPHRASE, type Sshd, startSshd } from './sshd.ts'

describe.skipIf(!hasSshd())('over a real sshd', () => {
  let sshd: Sshd
  beforeAll(async () => void (sshd = await startSshd()))
  afterAll(() => sshd?.stop())
  afterEach(() => {
    sshd.wire.mend()
    for (const name of ['ran', 'started', 'cleaned', 'go']) fs.rmSync(sshd.file(name), { force: true })
  })

  const here = () => {
    const box = sandbox()
    box.env.PATH = sshd.PATH
    return box
  }
  const one = (...body: string[]) => book('', step('a', ...body), step('b', log('next')))
  const started = () => expect.poll(() => sshd.read('started')).toBe('')

  test('a variable that plain Markdown reads on a host is an input, and what a cell sets there stays there', async () => {
    const box = here()
    box.write(
      'a.md',
      [sh('THERE=1', 'host=node'), sh('echo "$TENANT $THERE"', 'host=node capture=SAID'), log('$SAID')].join('\n\n'),
    )
    const run = (...args: string[]) => box.run(['run', 'a.md', '--yes', ...args], { TENANT: 'one' })
    expect(await run()).toMatchObject({ exit: 2, stderr: expect.stringContaining('Nothing sets THERE') })
    expect([(await run('--input', 'THERE=two')).exit, box.read('log')]).toEqual([0, 'one two\n'])
  })

  test.each([
    ['node', [1]],
    ['jumped', [2]],
    ['bare@node', [1]],
    // Here a session takes a login, and any process that init adopts meanwhile is a reason to open new sessions.
    ['sockets@node', [2, 3, 4]],
  ])('awkward values reach %s and come back unchanged, with %j logins', async (host, logins) => {
    const box = here()
    const text = `-n é "q" 's' $(touch ran) \`touch ran\` \\ \\n !! *\n\ttwo\r\x03\x04\x1b[0m\n~.\n${'x'.repeat(90_000)}`
    const before = sshd.logins()
    const result = await box.runText(
      book(
        'inputs:\n  TEXT:\n  WHERE:',
        step('a', sh(`list=(one 'two words')\nbytes=$'\\xff\\xfe'`)),
        step(
          'b',
          sh('printf %s "$TEXT"; echo warning >&2', 'host=${WHERE} capture=BACK'),
          fence('expect exact stream=stderr', 'warning'),
        ),
        step(
          'c',
          sh(`[[ $SSH_CONNECTION && \${list[1]} == 'two words' && $bytes == $'\\xff\\xfe' ]]`, 'host=${WHERE}'),
        ),
        step('d', sh('printf %s "$BACK" > back')),
      ),
      ['--input', `TEXT=${text}`, '--input', `WHERE=${host}`],
    )
    expect(result.messages).toBe('')
    expect(box.read('back')).toBe(text)
    expect(sshd.read('ran')).toBeUndefined()
    expect(logins).toContain(sshd.logins() - before)
    await expect.poll(() => [...box.processes(), ...sshd.processes()]).toEqual([])
  })

  test.each(['', 'capture=SEEN'])('a secret that the cell sets on the host is masked (%s)', async (options) => {
    const box = here()
    const cell = sh('KEY="walnut-$((7700 + 41))"; echo "made $KEY"; echo "$KEY" >&2', `host=node ${options}`)
    const { id, exit, stderr } = await box.runText(book('secrets: [KEY]', step('a', cell)))
    expect([exit, stderr]).toEqual([0, expect.stringContaining('made [secret]')])
    expect(stderr + (await box.run(['report', id, '--format', 'json'])).stdout).not.toContain('nut-7741')
  })

  test('on the host too, an undeclared secret is masked, and one that is set twice is withheld', async () => {
    const make = '$(echo "walnut-$((7700 + 41))-$RANDOM" | tee /dev/stderr)'
    const cells = [`api_token=${make}; echo "made $api_token"`, `B_TOKEN=${make}; B_TOKEN=`].map((code) =>
      sh(code, 'host=node'),
    )
    const { exit, stderr } = await here().runText(book('', step('a', ...cells)))
    expect([exit, stderr]).toEqual([0, expect.stringMatching(/made \[secret\][^]*withheld/)])
    expect(stderr).not.toContain('nut-7741')
  })

  test.each([
    'declare -A A_TOKEN=([a]=walnut-$((7700 + 41)) [b]=other-$RANDOM); echo "made ${A_TOKEN[a]}"',
    'URL="postgres://app:walnut-$((7700 + 41))@db.test/x"; echo "made ${URL:15:11}"',
  ])('on the host too, the secret of `%s` is masked', async (code) => {
    const { exit, stderr } = await here().runText(book('', step('a', sh(code, 'host=node'))))
    expect([exit, stderr]).toEqual([0, expect.stringContaining('made [secret]')])
  })

  test('a later cell cannot wait for a job that was left on the host', async () => {
    const steps = [step('a', sh('sleep 60 &', 'host=node')), step('b', sh('wait', 'host=node'))]
    expect((await here().runText(book('', ...steps))).steps).toEqual({ a: 'passed', b: 'failed' })
  })

  test('a cell gets only the values that it names, passes on only its capture, and is on record with its host', async () => {
    const box = here()
    const result = await box.runText(
      book(
        '',
        step('a', sh('export NAMED=1 UNNAMED=2 password=3 PATH=$PATH:/local\ngreet() { :; }')),
        step(
          'b',
          sh(
            'echo "$NAMED password ${INHERITED-}$(env | grep -ci -e unnamed -e ^password)"\n[[ $PATH != */local && $PWD == "$HOME" ]]\nif type greet; then false; fi\nexport NAMED=changed; cd /',
            'host=node capture=SAID',
          ),
        ),
        step('c', log('"$SAID $NAMED"')),
      ),
      [],
      { INHERITED: 'here' },
    )
    expect(box.read('log')).toBe('1 password 0 1\n')
    expect(result.stderr).toContain('action · sh · on node')
    const record = JSON.parse((await box.run(['report', result.id, '--format', 'json'])).stdout)
    expect(record.attempts.map(({ host }: { host?: string }) => host)).toEqual([undefined, 'node', undefined])
    expect((await box.run(['report', result.id, '--format', 'md'])).stdout).toContain('on node')
  })

  test('a secret is on no command line, on no disk and in no output', async () => {
    const box = here()
    const look = `echo "$TOKEN"
      seen=$(cat /proc/[0-9]*/cmdline 2>/dev/null | tr '\\0' ' ' || :)
      [[ $seen == *sshd* && $seen != *"$TOKEN"* ]]
      if grep -rqsFf <(echo "$TOKEN") -D skip "$HOME" /tmp/stepgate-????????; then false; fi`
    const TOKEN = `hunter2-${crypto.randomUUID()}`
    const result = await box.runText(book('inputs:\n  TOKEN: { secret: true }', step('a', sh(look, 'host=node'))), [], {
      TOKEN,
    })
    expect(result.steps).toEqual({ a: 'passed' })
    expect(result.stdout + result.stderr).not.toContain(TOKEN)
  })

  test('neither a banner nor a login shell’s chatter is output', async () => {
    const cells = ['', 'tty'].flatMap((tty) => [
      sh('echo fine', `host=posix@node ${tty}`),
      fence('expect exact stream=both', 'fine'),
    ])
    const result = await here().runText(
      book(
        '',
        step('a', ...cells),
        step('b', sh('true', 'host=posix@node'), fence('expect stream=both', '... healthy')),
      ),
    )
    expect(result.steps).toEqual({ a: 'passed', b: 'failed' })
    expect(result.stderr).toContain('banner: healthy')
  })

  test('nor is either of them proposed as a check', async () => {
    const box = here()
    await box.runText(book('', step('a', sh('echo fine', 'host=posix@node'))))
    expect((await box.run(['expect', 'last'])).stdout).toBe('```expect tty\nfine\n```\n')
  })

  test.each([
    ['a failing pipeline', sh('false | true\ntouch ran', 'host=node'), /exit code 0, but saw 1/],
    ['an unset name', sh('echo "$NOTHING"\ntouch ran', 'host=node'), /exit code 0, but saw/],
    ['its own exit 255', sh('exit 255', 'host=node'), /exit code 0, but saw 255/],
    ['a syntax error', sh('touch ran\nif', 'host=node exit=any'), /syntax error/],
    ['a signal', sh('kill -KILL $$', 'host=node exit=any'), /SIGKILL/],
    [
      'a late filter',
      `${sh('echo fine\nexec > >(sleep 0.3; cat)\necho bad', 'host=node')}\n\n${fence('expect absent', 'bad')}`,
      /bad/,
    ],
    [
      'a late filter on a host that has no grep',
      `${sh('echo fine\nexec > >(read -r line; read -rt 0.3 _ </dev/tty || echo "$line")\necho bad', 'host=bare@node')}\n\n${fence('expect absent', 'bad')}`,
      /bad/,
    ],
    ['a host that is down', sh('touch ran', 'host=down exit=255'), /Could not reach down.*Connection refused/],
    ['an unknown host key', sh('touch ran', 'host=stranger exit=any'), /Host key verification failed/],
    ['an account with no shell', sh('touch ran', 'host=closed@node exit=any'), /none of the cell ran.*not available/],
  ])('%s fails the cell', async (_, cell, message) => {
    const result = await here().runText(one(cell))
    expect(result.steps).toEqual({ a: 'failed', b: 'locked' })
    expect(result.messages).toMatch(message)
    expect(sshd.read('ran')).toBeUndefined()
  })

  test('exit 255, `exec` and a job under nohup are honest ends', async () => {
    const job = sh(
      "nohup sh -c 'until [ -e go ]; do sleep 0.05; done; touch cleaned' 3>&1 &\necho up",
      'host=node capture=UP',
    )
    const result = await here().runText(
      one(sh('exit 255', 'verify host=node exit=255'), sh('exec true', 'host=node'), job),
    )
    expect(result.messages).toBe('')
    fs.writeFileSync(sshd.file('go'), '')
    await expect.poll(() => sshd.read('cleaned')).toBe('')
  })

  test('a batch shares few connections to one host, and one lane’s timeout spares the others', async () => {
    const box = here()
    const before = sshd.logins()
    const together = `mkdir -p batch; touch "batch/$N"; until [ "$(ls batch | wc -l)" = 7 ]; do sleep 0.1; done; echo "$N"`
    const firstHangsOnce = `if [ "$N" != 1 ]; then until [ -e go ]; do sleep 0.1; done
      elif mkdir batch/hung; then sleep 300
      else touch go; fi`
    const steps = [
      step('a', sh(together, 'host=jumped'), fence('expect exact', '${N}')),
      step(
        'b',
        sh('LIMIT=$((N == 1 ? 4 : 300))s'),
        sh(firstHangsOnce, 'verify host=jumped timeout=${LIMIT} within=5m every=100ms'),
      ),
    ]
    const result = await box.runText(
      book(
        '',
        step('list', sh('seq 7', 'capture=ALL')),
        tag('Each', { item: 'N', of: 'ALL', parallel: '7' }, ...steps),
      ),
    )
    expect([result.exit, result.messages]).toEqual([0, ''])
    expect(sshd.logins() - before).toBe(4)
    await expect.poll(() => [...box.processes(), ...sshd.processes()]).toEqual([])
  })

  test('a passphrase and prompts are answered, and the lines after them run', async () => {
    const box = here()
    const asks = `read -rp 'Name? ' name\nread -rsp 'Password? ' word </dev/tty 2>/dev/tty\necho "$name $word"`
    box.write(
      'book.mdx',
      book('', step('a', sh(asks, 'host=locked capture=SAID'), sh('test -t 0 -a -t 1', 'host=locked'), log('"$SAID"'))),
    )
    const person = inTerminal(box, ['run', 'book.mdx', '--yes'])
    await person.answer('Enter passphrase', PASSPHRASE + KEY.enter)
    await person.answer('\nName? ', `ada${KEY.enter}`)
    await person.answer('Password? ', `lovelace${KEY.enter}`)
    expect(await person.exit).toBe(0)
    expect(box.read('log')).toBe('ada lovelace\n')
    expect(person.text()).not.toContain(PASSPHRASE)
  })

  test('Ctrl-C at the passphrase fails the action, which never began', async () => {
    const box = here()
    box.write('book.mdx', one(sh('touch ran', 'host=locked exit=255')))
    const person = inTerminal(box, ['run', 'book.mdx', '--yes'])
    await person.answer('Enter passphrase', KEY.ctrlC)
    await person.sees('An interrupted cell proves nothing')
    expect(sshd.read('ran')).toBeUndefined()
  })

  const HIDES = `trap 'touch cleaned; exit 0' INT
    (nohup sleep 301.7 >/dev/null 2>&1 &)
    setsid sleep 302.7 &
    (trap '' INT TERM HUP; touch started; sleep 303.7) &
    sleep 304.7`

  test('Stop lets the cell clean up, and leaves nothing behind on either side of a jump host', async () => {
    const box = here()
    box.write('book.mdx', one(sh(HIDES, 'verify host=jumped')))
    const { child, done } = box.start(['run', 'book.mdx', '--yes', '--json'])
    await started()
    child.kill('SIGINT')
    const { exit, stdout } = await done
    expect([exit, JSON.parse(stdout).status]).toEqual([130, 'failed'])
    expect(sshd.read('cleaned')).toBe('')
    await expect.poll(() => [...box.processes(), ...sshd.processes()]).toEqual([])
  })

  test('a timeout ends the remote processes before the next try', async () => {
    const cell = `if [ -e started ]; then exec sh -c '! ps -A -o args= | grep "^sleep 30[1-4].7"'; fi\n${HIDES}`
    const result = await here().runText(one(sh(cell, 'verify host=node timeout=3s within=1m every=100ms')))
    expect(result.steps).toEqual({ a: 'passed', b: 'passed' })
  })

  test('killing the command outright leaves neither its connection nor its cell', async () => {
    const box = here()
    box.write('book.mdx', one(sh('touch started; sleep 300', 'host=jumped')))
    const { child } = box.start(['run', 'book.mdx', '--yes'])
    await started()
    child.kill('SIGKILL')
    await expect.poll(() => [...box.processes(), ...sshd.processes()]).toEqual([])
  })

  const cutWhileRunning = async (...body: string[]) => {
    const box = here()
    const result = box.runText(one(...body), ['--junit', 'junit.xml'])
    await started()
    sshd.wire.cut()
    return { box, ...(await result) }
  }
  // The pause lets the word that the cell has begun get here first.
  const REBOOT = 'echo fine; sleep 0.5; touch started; sleep 300'

  test('a connection cut in an action leaves it unknown, in every report, and it is not run again', async () => {
    const { box, id, exit, steps, messages } = await cutWhileRunning(
      sh(`echo once >> ran; ${REBOOT}`, 'host=wired exit=any'),
    )
    expect([exit, steps]).toEqual([1, { a: 'unknown', b: 'locked' }])
    expect(messages).toMatch(/connection to wired was lost/)
    expect(box.read('junit.xml')).toContain('<error message="The connection to wired was lost')
    expect((await box.run(['report', id, '--format', 'md'])).stdout).toContain('action, unknown')
    expect((await box.json(['resume', id, '--yes'])).steps).toEqual({ a: 'unknown', b: 'locked' })
    expect(sshd.read('ran')).toBe('once\n')
    await expect.poll(sshd.processes).toEqual([])
  })

  test.each([
    ['a check that names 255', [sh(REBOOT, 'verify host=wired exit=255')], 'failed'],
    ['an action whose output is judged', [sh(REBOOT, 'host=wired exit=255'), fence('expect absent', 'bad')], 'unknown'],
  ])('a cut connection does not pass %s', async (_, body, status) => {
    expect((await cutWhileRunning(...body)).steps).toEqual({ a: status, b: 'locked' })
  })

  test('output that is cut short after the cell has exited is not judged', async () => {
    sshd.wire.state.bytesLeft = 200_000
    const result = await here().runText(one(sh('seq 1 60000; echo bad', 'host=wired'), fence('expect absent', 'bad')))
    expect(result.steps).toEqual({ a: 'unknown', b: 'locked' })
  })

  test('an action that is stopped on a silent host is unknown, since nothing says that it ended', async () => {
    const box = here()
    box.write('book.mdx', one(sh(REBOOT, 'host=wired exit=255')))
    const { child, done } = box.start(['run', 'book.mdx', '--yes', '--json'])
    await started()
    sshd.wire.state.isSilent = true
    // The second Stop skips the grace.
    const again = setInterval(() => child.kill('SIGINT'), 500)
    const { stdout } = await done.finally(() => clearInterval(again))
    expect(JSON.parse(stdout).steps[0]).toMatchObject({
      status: 'unknown',
      message: expect.stringMatching(/still be running/),
    })
  })

  test('a reboot passes under exit=255, and a polled check waits until the host is back', async () => {
    const result = here().runText(
      one(
        sh(REBOOT, 'host=wired exit=0,255'),
        sh('echo up', 'verify host=wired within=1m every=100ms'),
        fence('expect', 'up'),
      ),
    )
    await started()
    sshd.wire.state.isDown = true
    sshd.wire.cut()
    await expect.poll(() => sshd.wire.state.refused).toBeGreaterThan(1)
    sshd.wire.mend()
    expect((await result).steps).toEqual({ a: 'passed', b: 'passed' })
  })

  test.each(['-oProxyCommand=touch', 'root@-x', 'a b', '$(touch ran)', ' '])(
    'the host %j is refused before ssh starts',
    async (WHERE) => {
      const result = await here().runText(one(sh('true', 'host=${WHERE} exit=any')), [], { WHERE })
      expect(result.steps).toEqual({ a: 'failed', b: 'locked' })
      expect(result.messages).toMatch(/for host=, but found|WHERE is empty/)
    },
  )
})
