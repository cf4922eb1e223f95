import { expect, test } from 'vitest'
import { callsOnlyPlainTools, runsAScript } from '../../src/plan/scripts.ts'

test.each([
  'drain-node',
  './drain "$NODE"',
  'source env.sh',
  'echo "$(lookup)"',
  'kubectl get nodes | my-filter',
  'if true; then A=1 deploy; fi',
  'timeout 5 deploy',
  'find . -exec deploy {} +',
  'trap "cleanup-all" EXIT',
  'cat <<EOF\n$(lookup)\nEOF',
  '"$PROGRAM" run',
  'sudo -E deploy',
  '[[ $(lookup) = a ]]',
  'echo ${A:-$(lookup)}',
  'docker compose up',
  'eval "$(cat more)"',
])('%s may read any value', (code) => {
  expect(runsAScript(code)).toBe(true)
})

test.each([
  'kubectl drain "$NODE" --ignore-daemonsets 2>&1 | tee drained.log',
  'echo "deploy; now" # deploy',
  'for node in a b; do ssh "$node" uptime; done',
  'case $A in\n  one|two) echo a ;;\n  *) exit 1 ;;\nesac',
  'cat <<EOF\nplain words\nEOF',
  'say() { echo "$1"; }\nsay hello',
  'LIST=(one two); (( COUNT > 1 )) && [[ $A =~ ^(a|b)$ ]]',
  'sudo systemctl restart etcd',
  'sudo -u postgres psql -c "select 1"',
])('%s reads only what it names', (code) => {
  expect(runsAScript(code)).toBe(false)
})

test('a zx cell runs a script through its commands or a helper file', () => {
  const codes = ['await $`kubectl get nodes`', 'await $`deploy ${node}`', "await import('./helper.mjs')"]
  expect(codes.map((code) => runsAScript(code, 'zx'))).toEqual([false, true, true])
})

test('a command is made again after any change, unless it calls only plain tools', () => {
  expect(['date +%s | cut -c1-4', 'kubectl get nodes'].map(callsOnlyPlainTools)).toEqual([true, false])
})
