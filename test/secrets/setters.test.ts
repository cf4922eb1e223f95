import { expect, test } from 'vitest'
import { cellsOf } from '../../src/plan/plan.ts'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { partsOf } from '../../src/secrets/parts.ts'
import { definitionsIn, settersIn } from '../../src/secrets/setters.ts'
import { book, fence, sh, step } from '../support/runbook.ts'

const planOf = (front: string, ...cells: string[]) => parseRunbook(book(front, step('a', ...cells)), 'a.mdx').plan

/** What becomes of the output of the last cell. */
function fateOf(...codes: string[]) {
  const plan = planOf('secrets: [KEY]\nnot-secret: [TLS_SECRET]', ...codes.map((code) => sh(code)))
  const cells = cellsOf(plan)
  const definitions = new Map(cells.slice(0, -1).flatMap(definitionsIn))
  const { named, hasUnknown, loss } = settersIn(cells.at(-1)!, { plan, definitions })
  return loss ? 'withheld' : named.length || hasUnknown ? 'held' : 'shown'
}

test.each([
  'curl -H "Authorization: $KEY" . | grep source',
  'PGPASSWORD=$KEY psql',
  'export PGPASSWORD="${API_TOKEN:?}"',
  'export KEY',
  'unset KEY',
  'TLS_SECRET=$(get)',
  'TOKEN_FILE=$(mktemp)',
  'for secret in one two; do echo "$secret"; done',
  'login() { KEY=$(get); }',
  'eval "echo word"',
  'echo "KEY=$(get)" > file',
  'read -rsp "Pin? " pin',
  'read -rsn1 answer',
  '$SUDO apt-get update',
  'use() { local password=$1; }; use "$KEY"',
  'env PGPASSWORD="$KEY" psql "$(query)"',
  'kubectl create secret generic a --from-literal=password=$(make)',
])('output is shown as it comes in: %s', (code) => expect(fateOf(code)).toBe('shown'))

test.each([
  ['KEY=$(get)'],
  ['export api_token=$(get)'],
  ['unset KEY; KEY=$(get)'],
  ['if a; then KEY=$(get); elif b; then KEY=$(other); else KEY=none; fi'],
  ['case $A in a) KEY=$(get) ;; *) KEY=$(other) ;; esac'],
  [': "${KEY:=$(get)}"'],
  ['read -r KEY < file'],
  ['printf -v KEY %s "$(get)"'],
  ['mapfile -t KEY < file'],
  ['declare "$name=$value"'],
  ['declare -n into=KEY; into=$(get)'],
  ['export $(xargs < .env)'],
  ['builtin source ./env'],
  ['"." ./env'],
  ['eval "$(login)"'],
  ['$(login --exports)'],
  ["eval 'KEY=$(get)'"],
  ['PGPASSWORD=${KEY%%:*}'],
  ['get() { KEY=$(fetch); }', 'log-in() { get; }', 'log-in'],
  ['login_east() { KEY=$(get); }', 'login_$SITE'],
  ['login() { KEY=$(get); }; next=login; $next'],
  ["alias load='. ./env'", 'load'],
  ['again() { KEY=$(get) || again; }; again'],
])('output is held in: %s', (...codes) => expect(fateOf(...codes)).toBe('held'))

test.each([
  ['KEY=$(get); KEY=other'],
  ['KEY=$(get); unset KEY'],
  ['. ./env; env; unset KEY'],
  ['for host in a b; do KEY=$(get "$host"); done'],
  ['(KEY=$(get); use)'],
  ['( . ./env; env )'],
  ['get | while read -r KEY; do use; done'],
  ['KEY=$(get) &'],
  ['API_TOKEN=$(get) deploy'],
  ['env API_TOKEN="$(get)" deploy'],
  ['env $(cat .env) deploy'],
  ["bash -c 'KEY=$(get); use'"],
  ["ssh db <<'END'\nKEY=$(get)\nEND"],
  ['use() { local password=$1; }; use "$(get)"'],
  ['use() { local token; token=$(get); }; use'],
  ["trap 'KEY=$(get)' EXIT"],
  ['trap renew EXIT; renew() { KEY=$(get); }'],
  ['get() { KEY=$(fetch); }', 'get; get'],
  ['get() { KEY=$(fetch); }; retry() { "$@" || "$@"; }', 'retry get'],
])('output is withheld in: %s', (...codes) => expect(fateOf(...codes)).toBe('withheld'))

test.each([
  [sh('TOKEN=$(jq -r .token <<<"$A")'), ['A']],
  [sh('B=$(echo "$A" | base64 -d)\nexport DB_PASSWORD=${B#*:}'), ['B', 'A']],
  [sh('IFS=: read -r user PASSWORD <<<"$A"'), ['A']],
  [sh('printf %s "$A" | cut -d: -f2', 'capture=TOKEN'), ['A']],
  [fence('zx', 'process.env.TOKEN = JSON.parse(process.env.A).token'), ['A']],
  [sh('TOKEN=$(vault read "secret/$A")'), undefined],
  [sh('TOKEN=$(echo "$A" | login)'), undefined],
  [sh('PASSWORD=$A-admin'), undefined],
])('the variables that a secret is cut from are found in: %s', (cell, sources) => {
  expect(planOf('', cell).secretSources).toEqual(sources)
})

test('an input is hidden for its name or for what is cut from it, unless the author says otherwise', () => {
  const inputs = [
    'API_TOKEN: {}',
    'LOGIN: {}',
    'TLS_SECRET: { secret: false }',
    'A_SECRET: { default: name }',
    'HOST: {}',
  ]
  const plan = planOf(`inputs:\n  ${inputs.join('\n  ')}\nenv:\n  PGPASSWORD: \${LOGIN}`, sh('true'))
  expect(plan.inputs.filter(({ mayBeSecret }) => mayBeSecret).map(({ name }) => name)).toEqual(['API_TOKEN', 'LOGIN'])
})

test.each([
  [
    '{"identity":"robot","list":["first-value"],"key":"two\\nlines-here"}',
    ['first-value', 'two\\nlines-here', 'two\nlines-here'],
  ],
  ["user: robot\ndata: 'quoted value' # note\nlist:\n  - first-value", ['quoted value', 'first-value']],
  ['export A="quoted value"\r\nB=bare-value\r\nC=short', ['quoted value', 'bare-value']],
  ['postgres://app:p%40ss@db.test/app?sslmode=verify-full', ['p%40ss', 'p@ss']],
  ['https://a-long-enough-token@git.test/x', ['a-long-enough-token']],
  ['just-a-password', []],
])('the parts of %j are found', (secret, parts) => {
  expect(new Set(partsOf(secret).map(({ text }) => text))).toEqual(new Set(parts))
})
