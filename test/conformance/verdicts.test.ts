// The same cells get the same verdicts, however they reach a shell.
import { spawnSync } from 'node:child_process'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { cells, INHERITED, inPlainBash } from '../cells/generated.ts'
import { book, fence, sh, step } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { runsOf, SCALED } from '../support/seed.ts'
import { inEachWay } from './ways.ts'

const ENDINGS = [
  'cleanup() { rm -f none; exit; }\ntrap cleanup EXIT\nfalse',
  "trap 'true; exit' EXIT\nexit 3",
  "trap 'exit' ERR\n(exit 4)",
  "trap 'exit 0' EXIT\nfalse",
  "trap 'builtin exit 0' EXIT\nfalse",
  "trap 'false' EXIT\ntrue",
  'set +e\n(exit 5)\nexit',
  'leave() { exit 6; }\n(leave) || leave',
  'f() { return 7; }\nf',
  'exec false',
  'exec true',
  '[[ a == b ]]\ntrue',
  '((0))\ntrue',
  'false && true',
  'x=$(exit 8)',
  "set +e\ntrap 'exit 7' ERR\ntrap false EXIT\nexit 0",
]

const absent = fence('expect absent allow-empty', 'ERROR')
const ANY = 'verify exit=any'
/** A step's id, its blocks, and what its failure has to say. Without that, it has to pass. */
type Case = [id: string, blocks: string[], failure?: RegExp]

