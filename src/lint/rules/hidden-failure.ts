import type { AndOr, SyntaxNode } from 'unbash'
import { positionAt } from '../code/linted-file.ts'
import { canFail, DECLARERS, walk, wordsOf, type Visit } from '../../bash/tree.ts'
import { action, check, step, type Rule } from './rule.ts'

type Message = [reason: string, remedy: string]

const TESTS = ['[', 'test']
const IF_EMPTY = ['-z', '!=']
const IN_VARIABLE = 'Put its output in a variable first.'
const FLOW = ['continue', 'break', 'return', 'exit']

function nameOf(node: SyntaxNode | undefined): string {
  return (node?.type === 'Command' && node.name?.value) || ''
}

/** Whether nothing looks at the status of this statement: it is no condition, and something runs after it. */
function isStatusLost({ node, parents }: Visit): boolean {
  if (parents.at(-1)?.type !== 'Statement') return false
  let isLost = false
  let child = node
  for (const parent of parents.toReversed()) {
    if ('clause' in parent && parent.clause === child) return isLost
    if (parent.type === 'Script' || parent.type === 'CompoundList') {
      const next = parent.commands[parent.commands.findIndex((statement) => statement === child) + 1]
      if (next && walk(next).some(({ node }) => node.type === 'SimpleExpansion' && node.text === '$?')) return isLost
      isLost ||= next !== undefined
    }
    // These hand their last status to whoever started them.
    if (['Script', 'Function', 'Subshell', 'AndOr'].includes(parent.type)) return isLost
    isLost ||= ['For', 'While', 'ArithmeticFor'].includes(parent.type)
    child = parent
  }
  return isLost
}

/** `[ -f x ] && rm x` is a short `if`, whose author wants the cell to go on when the test fails. */
function isShortIf({ commands }: AndOr, isCheck: boolean): boolean {
  const isTest = (node: SyntaxNode): boolean =>
    node.type === 'TestCommand' || node.type === 'ArithmeticCommand' || TESTS.includes(nameOf(node))
  const last = commands.at(-1)
  if (!last || isTest(last)) return false
  const leaves = walk(last).some(({ node }) => FLOW.includes(nameOf(node)))
  const assigns = last.type === 'Command' && !last.name
  return leaves || ((assigns || !isCheck) && commands.slice(0, -1).every(isTest))
}

/** Whether no output at all would satisfy the loop or the test that this substitution stands in. */
function passesWhenEmpty({ node, parents }: Visit): boolean {
  const user = parents.findLast(({ type }) => ['Command', 'TestCommand', 'For', 'Statement'].includes(type))
  if (user?.type === 'For') return !walk(node).some((each) => nameOf(each.node) === 'seq')
  if (user?.type === 'Command')
    return TESTS.includes(nameOf(user)) && wordsOf(user).some((word) => IF_EMPTY.includes(word))
  const test = parents.at(-1)?.type === 'Word' ? parents.at(-2) : parents.at(-3)
  return user?.type === 'TestCommand' && test !== undefined && 'operator' in test && IF_EMPTY.includes(test.operator)
}

/** Whether this is an `if` that searches a command's output, and that more follows. The runner sees only the last pipeline. */
function searchesUnseen({ node, parents }: Visit): boolean {
  if (node.type !== 'Pipeline' || node.prefixes.length || !node.commands.slice(0, -1).some(canFail)) return false
  const branch = parents.at(-3)
  if (branch?.type !== 'If' || branch.clause !== parents.at(-2) || branch.else) return false
  return nameOf(node.commands.at(-1)) === 'grep' && isStatusLost({ node: branch, parents: parents.slice(0, -3) })
}

function hiddenBy(visit: Visit, isCheck: boolean): Message | undefined {
  const { node, parents } = visit
  if (node.type === 'CommandExpansion' && canFail(node.script)) {
    if (isCheck && passesWhenEmpty(visit))
      return ['When the command in this $(…) fails, it only reads as empty.', IN_VARIABLE]
    const declarer = nameOf(parents.findLast(({ type }) => type === 'Command'))
    if (!DECLARERS.includes(declarer)) return undefined
    return [`"${declarer}" succeeds even when this $(…) fails.`, `Assign on one line, and ${declarer} on another.`]
  }
  if (node.type === 'ProcessSubstitution' && node.operator === '<' && canFail(node.script)) {
    return ['When the command in <(…) fails, it only reads as empty.', 'Put its output in a variable or a file first.']
  }
  if (node.type === 'Pipeline' && node.prefixes.some(({ type }) => type === 'Negation') && isStatusLost(visit)) {
    return ['Bash never stops at a command that starts with "!".', 'Write "if COMMAND; then exit 1; fi".']
  }
  if (isCheck && searchesUnseen(visit))
    return ['When the command before "|" fails, grep only finds nothing.', IN_VARIABLE]
  if (node.type === 'AndOr' && node.operators.at(-1) === '&&' && isStatusLost(visit)) {
    if (isShortIf(node, isCheck) || !node.commands.slice(0, -1).some(canFail)) return undefined
    const remedy = 'Give each command its own line, or write an "if".'
    return ['When a command before "&&" fails, the cell carries on.', remedy]
  }
}

export const hiddenFailure: Rule = {
  name: 'hidden-failure',
  *check(linted) {
    for (const { cell, visits } of linted.codes) {
      for (const visit of visits) {
        const [reason, remedy] = hiddenBy(visit, cell.verify) ?? []
        if (reason && remedy) yield { place: positionAt(linted, cell, visit.node.pos), reason, remedy }
      }
    }
  },
  examples: [
    step(action('export TOKEN=▸$(vault read x)\nf() { local id="▸$(lookup)"; }')),
    step(check('▸! grep -q ERROR log\necho clean')),
    step(action('▸cd /srv/app && git pull\nmake install')),
    step(check('for node in a b; do ▸ping "$node" && echo up; done')),
    step(check('▸[ -s one ] && [ -s two ]\n▸[ -s three ] && echo found\nlast')),
    step(check('diff ▸<(list old) ▸<(list new)')),
    step(
      check('test -z "▸$(kubectl get pods)"\n[[ ▸$(state) != failed ]]\nfor pod in ▸$(list); do ready "$pod"; done'),
    ),
    step(check('if ▸kubectl get pods | grep -q Crash; then exit 1; fi\necho clean')),
    step(
      check(
        'test -n "$(list)"\n[ "$(state)" = ok ]\nfor n in $(seq 3); do a; done\nif list | grep -q x; then exit 1; fi',
      ),
    ),
    step(check('if echo "$PODS" | grep -q Crash; then exit 1; fi\nif ! list | grep -q Ready; then exit 1; fi\nlast')),
    step(action('TOKEN=$(vault read x)\nexport TOKEN STAMP=$(date +%s)\ncat <(echo text)')),
    step(check('echo looking\n! grep -q ERROR log'), check('if a; then b && c; fi')),
    step(action('if ! a && b; then c; fi\na && b || exit 1\n[ -f x ] && rm x\n(cd x && make)\nlast')),
    step(check('for try in 1 2; do ready && break; done\na && b\necho "$?"')),
  ],
}
