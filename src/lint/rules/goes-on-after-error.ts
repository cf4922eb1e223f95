import { parse } from 'unbash'
import { callsIn, SHELL, withInnerCalls, wrapped, type Call } from '../../bash/calls.ts'
import { droppedInput, readsScript } from '../../bash/stdin.ts'
import { canFail, walk } from '../../bash/tree.ts'
import { fence, step, type Finding, type Rule } from './rule.ts'

interface Interpreter {
  program: RegExp
  /** What makes it stop at an error: among its arguments, or in the fence's text. */
  inArguments?: RegExp
  inText?: RegExp
  /** It stops by itself, unless it has this argument. */
  unless?: RegExp
  remedy: string
}

const IN_SHELL = /^\s*set +(-\w*e|.*-o errexit)/m
const INTERPRETERS: Interpreter[] = [
  { program: SHELL, inArguments: / -[a-z]*[ec]|errexit/, inText: IN_SHELL, remedy: 'Add -e, or start with "set -e".' },
  {
    program: /^psql$/,
    inArguments: /ON_ERROR_STOP=(?!0|off|false)/,
    inText: /^\\set +ON_ERROR_STOP +(?!0|off|false)/m,
    remedy: 'Add -v ON_ERROR_STOP=1.',
  },
  { program: /^(sqlite3|duckdb)$/, inArguments: /-bail\b/, inText: /^\.bail +on/m, remedy: 'Add -bail.' },
  { program: /^(mysql|mariadb)$/, unless: / (-f|--force)\b/, remedy: 'Remove --force.' },
  { program: /^sqlcmd$/, inArguments: / -b\b/, inText: /^:on +error +exit/im, remedy: 'Add -b.' },
  { program: /^sqlplus$/, inText: /^whenever +sqlerror +exit/im, remedy: 'Start with WHENEVER SQLERROR EXIT FAILURE.' },
  { program: /^mongosh$/, inArguments: /\/dev\/stdin/, remedy: 'Add --file /dev/stdin.' },
  { program: /^(redis|valkey)-cli$/, inArguments: / (--pipe|-x)\b/, remedy: 'Add --pipe.' },
  { program: /^python[\d.]*$/, unless: / -i\b/, remedy: 'Remove -i.' },
]

function goesOn({ inArguments, inText, unless }: Interpreter, args: string, text: string): boolean {
  return unless ? unless.test(args) : !inArguments?.test(args) && !inText?.test(text)
}

function hasFailingPipe(text: string): boolean {
  return walk(parse(text)).some(({ node }) => node.type === 'Pipeline' && node.commands.slice(0, -1).some(canFail))
}

function findingFor(call: Call, text: string): Omit<Finding, 'place'> | undefined {
  const { program, args } = call
  const dropped = droppedInput(call)
  if (dropped) return dropped
  const reason = `${program} goes on after an error in the fence's text, and may then exit 0.`
  const isLogin = program === 'ssh' && wrapped(call)?.length === 0
  if (isLogin && !IN_SHELL.test(text)) return { reason, remedy: 'Use host= instead.' }
  const interpreter = INTERPRETERS.find((each) => each.program.test(program))
  if (interpreter && goesOn(interpreter, ` ${args.join(' ')}`, text)) return { reason, remedy: interpreter.remedy }
  const hasPipefail = [...args, text].some((each) => each.includes('pipefail'))
  if (!(isLogin || readsScript(call)) || hasPipefail || !hasFailingPipe(text)) return undefined
  return {
    reason: `${program} goes on when a command before a "|" in the fence's text fails, and may then exit 0.`,
    remedy: 'Start with "set -o pipefail". If that shell lacks it, put the output in a variable or a file first.',
  }
}

export const goesOnAfterError: Rule = {
  name: 'goes-on-after-error',
  *check({ codes }) {
    for (const { cell } of codes) {
      const { command = '', text = '' } = cell.with ?? {}
      const calls = callsIn(walk(parse(command))).flatMap(withInnerCalls)
      const [finding] = calls.flatMap((call) => findingFor(call, text) ?? [])
      if (finding) yield { place: cell.place, ...finding }
    }
  },
  examples: [
    step(
      `▸${fence('sql with="psql -d app"', 'select 1;')}`,
      `▸${fence('sql with="sudo -u postgres psql"', 'select 1;')}`,
    ),
    step(`▸${fence('sh with="kubectl exec -i web -- sh"', 'one\ntwo')}`, `▸${fence('sh with="ssh web"', 'one')}`),
    step(`▸${fence('sh with="cd ops && kubectl exec web -- sh -e"', 'one')}`),
    step(`▸${fence('sh with="ssh -n web sh -e | tee log"', 'one')}`),
    step(`▸${fence('sql with="docker exec -i db mysql --force"', 'select 1;')}`),
    step(`▸${fence('sql with="psql -v ON_ERROR_STOP=0"', 'select 1;')}`),
    step(`▸${fence('sh with="ssh web bash -eu"', 'dump | gzip >out')}`, `▸${fence('sh with="sh -e"', 'a | b')}`),
    step(`▸${fence('sh with="ssh web"', 'set -e\ndump | gzip >out')}`),
    step(fence('sh with="bash -eo pipefail"', 'a | b'), fence('sh with="sh -e"', 'echo a | b\nc || d')),
    step(fence('sh with=bash', 'set -euo pipefail\na | b')),
    step(fence('sql with="psql -v ON_ERROR_STOP=1"', 'select 1;'), fence('sql with=psql', '\\set ON_ERROR_STOP on')),
    step(fence('sh with="kubectl exec -i web -- bash -euo pipefail"', 'one'), fence('sh with=bash', 'set -eu\none')),
    step(fence('python with="python3 -"', 'print(1)'), fence('yaml with="kubectl apply -f -"', 'kind: Pod')),
    step(fence('sh', 'psql -c "select 1"')),
  ],
}