const COUNTS = 'verify exit=0,1'
const none = fence('expect number', '== 0')
const NEVER_RAN: Case[] = [
  ['first', [sh('no-such-ctl get pods 2>/dev/null | grep -c Crash', COUNTS)], /never ran.*127/],
  ['middle', [sh('true | /dev/null | grep -c Crash', COUNTS)], /never ran.*126/],
  ['in-function', [sh('count() { no-such-ctl | grep -c Crash; }\ncount\necho counted', COUNTS)], /never ran/],
  ['before-exit', [sh('no-such-ctl | grep Crash || exit 0')], /never ran/],
  ['no-pipefail', [sh('set +o pipefail\nno-such-ctl | wc -l')], /never ran/],
  ['negated', [sh('! no-such-ctl get pod old')], /never ran/],
  ['any', [sh('no-such-ctl', 'exit=any')], /never ran/],
  ['any-own-trap', [sh('trap true EXIT\nno-such-ctl', 'exit=any')], /never ran/],
  ['exec', [sh('exec no-such-ctl')], /127/],
  ['other-code', [sh('/dev/null | no-such-ctl', 'exit=127')], /never ran.*126/],
  ['named', [sh('no-such-ctl | grep -c Crash', 'exit=1,127')]],
  ['both-named', [sh('/dev/null | no-such-ctl | grep -c Crash', 'exit=1,126,127')]],
  ['fallback', [sh('no-such-ctl || echo other')]],
]
const HIDDEN = /before the end of .* pipeline failed/
const FAILED_EARLY: Case[] = [
  ['counted', [sh('cat missing | grep -c x', COUNTS)], HIDDEN],
  ['action', [sh('cat missing | grep -v x >out', 'exit=any')], HIDDEN],
  ['negated', [sh('! cat missing | grep -q x', 'verify')], HIDDEN],
  ['condition', [sh('if cat missing | grep -q x; then exit 1; fi', 'verify')], HIDDEN],
  ['before-exit', [sh('cat missing | grep x || exit 0', 'verify')], HIDDEN],
  ['before-two', [sh('cat missing | grep x | grep -vc y', COUNTS)], HIDDEN],
  ['middle', [sh('echo x | grep x | cat missing | grep -c x', COUNTS)], HIDDEN],
  ['broken-grep', [sh('grep x missing | grep -c y', COUNTS)], HIDDEN],
  ['other-pipeline', [sh('echo x | grep x | wc -l\ncat missing | grep -c x', COUNTS)], HIDDEN],
  ['allowed', [sh('{ cat missing || true; } | grep -c x', COUNTS)]],
  ['only-failure', [sh('cat missing | wc -l', COUNTS)]],
  ['two-greps', [sh(`echo a | grep -E 'x|y' 2>&1 |\n  grep -v "z;" \\\n  | grep -c x # It's none.`, COUNTS)]],
  ['grep-first', [sh('count() { LC_ALL=C grep x /dev/null | grep -c y; }\ncount', COUNTS)]],
  ['after-function', [sh('cat missing | grep -c x', COUNTS)], HIDDEN],
  ['difference', [sh(`! diff <(echo a) <(echo a; echo b) | grep '^<'`, 'verify')]],
  ['closed-pipe', [sh('yes | head -n 1 | grep -c x', COUNTS)]],
  ['lookup-of-action', [sh('if cat missing | grep -q x; then exit 1; fi')]],
]
/** In these, only an error message shows that a command in a pipeline has failed. */
const FAILED_UNSEEN: Case[] = [
  ['assigned', [sh('n=$(cat missing | grep -c x)', COUNTS)], HIDDEN],
  ['in-subshell', [sh('(cat missing | grep -c x)', COUNTS), none], HIDDEN],
  ['in-argument', [sh('echo "$(cat missing | wc -l)"', 'verify'), none], HIDDEN],
  ['or-true', [sh('cat missing | grep -c x || true\ntrue', 'verify'), none], HIDDEN],
  ['earlier-if', [sh('if cat missing |\n grep -q x; then exit 1; fi\necho clean', 'verify')], HIDDEN],
  ['with-shell', [sh('cat missing | wc -l', 'verify with="sh -e"'), none], HIDDEN],
  ['with-shell-alone', [sh('cat missing | sort', 'verify with="sh -e"')], HIDDEN],
  ['unsigned', [sh(`get() { echo 'Error from server' >&2; false; }\necho "$(get | wc -l)"`, 'verify'), none], HIDDEN],
  ['logged-out', [sh(`get() { echo 'error: log in' >&2; false; }\n[ "$(get | grep -c x)" -eq 0 ]`, 'verify')], HIDDEN],
  ['any-words', [sh(`get() { echo 'Login has failed' 1>& 2; false; }\necho "$(get | wc -l)"`, 'verify'), none], HIDDEN],
  ['shell-argument', [sh("sh -c 'cat missing | wc -l'", 'verify'), none], HIDDEN],
  ['table-for-reader', [sh(`echo '| HEALTH | ERROR |' >&2\necho "$(cat /dev/null | wc -l)"`, 'verify'), none]],
  ['seen-by-bash', [sh(`say() { echo 'error: 0' >&2; }\nsay\nn=$(cat /dev/null | wc -l)\necho "$n"`, 'verify'), none]],
  ['same-program', [sh('if ls missing; then exit 1; fi\nls / | grep -x usr', 'verify')]],
  ['allowed-inside', [sh('echo "$({ cat missing || true; } | wc -l)"', 'verify'), none]],
  ['only-warned', [sh(`get() { echo 'get: warning: cannot tell' >&2; }\necho "$(get | wc -l)"`, 'verify'), none]],
  ['other-command', [sh('ls missing || true\necho "$(cat /dev/null | wc -l)"', 'verify'), none]],
  ['tries-again', [sh('until cat late | grep -q x; do echo x >late; sleep 0; done\nrm late', 'verify')]],
]
/** In these, only the shell's complaint shows that a command never ran. */
const LOST_STATUS = {
  subshell: '(no-such-ctl | grep -c Crash)',
  'own-trap': 'trap true EXIT\n./no-such.sh | grep -c Crash',
  'inner-shell': "sh -c 'no-such-ctl | grep -c Crash'",
  'no-interpreter': 'echo "#!/nope" >bad; chmod +x bad; (./bad | grep -c Crash)',
  'no-interpreter-for-env': 'echo "#!/usr/bin/env no-such-ctl" >bad; chmod +x bad; (./bad | grep -c Crash)',
  'older-bash': 'echo "bash: ./bad: /nope: bad interpreter: No such file or directory" >&2; echo 0; false',
  unset: 'echo "$NO_SUCH_NAME" | grep -c Crash',
}

