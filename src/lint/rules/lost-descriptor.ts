import type { Command, Redirection, SyntaxNode } from 'unbash'
import { includesIn, stepsOf, type Cell, type Plan, type PlanNode, type Step } from '../../plan/plan.ts'
import { codesOf, positionAt, type Code, type LintedFile } from '../code/linted-file.ts'
import { walk, wordsOf, type Visit } from '../../bash/tree.ts'
import { action, blocks, check, fence, front, markdown, nextStep, step, tag, type Finding, type Rule } from './rule.ts'

/** `descriptor` is a number, or `$` and the name of a variable. A variable that is assigned no longer holds its descriptor. */
interface Use {
  kind: 'opens' | 'needs' | 'closes' | 'assigns'
  descriptor: string
  offset: number
}

/** Maps the name of each function that is defined to its body. */
type Functions = Map<string, SyntaxNode>

/** How many functions are followed from one call. The limit is far above real use. */
const MAX_FUNCTIONS = 50
const READERS = ['read', 'mapfile', 'readarray']
const FLOCK_VALUED = /^(-[a-z]*[wE]|--(wait|timeout|conflict-exit-code))$/

/** Reads `3`, `$fd` or `${COPROC[1]}`, also with the `-` that moves a descriptor. */
function descriptorIn(word = ''): string | undefined {
  const [, number, name] = /^(?:(\d+)|\$\{?(\w+)(?:\[\d\])?(?::?[-?][^}]*)?\}?)-?$/.exec(word) ?? []
  return name ? `$${name}` : number
}

function descriptorOf({ descriptor }: Redirection): string | undefined {
  if (descriptor?.type === 'FileDescriptorVariable') return `$${descriptor.name.replace(/\[.*/, '')}`
  return descriptor?.value.toString()
}

function isClosing(redirection: Redirection): boolean {
  return redirection.type === 'Redirect' && redirection.operator.endsWith('&') && redirection.target?.value === '-'
}

/** The argument by which `flock`, `read` or `mapfile` is given a descriptor. */
function descriptorArgumentOf(command: Command): string | undefined {
  const [name = '', ...args] = wordsOf(command)
  if (/(^|\/)flock$/.test(name)) {
    const operands = args.filter((arg, index) => !arg.startsWith('-') && !FLOCK_VALUED.test(args[index - 1] ?? ''))
    return operands.length === 1 ? operands[0] : undefined
  }
  const index = READERS.includes(name) ? args.findIndex((arg) => /^-[erst]*u/.test(arg)) : -1
  return index < 0 ? undefined : args[index]?.replace(/^-[erst]*u/, '') || args[index + 1]
}

/** What this one node does with descriptors. A part that turns out to name none is undefined. */
function partsOf({ node, parents }: Visit): [Use['kind'], string | undefined][] {
  switch (node.type) {
    case 'Coproc':
      return [['opens', `$${node.name?.value ?? 'COPROC'}`]]
    case 'Assignment':
      return [['assigns', `$${node.name}`]]
    case 'Command':
      return [['needs', descriptorIn(descriptorArgumentOf(node))]]
    case 'Word':
      return [['needs', descriptorIn(/(?:^|[=:@])\/(?:dev|proc\/(?:self|\$\$))\/fd\/(.+)/.exec(node.value)?.[1])]]
    case 'Redirect':
    case 'HereString':
    case 'HereDoc': {
      const owner = parents.at(-1)
      const isExec = owner?.type === 'Command' && /^(command )?exec$/.test(wordsOf(owner).join(' '))
      if (isClosing(node)) return isExec ? [['closes', descriptorOf(node)]] : []
      const copied = node.type === 'Redirect' && node.operator.endsWith('&') ? node.target?.value : undefined
      // Bash leaves a descriptor in `{name}` open after its command, even without `exec`.
      const lasts = isExec || node.descriptor?.type === 'FileDescriptorVariable'
      return [
        ['needs', descriptorIn(copied)],
        ['opens', lasts ? descriptorOf(node) : undefined],
      ]
    }
    default:
      return []
  }
}

