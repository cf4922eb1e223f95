// Answers questions about bash syntax trees.
import { forEachChild, type Command, type SyntaxNode } from 'unbash'

export interface Visit {
  node: SyntaxNode
  /** The node's ancestors, outermost first. */
  parents: SyntaxNode[]
}

/** This is far above real use, and far below the depth at which a rule would run out of stack. */
const MAX_DEPTH = 400

/** Every node, in the order of the text. @throws RangeError where they are nested too deeply. */
export function walk(root: SyntaxNode): Visit[] {
  const visits: Visit[] = []
  const visit = (node: SyntaxNode, parents: SyntaxNode[]): void => {
    // Code between backticks with escapes is skipped, since its positions refer to the unescaped text.
    if (node.type === 'Script' && node.source !== undefined) return
    if (parents.length > MAX_DEPTH) throw new RangeError('The code is nested too deeply.')
    visits.push({ node, parents })
    const inner = [...parents, node]
    forEachChild(node, (child) => visit(child, inner))
  }
  visit(root, [])
  return visits
}

/** Returns only the first error, since the others mostly follow from it. */
export function bashErrorIn(visits: Visit[]): { message: string; pos: number; remedy?: string } | undefined {
  for (const { node } of visits) {
    if (node.type === 'Script' && node.errors?.[0]) return node.errors[0]
    if (node.type === 'HereDoc' && node.delimiter && !node.closing) {
      const remedy = `End it with ${node.delimiter.value} on a line of its own, with no blank before or after.`
      return { message: 'this here-document never ends', pos: node.pos, remedy }
    }
  }
}

/** The name and the arguments without their quotes. An expansion stays as it was written. */
export function wordsOf({ name, args }: Command): string[] {
  return name ? [name.value, ...args.map((arg) => (arg.type === 'Word' ? arg.value : arg.text))] : []
}

export const DECLARERS = ['export', 'local', 'declare', 'typeset', 'readonly']
const NEVER_FAIL = [...DECLARERS, ...'true : echo printf sleep date pwd whoami hostname uname set umask'.split(' ')]

/** Whether anything short of a broken machine can give this a status other than 0. In doubt, the answer is yes. */
export function canFail(node: SyntaxNode | undefined): boolean {
  switch (node?.type) {
    case undefined:
    case 'Function':
      return false
    case 'Script':
    case 'CompoundList':
      return node.commands.some(canFail)
    case 'Pipeline':
      return node.prefixes.some(({ type }) => type === 'Negation') || node.commands.some(canFail)
    case 'Statement':
      return !node.background && canFail(node.command)
    case 'AndOr':
      return node.operators.at(-1) === '||'
        ? canFail(node.commands.at(-1)) || node.commands.some(mayExit)
        : node.commands.some(canFail)
    case 'If':
      return [node.then, node.else, ...node.elif.map(({ then }) => then)].some(canFail)
    case 'Case':
      return node.items.some(({ body }) => canFail(body))
    case 'For':
    case 'BraceGroup':
    case 'Subshell':
      return canFail(node.body)
    case 'Command':
      return commandCanFail(node)
    default:
      return true
  }
}

function commandCanFail(command: Command): boolean {
  const words = wordsOf(command)
  const inner = walk(command).map(({ node }) => node)
  if (inner.some((node) => node.type === 'Default' && node.operator.endsWith('?'))) return true
  if (words[0] === undefined) return inner.some((node) => node.type === 'CommandExpansion' && canFail(node.script))
  return !NEVER_FAIL.includes(words[0]) && words.join(' ') !== 'exit 0'
}

function mayExit(root: SyntaxNode): boolean {
  return walk(root).some(({ node }) => node.type === 'Command' && node.name?.value === 'exit' && canFail(node))
}
