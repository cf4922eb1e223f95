// Which commands get the text of a `with=` fence as one group, which get it unchanged, and which are refused.
import { expect, test } from 'vitest'
import { cellsOf } from '../../src/plan/plan.ts'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { book, fence, step } from '../support/runbook.ts'

function read(label: string, command: string, text = 'one\ntwo') {
  const cell = fence(`${label} with='${command}'`, text)
  const { plan, diagnostics } = parseRunbook(book('', step('a', cell)), 'book.mdx', () => '')
  const [, given] = /<<'EOF'\n(.*)\nEOF$/s.exec(cellsOf(plan)[0]!.code)!
  return { given, errors: diagnostics.filter(({ severity }) => severity === 'error').map(({ reason }) => reason) }
}

test.each([
  ...['sh', '/bin/bash -euo pipefail', 'bash -s -- -c one', 'bash -O extglob /dev/stdin', 'sudo -u app bash -e'],
  ...['ssh web bash', 'ssh -p 22 web "sudo bash -s"', 'kubectl exec -i db-0 -c main -- sh -eu', 'chroot /mnt ksh'],
  ...['docker exec -iu app db sh', 'docker compose exec -T db env A=b bash', 'cd ops && bash'],
])('%s gets a script as one group, under any label', (command) => {
  for (const label of ['sh', 'text'])
    expect(read(label, command)).toEqual({ given: '{ one\ntwo\n} </dev/null', errors: [] })
})

test.each([
  'ssh web',
  'ssh -T web',
  'sudo -i',
  'sudo su - app',
  'nsenter -t 1 -a sh',
  'on_node bash -e',
  'envsubst | sh',
])('%s gets a shell fence as one group', (command) =>
  expect(read('bash', command)).toEqual({ given: '{ one\ntwo\n} </dev/null', errors: [] }),
)

test.each([
  ['sh', 'ssh web "sudo tee /usr/bin/run >/dev/null"'],
  ['sh', 'sudo sh -c "cat >run.sh" && sh run.sh'],
  ['sh', 'shellcheck -s bash -'],
  ['text', 'ssh switch'],
  ['text', 'bash load.sh'],
  ['json', 'jq -r .command | sh'],
  ['sql', 'psql -d sh'],
  ['sql', 'kubectl exec -i db-0 -- bash -c psql'],
])('a %s fence reaches %s unchanged', (label, command) => {
  expect(read(label, command)).toEqual({ given: 'one\ntwo', errors: [] })
})

test.each([
  ['./on-node.sh', 'one\ntwo', /names no shell/],
  ['$REMOTE', 'one\ntwo', /names no shell/],
  ['cat | on_node', 'one\ntwo', /names no shell/],
  ['kubectl exec web -- sh -e', 'one', /does not pass/],
  ['sudo docker exec db sh -e', 'one', /does not pass/],
  ['ssh -nT web sh -e', 'one', /does not pass/],
  ['ssh jump bash -e', 'ssh db\nreboot', /ssh opens a shell/],
  ['bash -e', 'sudo -u app bash -e\nrm -r data', /sudo opens a shell/],
])('%s is refused where not all of %j may run', (command, text, reason) => {
  expect(read('sh', command, text).errors).toEqual([expect.stringMatching(reason)])
})

test.each([
  ['./on-node.sh', '{\none\ntwo\n} </dev/null'],
  ['ssh jump bash -e', 'ssh db bash -e <<END\nreboot\nEND\nbash --version\nssh db uptime\necho done'],
  ['ssh -n jump true && ssh jump bash -e', 'one\ntwo'],
])('%s is accepted with %j', (command, text) => expect(read('sh', command, text).errors).toEqual([]))