/** Whether a command around the node opens the descriptor for as long as it runs, as `( flock 9 ) 9>lock` does. */
function isOpenedAround({ node, parents }: Visit, descriptor: string): boolean {
  return [...parents, node].some((each) => {
    const all = each.type === 'Command' || each.type === 'Redirected' ? each.redirects : []
    // Redirections are made from left to right, so each has only those before it.
    const own = all.findIndex(({ pos, end }) => node !== each && pos <= node.pos && node.end <= end)
    return (own < 0 ? all : all.slice(0, own)).some((one) => descriptorOf(one) === descriptor && !isClosing(one))
  })
}

/** Lists the uses in order, and adds to `functions`. What a function does counts where it is called. */
function usesIn(visits: Visit[], functions: Functions, entered?: Set<string>): Use[] {
  return visits.flatMap((visit) => {
    const { node, parents } = visit
    if (parents.some(({ type }) => type === 'Function')) return []
    if (node.type === 'Function') functions.set(node.name.value, node.body)
    const own = partsOf(visit).flatMap(([kind, descriptor]) =>
      // Every cell has the descriptors 0, 1 and 2.
      descriptor && !/^[012]$/.test(descriptor) ? { kind, descriptor } : [],
    )
    const called = node.type === 'Command' && node.name ? usesInFunction(node.name.value, functions, entered) : []
    return [...own, ...called]
      .filter(({ kind, descriptor }) => kind === 'opens' || !isOpenedAround(visit, descriptor))
      .map((use) => ({ ...use, offset: node.pos }))
  })
}

function usesInFunction(name: string, functions: Functions, entered = new Set<string>()): Use[] {
  const body = functions.get(name)
  if (!body || entered.has(name) || entered.size >= MAX_FUNCTIONS) return []
  return usesIn(walk(body), functions, entered.add(name))
}

/** A loop's cells come twice, since those of its next pass are later cells too. */
function codesIn(body: PlanNode[]): Code[] {
  const ofStep = (each: Step): Code[] => [each, ...(each.troubles ?? [])].flatMap(codesOf)
  return body.flatMap((node) => {
    if (node.kind !== 'loop') return node.kind === 'step' ? ofStep(node) : codesIn(node.body)
    const pass = stepsOf(node.body).flatMap(ofStep)
    return [...pass, ...pass]
  })
}

/** A rollback, or a symptom of a whole runbook, may run after any step. */
function codesInOrder(plan: Plan): Code[] {
  const symptoms = [plan, ...includesIn(plan.body)].flatMap(({ troubles: symptoms = [] }) => symptoms)
  const rollbacks = stepsOf(plan.body).flatMap(({ rollback }) => rollback ?? [])
  return [...codesIn(plan.body), ...[...symptoms, ...rollbacks.reverse()].flatMap(codesOf)]
}

/** Yields each use of a descriptor that only an earlier cell opens, once for each cell that uses it. */
function* lostIn(plan: Plan): Generator<{ cell: Cell; use: Use; opener: Cell }> {
  const openers = new Map<string, Cell>()
  const functions: Functions = new Map()
  for (const { cell, visits } of codesInOrder(plan)) {
    const uses = usesIn(visits, cell.host === undefined ? functions : new Map())
    const opened = new Set(uses.filter(({ kind }) => kind === 'opens').map(({ descriptor }) => descriptor))
    const settled = new Set<string>()
    for (const use of uses) {
      const { kind, descriptor } = use
      // Closing a descriptor before opening it is only a precaution.
      if (settled.has(descriptor) || (kind === 'closes' && opened.has(descriptor))) continue
      settled.add(descriptor)
      const opener = openers.get(descriptor)
      if (opener && (kind === 'needs' || kind === 'closes')) yield { cell, use, opener }
    }
    for (const descriptor of opened) openers.set(descriptor, cell)
  }
}

function findingsIn(linted: LintedFile): Iterable<Finding> {
  // The cell that opens a descriptor may be in a runbook that includes this one, however indirectly.
  const runbooks = new Set([linted])
  for (const { includers } of runbooks) for (const includer of includers) runbooks.add(includer)
  const findings = new Map<string, Finding>()
  for (const { cell, use, opener } of [...runbooks].flatMap(({ plan }) => [...lostIn(plan)])) {
    if (cell.place.file !== linted.file) continue
    const { file, line } = opener.place
    const where = file === linted.file ? `line ${line}` : `line ${line} of ${file}`
    findings.set(`${cell.place.line} ${use.descriptor}`, {
      place: positionAt(linted, cell, use.offset),
      reason: `Descriptor ${use.descriptor} is opened by the cell on ${where}. Each cell is a new bash, so the descriptor and any lock on it end with that cell.`,
      remedy:
        'Open it and use it in the same cell. For a lock that lasts the whole run, put "lock:" in the front matter.',
    })
  }
  return findings.values()
}

