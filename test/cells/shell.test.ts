import { expect, test } from 'vitest'
import { book, fence, log, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'

const steps = (...cells: string[]) => book('', ...cells.map((cell, index) => step(`s${index + 1}`, cell)))

test.each(['C', 'C.UTF-8'])('every kind of variable reaches the next cell unchanged (locale %s)', async (LC_ALL) => {
  const box = sandbox()
  const show =
    'declare -p text bytes list map count lower empty big gone 2>/dev/null || :; declare -f greet other; env | grep -c ^text='
  const make = String.raw`
export text=$'é "q" \'s\' $x \\ \x60a\x60\ndeclare -- fake="1"\n\t'
bytes=$'\xff\xfe'
list=(one "two words" $'th\nree' '$(touch made)' 'é' '')
declare -A map=([a b]='c]d' [é]='"')
declare -i count=4
declare -l lower=ABC
empty=
big=$(seq 1 5000)
unset gone
greet() { cat <<END
}
hello $1
END
}
other() { echo é; }`
  const result = await box.runText(
    steps(sh(`${make}\n{ ${show}; } > before`), sh('true'), sh(`{ ${show}; } > after`)),
    [],
    { LC_ALL, gone: 'here' },
  )
  expect(result.exit).toBe(0)
  expect(box.read('before')).toContain('declare -A map')
  expect(box.read('after')).toBe(box.read('before'))
  expect(box.read('made')).toBeUndefined()
})

test('values that are larger than a pipe holds reach the next cell', async () => {
  const box = sandbox()
  const result = await box.runText(
    book('', step('a', sh('numbers=$(seq 100000)')), step('b', sh('[[ $numbers == "$(seq 100000)" ]]'))),
  )
  expect(result.steps).toEqual({ a: 'passed', b: 'passed' })
})

test('the options of `set` and read-only marks stay behind, and no profile is read', async () => {
  const box = sandbox()
  box.write('profile', 'touch profiled')
  const first = sh('set +e -f; shopt -u inherit_errexit; readonly FIXED=1')
  const second = sh('FIXED=$((FIXED + 1)); echo $FIXED nothing-* book.* >> log; x=$(false; true); echo went-on >> log')
  const result = await box.runText(steps(first, second), [], { BASH_ENV: box.path('profile') })
  expect(result.steps).toEqual({ s1: 'passed', s2: 'failed' })
  expect(box.read('log')).toBe('2 nothing-* book.mdx\n')
  expect(box.read('profiled')).toBeUndefined()
})

test('a function that stepgate was started with can be called, as `module` is', async () => {
  const box = sandbox()
  const env = { 'BASH_FUNC_module%%': '() { export LOADED=$2; }' }
  await box.runText(steps(sh('module load etcd'), log('"$LOADED"')), [], env)
  expect(box.read('log')).toBe('etcd\n')
})

test('a failed cell passes nothing on, even when it is overridden', async () => {
  const box = sandbox()
  const { id } = await box.runText(steps(sh('LEFT=yes; cd /; false'), log('"${LEFT-no}"')))
  await box.run(['resume', id, '--yes', '--override', 'fine'])
  expect(box.read('log')).toBe('no\n')
})

test.each([
  ['an open here-document', 'touch ran\ncat <<END\nnever closed', /syntax error/],
  ['a bare exit in a trap', "trap 'true; exit' EXIT\nfalse", /exit code 0, but saw 1/],
  ['a failure inside a substitution', 'x=$(false; echo fine)\ntouch ran', /exit code 0, but saw 1/],
  ['a missing command', 'no-such-ctl\ntouch ran', /127 \(command not found\)/],
  ['a signal', 'kill -KILL $$', /SIGKILL/],
  [
    'a killed supervisor',
    'leader=$(ps -o ppid= -p $PPID); test $leader -gt 1; kill -KILL $leader; sleep 60',
    /terminal ended/,
  ],
])('%s fails the cell', async (_, code, message) => {
  const box = sandbox()
  const result = await box.runText(steps(sh(code), log('next')))
  expect(result).toMatchObject({ exit: 1, steps: { s1: 'failed', s2: 'locked' } })
  expect(result.messages).toMatch(message)
  expect(box.read('ran')).toBeUndefined()
})

test('exit=any does not cover a syntax error, a kill or a timeout', async () => {
  for (const cell of [
    sh('if', 'exit=any'),
    sh('kill -KILL $$', 'exit=any'),
    sh('sleep 60', 'exit=any timeout=200ms'),
  ]) {
    expect((await sandbox().runText(steps(cell))).steps).toEqual({ s1: 'failed' })
  }
})

test('errors give the cell’s own line numbers, and `exec` is an honest end', async () => {
  const result = await sandbox().runText(steps(sh('exec true'), sh('true\n\nno-such-ctl')))
  expect(result.steps).toEqual({ s1: 'passed', s2: 'failed' })
  expect(result.stderr).toContain('line 3: no-such-ctl')
})

test('after its folder is deleted, a cell’s relative paths reach nothing', async () => {
  const box = sandbox()
  const result = await box.runText(
    steps(sh('mkdir d; cd d'), sh('rmdir "$PWD"'), sh(`if touch x; then false; fi; cd ${box.work}`), log('back')),
  )
  expect(result.exit).toBe(0)
  expect([box.read('x'), box.read('log')]).toEqual([undefined, 'back\n'])
})

test('output that a filter writes after the cell has exited is still judged', async () => {
  const cell = sh('echo fine\nexec > >(sleep 0.3; cat)\necho must be replaced')
  const result = await sandbox().runText(book('', step('a', cell, fence('expect absent', 'must be replaced'))))
  expect(result.steps).toEqual({ a: 'failed' })
})

test('an earlier cell’s background job cannot supply a later cell’s evidence', async () => {
  const noisy = [sh('while sleep 0.02; do echo healthy; done &\necho up'), fence('expect', 'up')]
  const result = await sandbox().runText(
    book('', step('a', ...noisy), step('b', sh('sleep 0.3'), fence('expect', 'healthy'))),
  )
  expect(result.steps).toEqual({ a: 'passed', b: 'failed' })
})

test('with tty the cell keeps its terminal, and both streams are judged and captured', async () => {
  const box = sandbox()
  const cell = sh('test -t 1; echo one; echo two >&2', 'tty capture=BOTH')
  await box.runText(book('', step('a', cell, fence('expect exact', 'one\ntwo'), log('"$BOTH"'))))
  expect(box.read('log')).toBe('one\ntwo\n')
})

test('a kept baseline cannot be changed, and a capture cannot break later programs', async () => {
  const changed = await sandbox().runText(steps(sh('echo 1', 'verify capture=BASE keep'), sh('BASE=2')))
  expect(changed.messages).toMatch(/changed BASE, which is a kept baseline/)
  const huge = await sandbox().runText(steps(sh('seq 1 50000', 'capture=ALL')))
  expect(huge.messages).toMatch(/ALL is over 128 kB/)
})

test('a timeout ends the cell’s children, however they hide, and spares an earlier job', async () => {
  const box = sandbox()
  const hide =
    'nohup sleep 301 >/dev/null 2>&1 &\necho $! > pids\nset -m; (trap "" INT TERM; sleep 302) &\necho $! >> pids\nsleep 303'
  const verify =
    'for pid in $(cat pids); do ps -o stat= -p "$pid" | grep -v Z && exit 1; done; ps -o stat= -p "$job" | grep -v Z'
  const poll = `if test -f pids; then ${verify}; exit; fi\n${hide}`
  const result = await box.runText(
    steps(sh('sleep 300 &\njob=$!'), sh(poll, 'verify timeout=1s within=30s every=100ms')),
  )
  expect(result.steps).toEqual({ s1: 'passed', s2: 'passed' })
  await expect.poll(() => box.processes()).toEqual([])
})

test('killing the command outright leaves neither its cell nor its background jobs', async () => {
  const box = sandbox()
  box.write('book.mdx', steps(sh('sleep 300 &'), sh('touch started; sleep 300')))
  const { child } = box.start(['run', 'book.mdx', '--yes'])
  await expect.poll(() => box.read('started')).toBe('')
  child.kill('SIGKILL')
  await expect.poll(() => box.processes()).toEqual([])
})

test('a bare wait fails where nobody saw an earlier job end, until the job is started again', async () => {
  const box = sandbox()
  const text = book(
    '',
    step('start', sh('{ sleep 1; touch done; } &')),
    step('ask', tag('Confirm', {}, 'Go on?')),
    step('wait', sh('wait')),
  )
  const { id } = await box.runText(text)
  const resumed = await box.json(['resume', id, '--yes', '--confirm-all'])
  expect([resumed.steps.wait, resumed.stderr]).toEqual(['failed', expect.stringContaining('Nobody saw')])
  expect((await box.run(['resume', id, '--yes', '--confirm-all', '--from', 'start'])).exit).toBe(0)
  expect(box.read('done')).toBe('')
})

test('in plain Markdown, `wait $!` does not pass for an earlier block’s job', async () => {
  const box = sandbox()
  box.write('a.md', ['# Job', sh('(sleep 0.2; exit 3) &'), sh('wait $!')].join('\n\n'))
  expect(await box.run(['run', 'a.md', '--yes'])).toMatchObject({
    exit: 1,
    stdout: expect.stringContaining('Nobody saw'),
  })
})

test('an alias comes back in a resumed run, and an array is shown by its elements', async () => {
  const box = sandbox()
  const text = book(
    '',
    step('a', sh("alias say='echo >> log'\nNODES=(web-1 \"it's\")")),
    step('b', tag('Confirm', {}, 'Go on?'), sh('say "${NODES[@]}"')),
  )
  const { id } = await box.runText(text)
  const { stdout } = await box.run(['resume', id, '--yes', '--confirm-all'])
  expect(box.read('log')).toBe("web-1 it's\n")
  expect(stdout).toContain(`("web-1" "it's")`)
})