const SHELL: Case[] = [
  ['syntax', [sh('if', ANY), absent], /syntax error/],
  ['missing', [sh('no-such-ctl logs', ANY), absent], /never ran|could not be run|not found/],
  [
    'missing-in-pipe',
    [sh('no-such-ctl logs | grep ERROR', ANY), fence('expect exact', '')],
    /never ran|could not be run|not found/,
  ],
  ['not-executable', [sh('/dev/null', ANY), absent], /never ran|could not be run|not executable/],
  ['nothing-found', [sh('echo fine | grep ERROR', ANY), absent]],
  ['missing-is-expected', [sh('no-such-ctl', 'verify exit=127'), fence('expect stream=stderr', '...not found')]],
  [
    'complaint-is-expected',
    [sh('bash -nc fi', 'verify exit=1,2'), fence('expect stream=stderr', '...syntax error...')],
  ],
  ...Object.entries(LOST_STATUS).map(([id, code]): Case => [id, [sh(code, COUNTS), none], /never ran.*The shell said/]),
  ...FAILED_UNSEEN,
  ['lost-at-terminal', [sh(LOST_STATUS.subshell, `${COUNTS} tty`), fence('expect', '0')], /never ran/],
  ['lost-in-capture', [sh(LOST_STATUS.subshell, `${COUNTS} capture=COUNT`)], /never ran/],
  ['lost-in-plain-check', [sh('n=$(no-such-ctl get pods | grep -c Crash)', COUNTS)], /never ran.*The shell said/],
  ['plain-check', [sh('n=$(echo fine | grep -c Crash)', COUNTS)]],
  ['noisy-profile', [sh('echo "/root/.bashrc: line 2: nvm: command not found" >&2; echo 0; false', COUNTS), none]],
  ['counted', [sh('echo fine | grep -c Crash', COUNTS), none]],
  ['carriage-return', [sh(String.raw`printf 'v1\r\n'`, 'verify capture=TAG'), sh('test "$TAG" = v1', 'verify')]],
  ['cel', [sh(`echo '{"n":[1,2]}'`, 'verify capture=SEEN'), fence('expect cel', 'json == fromJson(vars.SEEN)')]],
  ['cel-false', [sh(`echo '{"n":[1,2]}'`, 'verify'), fence('expect cel', 'json.n.all(n, n < 2)')], /for 2, n is 2/],
  ['cel-line-end', [sh('echo inactive', 'verify'), fence('expect cel', 'text != "inactive"')], /text is "inactive"/],
  ['cel-age', [sh('date +%s', 'verify'), fence('expect cel', 'now - timestamp(int(text)) < duration("1h")')]],
  ['cel-missing', [sh('no-such-ctl', ANY), fence('expect cel stream=both', '!text.contains("ERROR")')], /never ran/],
  ['number', [sh('echo 95%', 'verify'), fence('expect number', '< 80')], /saw "95%"/],
  ['with-fails', [fence('awk verify with="awk -f /dev/stdin"', 'BEGIN { exit 3 }')], /saw 3/],
  ['pre-release', [sh('echo 2.0.0.RC1', 'verify'), fence('expect semver', '>=2.0.0')], /2\.0\.0/],
]

