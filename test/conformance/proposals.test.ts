// Each proposed block is pasted under its cell, and the cell is run again.
import { expect, onTestFinished, test, vi } from 'vitest'
import { proposalFor } from '../../server/check/proposal.ts'
import { loadRun } from '../../server/store/runs.ts'
import { printable } from '../../src/report/printable.ts'
import { book, fence, sh, step } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { inEachJudgedWay } from './ways.ts'

const FRONT = 'inputs:\n  NODE: { default: db-1 }'
const REPOSITORY = [
  'cd "$(mktemp -d ./repository.XXXXXX)" && git init -q -b main',
  'for text in "Add the chart" "Raise the limit"; do git -c user.name=ops -c user.email=ops@example.test commit -q --allow-empty -m "$text"; done',
].join('\n')
const inRepository = (command: string) => sh(`(\n${REPOSITORY}\n${command}\n)`)
const FILES = 'mkdir -p d && touch d/alpha d/beta d/gamma.txt'
const BOTH_STREAMS = 'echo connecting\necho "warning: old client" >&2\necho healthy\necho "done" >&2'
const zx = (code: string, options = '') => fence(`zx ${options}`.trim(), code)
const noError = fence('expect absent', 'ERROR')

const SHELL: Record<string, string> = {
  word: sh('echo active'),
  number: sh('echo 3', 'verify'),
  input: sh('echo "node $NODE is ready since $(date -u +%FT%TZ)"'),
  date: sh('echo "finished at $(date)"'),
  table: sh(String.raw`printf 'NAME   STATUS   AGE\na      Ready    %sd\nb      Ready    17h\n' $RANDOM`),
  json: sh(`echo '{"health":"true","took":"'$RANDOM'ms"}'`),
  list: sh(`echo '{"items":[{"phase":"Running"},{"phase":"Running"}]}'`),
  stderr: sh('echo "syntax is ok" >&2'),
  streams: sh(BOTH_STREAMS),
  'judged-streams': `${sh(BOTH_STREAMS, 'verify')}\n\n${noError}`,
  'judged-stderr': `${sh('echo "syntax is ok" >&2')}\n\n${noError}`,
  'judged-terminal': `${sh('echo healthy; echo "status shown" >/dev/tty', 'verify')}\n\n${noError}`,
  capture: sh('echo "warning: old client" >&2; echo primary', 'verify capture=ROLE'),
  tty: sh(BOTH_STREAMS, 'verify tty'),
  ls: sh(`${FILES}; ls d`),
  'ls-long': sh(`${FILES}; ls -l d`),
  colour: sh('echo "state: running" | grep --color=auto running'),
  progress: sh(String.raw`printf '10%%\r\e[K100%% complete\n'`),
  'git-log': inRepository('git log'),
  'git-oneline': inRepository('git log --oneline'),
  'git-status': inRepository('git status'),
  'run-id': sh('echo "saved backup-$STEPGATE_RUN_ID.tar"'),
  temporary: sh('echo "wrote $(mktemp -u)"'),
  'allowed-exit': sh('echo inactive; exit 3', 'verify exit=3'),
  polled: sh(
    '[[ -e seen ]] || { touch seen; echo Pending; exit 1; }; rm seen; echo Running',
    'verify within=30s every=10ms',
  ),
  with: fence('awk with="awk -f /dev/stdin"', 'BEGIN { print "replica is streaming" }'),
}

const LOCAL: Record<string, string> = {
  'run-folder': sh('echo "kept in $STEPGATE_RUN_DIR/state"'),
  'runbook-folder': sh('echo "read $STEPGATE_RUNBOOK_DIR/values"'),
  'zx-command': zx('await $`echo service is active`'),
  'zx-printed': zx('console.log("service is active")'),
  'zx-both': zx('await $`echo restarting`\nconsole.log("healthy")\nawait $`echo "old client" >&2`', 'verify'),
  'zx-read': zx('const state = await $`echo active`\nconsole.log(`state: ${state.stdout.trim()}`)'),
  'zx-json': zx('await $`echo \'{"status":"green"}\'`'),
  'zx-judged': `${zx('console.log("healthy")\nawait $`echo status checked`', 'verify')}\n\n${noError}`,
}

inEachJudgedWay(({ follow, isLocal, onHost = (text) => text, env }) => {
  test('a proposed block passes under its cell', { timeout: 600_000 }, async () => {
    const cells = Object.entries({ ...SHELL, ...(isLocal && LOCAL) })
    const box = sandbox()
    const first = await box.runText(onHost(book(FRONT, ...cells.map(([id, cell]) => step(id, cell)))), [], env?.())
    expect(first.exit, first.stderr).toBe(0)
    vi.stubEnv('STEPGATE_HOME', box.home)
    onTestFinished(() => void vi.unstubAllEnvs())
    const state = loadRun(first.id)
    const steps = cells.map(([id, cell]) => {
      const attempt = state.attempts.findLast(({ key }) => key === id)!
      return step(id, cell, printable(proposalFor(state, attempt.id).block))
    })
    const { exit, stdout } = await box.run(['expect', first.id, '--step', 'table'])
    expect(exit).toBe(0)
    expect(steps).toContain(step('table', SHELL.table!, stdout.trimEnd()))
    const { failures } = await follow(book(FRONT, ...steps), { NODE: 'db-2' })
    expect(failures).toEqual({})
  })
})
