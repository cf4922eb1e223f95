// Says whether a step of a diagnosis may become evidence, which gates nothing and which `check` runs unasked.
import { type Call, wrapped } from '../bash/calls.ts'
import { codesOf } from '../lint/code/linted-file.ts'
import type { Step } from '../plan/plan.ts'
import { anyOf, changeOf, operandsOf, TOOLS } from './changes.ts'

/** These change no system, but set up the shell, guard what follows, wait, take the terminal or leave a file. */
const MORE_THAN_LOOKING = anyOf(`
  \\[ alias cd cp declare exit export false install less ln local mkdir more popd pushd read readonly set shopt sleep tee
  test top touch umask unset`)
const PLAIN_WRAPPERS = anyOf('sudo timeout')
/** `changeOf` takes a looking verb in second place on trust. Here the word before it has to be one of these. */
const TOPICS = anyOf('adm alarm auth compose config container endpoint image member network node rollout volume')
const VERBS = anyOf(`
  can-i cluster-info current-context describe get health history images info is-(active|enabled|failed) list(-units)? logs?
  ls ps show status top version view`)

/** Evidence goes into the report that is passed around afterwards, so nothing that seems to print a secret becomes it. */
const MAY_PRINT_SECRET = /secret|credential|passw|token|\b(base64|printenv|vault|shadow|env)\b|\.key\b|config view/i

/** Options with which a program is a test, never ends, or changes something after all. */
const OTHER_USES: [programs: RegExp, option: RegExp][] = [
  [/^e?grep$/, /^(-\w*q|--quiet)/],
  [anyOf('docker journalctl kubectl oc podman tail'), /^(-[a-z]*[fFw]$|--watch|--follow)/],
  [/^ss$/, /^(-\w*K|--kill)/],
]

function onlyShows(call: Call): boolean {
  const { program, args } = call
  if (wrapped(call)) return PLAIN_WRAPPERS.test(program)
  const [first = '', second = ''] = operandsOf(call)
  if (TOOLS.test(program) && !VERBS.test(TOPICS.test(first) ? second : first)) return false
  const isOtherUse = OTHER_USES.some(
    ([programs, option]) => programs.test(program) && args.some((arg) => option.test(arg)),
  )
  return !MORE_THAN_LOOKING.test(program) && !isOtherUse
}

export function canBeEvidence(step: Step): boolean {
  return (
    changeOf(step) === 'looks' &&
    codesOf(step).every(({ cell, calls, visits }) => {
      if (MAY_PRINT_SECRET.test(cell.code)) return false
      const { verify, exit, capture, expectations, variables } = cell
      // Evidence passes nothing on, so a cell that leaves anything for a later one stays as it is.
      const leavesSomething = visits.some(
        ({ node }) =>
          (node.type === 'Redirect' &&
            node.operator.includes('>') &&
            !/^(\/dev\/null|\d)$/.test(node.target?.value ?? '')) ||
          node.type === 'Assignment' ||
          node.type === 'Function',
      )
      const isJudged = verify || exit !== undefined || capture !== undefined || expectations.length > 0
      return calls.length > 0 && calls.every(onlyShows) && !isJudged && !leavesSomething && !variables?.sets.length
    })
  )
}