const SAID = /proves nothing.*The shell said/
const fine = fence('expect', 'fine')
const PASSED_OVER: Case[] = [
  ['fraction', [sh('LAG=1.5\n[ $((LAG * 1000)) -lt 500 ]\necho fine', 'verify')], SAID],
  ['division', [sh('if ((5 / 0 > 80)); then exit 1; fi\necho fine', 'verify'), fine], SAID],
  ['no-number', [sh('N=\nif [ "$N" -gt 80 ]; then exit 1; fi', 'verify')], SAID],
  ['no-operand', [sh('N=\n! test $N = bad', 'verify')], SAID],
  ['in-function', [sh('full() { [ 91% -gt 80 ]; }\nfull || echo fine', 'verify'), fine], SAID],
  ['empty', [sh('test -z "$(no-such-ctl get pods)"', 'verify')], SAID],
  ['no-items', [sh('for pod in $(no-such-ctl get pods); do false; done; echo fine', 'capture=SEEN')], SAID],
  ['condition', [sh('if no-such-ctl get pods | grep -q Crash; then exit 1; fi\necho fine', 'verify')], SAID],
  ['fallback', [sh('V=$(no-such-ctl version || echo 1)', 'verify')]],
  ['log', [sh('echo "$(echo job.sh: line 3: x: command not found)" >&2', 'verify')]],
  ['action', [sh('if [ "" -gt 80 ]; then exit 1; fi')]],
  ['sound', [sh('[ $((2 * 100)) -lt 500 ]\necho fine', 'verify'), fine]],
]

const zx = (code: string, options = 'verify') => fence(`zx ${options}`, code)
const ZX: Case[] = [
  ['syntax', [zx('await $`true`\nif (', ANY), absent], /syntax error/],
  ['import', [zx("import './nowhere.mjs'", ANY), absent], /bad import/],
  ['missing', [zx('await $`no-such-ctl`', ANY), absent], /never ran|could not be run|not found/],
  ['missing-allowed', [zx('await $`no-such-ctl`', COUNTS)], /never ran.*127/],
  ['missing-named', [zx('await $`no-such-ctl`', 'exit=1,127')]],
  ['missing-in-pipe', [zx('console.log(0); await $`no-such-ctl | grep -q Crash`', COUNTS), none], /never ran/],
  ['mistake', [zx('console.log(0); noSuchFunction()', COUNTS), none], /never ran/],
  ['unread', [zx('await $`echo ERROR`'), absent], /ERROR/],
  ['unread-exact', [zx('await $`echo left over`'), fence('expect exact', '')], /./],
  ['shown-is-not-judged', [zx('await $`true ERROR`\nconsole.log("ok")', 'verify tty'), fence('expect exact', 'ok')]],
  ['filtered', [zx('console.log((await $`echo ERROR; echo fine`).lines().at(-1))'), absent]],
]

const textOf = (cases: Case[]) => book('', ...cases.map(([id, blocks]) => step(id, ...blocks)))
const failuresOf = (cases: Case[]) =>
  Object.fromEntries(cases.flatMap(([id, , failure]) => (failure ? [[id, expect.stringMatching(failure)]] : [])))