const LOCK = action('exec 9>/tmp/lock\nflock -n 9')
const after = (opening: string, ...later: string[]): string =>
  blocks(step(action(opening)), nextStep(...later.map(action)))
const loop = (...steps: string[]): string => front('inputs:\n  ALL:', tag('Each', 'item="ONE" of="ALL"', ...steps))

export const lostDescriptor: Rule = {
  name: 'lost-descriptor',
  check: findingsIn,
  examples: [
    after('exec 9>lock', '▸flock -w 5 9\nflock -u 9', 'exec ▸9>&-', '▸/usr/bin/flock --timeout=5 9'),
    after(
      'exec {fd}<file',
      '▸flock -u "$fd"',
      'cat ▸<&"${fd}"',
      'exec ▸{fd}<&-',
      'cat ▸"/dev/fd/$fd"',
      '▸read -u "${fd:?}"',
    ),
    after('exec 3<>/dev/tcp/localhost/80', 'echo GET ▸>&3', 'cat ▸<&3', '▸read -r -u 3 line', '▸mapfile -tu3 all'),
    after('exec 3<<<text', 'cat ▸/dev/fd/3', 'dd ▸if=/proc/self/fd/3', 'exec ▸4<&3-', 'while read -r; do :; done ▸<&3'),
    after('coproc bc\ncoproc DB { psql; }', 'echo 1 ▸>&"${COPROC[1]}"', '▸read -u "${DB[0]}"', 'exec ▸{DB[1]}>&-'),
    after('exec 3>one', 'echo ▸>&3\nexec 3>two', 'run ▸2>&3 3>&1'),
    after('exec 3>log\nsay() { echo "$1" >&3; }', '▸say one', 'say two 3>>log', 'exec 3>>log\nsay three'),
    after('take() { exec 9>lock; flock 9; }\ngive() { flock -u 9; give; }', 'take', '▸give', 'take\ngive'),
    step(LOCK, tag('Rollback', '', action('▸flock -u 9')), tag('Trouble', 'title="Stuck"', check('▸flock -n 9'))),
    blocks(step(action('true'), tag('Rollback', '', action('exec ▸9>&-'))), nextStep(LOCK)),
    blocks(tag('Trouble', 'title="Stuck"', action('▸flock -u 9')), step(LOCK)),
    blocks(loop(step(action('exec ▸9>&-')), nextStep(LOCK)), tag('Step', 'title="Three"', action('▸flock -u 9'))),
    step(fence('sh host=node', 'exec 9>lock'), fence('sh host=node', '▸flock 9')),
    {
      'a.mdx': blocks(step(LOCK), '<Include src="b.mdx" id="b" />', nextStep(action('cat ▸<&3'))),
      'b.mdx': blocks(step(action('exec 3<file')), '<Include src="c.mdx" id="c" />'),
      'c.mdx': step(action('▸flock -u 9')),
    },
    markdown(LOCK, fence('console', '$ ▸flock -u 9'), '## Rollback', action('exec ▸9>&-')),
    markdown(action('exec 3<>/dev/tcp/localhost/80 {fd}<file'), action('cat ▸<&3 >out'), action('▸read -u $fd')),
    after('exec 9>lock', 'exec 9>&-\nexec 9>lock\nflock 9\nexec 9>&-', '( flock 9; work ) 9>lock', 'flock 9 9>lock'),
    after('exec 3>log', 'run 3>&1 1>&2 2>&3', 'while read -u 3; do :; done 3<list', '{ x=$(run >&3); } 3>&1'),
    after('exec 9>lock 2>log', 'flock -w 9 lock work', 'daemon 9>&-', 'echo 9 ">&9" >9 >&2', 'sort -u 9'),
    after('exec {fd}>log', 'fd=2\necho >&"$fd"', 'exec {fd}>>log\necho >&"$fd"'),
    after('run 3>log\nunused() { exec 4>log; }', 'exec 3>&- 4>&-'),
    step(action('exec 9>&-'), LOCK),
  ],
}
