// Says whether a step changes anything that a rollback would have to undo.
import { wrapped, type Call } from '../bash/calls.ts'
import { effectOf, isScratch } from '../lint/code/effects.ts'
import { type Code, codesOf } from '../lint/code/linted-file.ts'
import type { Step } from '../plan/plan.ts'

export type Change = 'changes' | 'looks' | 'unknown'

export const anyOf = (words: string): RegExp => new RegExp(`^(${words.trim().replace(/\s+/g, '|')})$`)

/** These only look, or change nothing but their own shell, whatever their arguments are. */
const LOOKERS = anyOf(`
  : \\[ alias base64 basename cat cd cmp column comm cut declare df diff dig dirname du echo egrep exit export false file
  findmnt free getent grep head host id jq less local ls lsblk lscpu lsof md5sum more netstat nproc nslookup pgrep ping popd
  printenv printf ps pushd pwd read readlink readonly realpath seq set sha\\d+sum shopt sleep ss stat tail test top tr true
  type umask uname unset uptime wc which who whoami`)
/** These only look, unless an argument matches. */
const LOOKERS_UNLESS: Record<string, RegExp> = {
  awk: /system|[>|]|^-[if]/,
  curl: /^(-\w*[dFToOXK]|--(data|form|json|upload|output|remote-name|request|config))/,
  date: /^(-s|--set|\d)/,
  find: /^-(delete|exec|ok|fprint|fls)/,
  hostname: /^[^-]|^-[Fb]/,
  journalctl: /^--(vacuum|rotate|flush)/,
  sed: /^-\w*[if]|^--(in-place|file)|\b[we]\b/,
  sort: /^(-\w*o|--output)/,
  yq: /^(-\w*i|--in-?place)/,
}
export const TOOLS = anyOf(`
  apt argocd aws az brew dnf docker etcdctl flux gcloud gh git helm kubeadm kubectl nomad oc podman systemctl talosctl
  terraform tofu vault velero yum zfs zpool`)
const LOOKING_VERB = anyOf(`
  (describe|get|list)(-(?!credentials).+)? can-i cluster-info current-context diff health history images info inspect
  is-(active|enabled|failed) logs? ls plan ps show status top version view`)
/** After one of these, the words are another program's. */
const RUNNING_VERB = anyOf('debug exec run ssh')
const VALUED_OPTION = anyOf('-n -C --namespace --(kube-)?context --kubeconfig --profile --region --project --endpoints')
const WRITERS = anyOf('cp install ln mkdir tee touch')
const KILLERS = anyOf('kill killall pkill')

/** A step that is known to change something does, whatever else it runs. */
export function changeOf(step: Step): Change {
  const codes = codesOf(step)
  const changes = codes.flatMap((code) => [
    ...code.calls.map(changeOfCall),
    writesFile(code) ? 'changes' : code.cell.lang === 'sh' ? 'looks' : 'unknown',
  ])
  if (changes.includes('changes')) return 'changes'
  // A doubtful cell is not read, since it may be no shell at all.
  return changes.includes('unknown') || !codes.length ? 'unknown' : 'looks'
}

function isKept(path: string): boolean {
  return !isScratch(path, new Set(['STEPGATE_RUN_DIR', 'TMPDIR']))
}

function writesFile({ visits }: Code): boolean {
  return visits.some(
    ({ node }) => node.type === 'Redirect' && /^&?>[>|]?$/.test(node.operator) && isKept(node.target?.value ?? ''),
  )
}

export function operandsOf({ args }: Call): string[] {
  return args.filter((arg, index) => !arg.startsWith('-') && !VALUED_OPTION.test(args[index - 1] ?? ''))
}

function changeOfCall(call: Call): Change {
  const { program, args } = call
  const operands = operandsOf(call)
  if (effectOf(call, new Set()) || (KILLERS.test(program) && !args.includes('-0'))) return 'changes'
  if (WRITERS.test(program))
    return operands.slice(program === 'cp' || program === 'ln' ? -1 : 0).some(isKept) ? 'changes' : 'looks'
  // What a wrapper such as sudo runs is a call of its own.
  if (LOOKERS.test(program) || wrapped(call)?.length || args.join() === '--version') return 'looks'
  const unless = Object.hasOwn(LOOKERS_UNLESS, program) ? LOOKERS_UNLESS[program] : undefined
  if (unless) return args.some((arg) => unless.test(arg)) ? 'unknown' : 'looks'
  // A cloud's tool names a service or two before its verb. For others, a later word may be the name of a thing.
  const verbs = operands.slice(0, /^(az|gcloud)$/.test(program) ? 3 : 2)
  const looks = verbs.some((verb) => LOOKING_VERB.test(verb)) && !verbs.some((verb) => RUNNING_VERB.test(verb))
  return TOOLS.test(program) && looks ? 'looks' : 'unknown'
}