inEachWay(({ follow, isLocal, isJudged }) => {
  test('a cell ends with the status that plain bash gives it, whatever it does with traps, exit and exec', async () => {
    const steps = ENDINGS.map((code, index) => {
      const { status } = spawnSync('bash', ['--norc', '-euo', 'pipefail', '-c', code])
      return step(`s${index}`, sh(code, `exit=${status}`))
    })
    expect((await follow(book('', ...steps))).failures).toEqual({})
  })

  test('so does a generated cell, with its output, whatever settings are inherited', SCALED, async () => {
    const codes = [...(await fc.sample(cells, runsOf(15)))]
    const plain = codes.map((code) => inPlainBash(code, sandbox().work))
    const steps = codes.map((code, at) => step(`s${at}`, sh(`exec >out-${at}; ${code}`, `exit=${plain[at]!.status}`)))
    const { failures, read } = await follow(book('', ...steps), {}, INHERITED)
    expect(failures).toEqual({})
    expect(codes.map((_, at) => read(`out-${at}`))).toEqual(plain.map(({ stdout }) => stdout))
  })

  test('an idle limit, inherited or set by a cell, neither ends a cell nor passes it', async () => {
    const steps = [step('set', sh('export TMOUT=1')), step('slow', sh('sleep 2; exit 3', 'exit=0,255'))]
    const { failures } = await follow(book('env:\n  TMOUT: 1', ...steps), {}, { TMOUT: '1' })
    expect(failures).toEqual({ slow: expect.stringMatching(/saw 3|exit code 3/) })
  })

  test('with= gives a command the text of its fence, unchanged', async () => {
    const text = 'select \'$NAME\', `x`, "é" \\\nEOF\n\t!x ${NAME}'
    const cell = fence(String.raw`sql with='sed "s/\$/;/" | cat > "${'${NAME:-none}'}.sql" # Save it.'`, text)
    const { failures, read } = await follow(book('inputs:\n  NAME:', step('a', cell)), { NAME: 'east' })
    expect([failures, read('east.sql')]).toEqual([{}, `${text.replaceAll('\n', ';\n')};\n`])
  })

  test('a shell in with= runs its whole script, even where a command in it reads stdin', async () => {
    const shells = ['bash -eu', 'sh -e', 'env A=b bash -euo pipefail -s -- one', 'tee copy | bash -e', 'command sh -e']
    const script = (at: number) => `#!/bin/sh\ncat >/dev/null\ncat >ran-${at} <<EOF\nwhole\nEOF\nexit 3 # The end.`
    const steps = shells.map((shell, at) => step(`s${at}`, fence(`sh exit=3 with="${shell}"`, script(at))))
    const { failures, read } = await follow(book('', ...steps, step('kept', fence('sh with="cat >kept"', script(0)))))
    expect(failures).toEqual({})
    expect(shells.map((_, at) => read(`ran-${at}`))).toEqual(shells.map(() => 'whole\n'))
    expect(read('kept')).toBe(`${script(0)}\n`)
  })

  test('a command of the last pipeline that never ran fails the cell, unless exit= names its status', async () => {
    expect((await follow(textOf(NEVER_RAN))).failures).toEqual(failuresOf(NEVER_RAN))
  })

  test('a failure in the last pipeline is not hidden by that of a later command', async () => {
    expect((await follow(textOf(FAILED_EARLY))).failures).toEqual(failuresOf(FAILED_EARLY))
  })

  test('a cell in which a command never ran passes nothing on', async () => {
    const steps = [step('a', sh('export LEFT=yes\nno-such-ctl | grep x', COUNTS)), step('b', sh('test -z "${LEFT-}"'))]
    expect(Object.keys((await follow(book('', ...steps))).failures)).toEqual(['a'])
  })

  if (!isJudged) return
  test('a shell cell that never looked proves no absence', async () => {
    expect((await follow(textOf(SHELL))).failures).toEqual(failuresOf(SHELL))
  })

  test('a check fails where bash has passed over a test that it could not make', async () => {
    expect((await follow(textOf(PASSED_OVER))).failures).toEqual(failuresOf(PASSED_OVER))
  })

  test('absent sees what was drawn over, and other modes see the last drawing', async () => {
    const absent = (id: string, printed: string, options = '') =>
      step(id, sh(`printf '${printed}'`, `verify ${options}`), fence('expect absent', 'disk full'))
    const steps = [
      absent('returned', String.raw`1/2\rdisk full\r2/2\n`),
      absent('erased', String.raw`disk \e[31mfull\e[2K\e[1G2/2\n`),
      absent('terminal', String.raw`disk full\r\e[K2/2\n`, 'tty'),
      absent('silent', String.raw`1/2\r\e[K`),
      absent('apart', String.raw`disk \rfull\n`),
      step('last', sh(String.raw`printf '1/2\r2/2\n'`, 'verify'), fence('expect exact', '2/2')),
    ]
    const { failures } = await follow(book('', ...steps))
    const seen = expect.stringContaining('but saw "disk full"')
    expect(failures).toEqual({ returned: seen, erased: seen, terminal: seen, silent: expect.stringMatching(/Silence/) })
  })

  if (!isLocal) return
  test('a zx cell that never looked, or never read what it printed, proves no absence', async () => {
    expect((await follow(textOf(ZX))).failures).toEqual(failuresOf(ZX))
  })
})
