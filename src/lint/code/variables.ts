// Finds the variables that a cell sets and reads.
import type { Command } from 'unbash'
import { namesInCode } from '../../plan/names.ts'
import { helpersOf, type LintedFile, type Code, type LintMachine } from './linted-file.ts'
import { DECLARERS, wordsOf } from '../../bash/tree.ts'
import { withoutComments } from './zx.ts'

export interface Use {
  name: string
  offset: number
}

export interface Changes {
  sets: string[]
  exports: string[]
  /** Whether the cell runs code that lint cannot see, which may set anything. */
  isOpaque: boolean
}

const READERS = ['read', 'mapfile', 'readarray', 'getopts']
const LOADERS = ['source', '.', 'eval', 'module']

function noteCommand(command: Command, changes: Changes): void {
  const [program = '', ...args] = wordsOf(command)
  const names = args.flatMap((arg) => /^[A-Za-z_]\w*(?=$|\+?=|\[)/.exec(arg) ?? [])
  const has = (flag: RegExp): boolean => args.some((arg) => flag.test(arg))
  if (DECLARERS.includes(program)) {
    changes[program === 'export' || has(/^-\w*x/) ? 'exports' : 'sets'].push(...names)
    changes.isOpaque ||= has(/^[$`]/)
  } else if (READERS.includes(program) || program === 'let') changes.sets.push(...names)
  else if (program === 'printf' && args[0] === '-v') changes.sets.push(...names.slice(0, 1))
  else changes.isOpaque ||= LOADERS.includes(program) || (program === 'set' && has(/^-\w*a|^allexport$/))
}

export function changesOf({ cell, visits }: Code, host: Pick<LintMachine, 'read'>): Changes {
  const changes: Changes = { sets: [], exports: cell.capture ? [cell.capture] : [], isOpaque: false }
  if (cell.lang === 'zx') {
    const text = [cell.code, ...helpersOf(cell, host)].join('\n')
    const assigned = [...text.matchAll(/\benv(?:\.|\[['"])(\w+)(?:['"]\])?\s*(?:\?\?|\|\|)?=(?!=)/g)]
    // Even a name that is computed has to be spelt somewhere, so every word then counts as set.
    const isComputed = /Object\.assign\(\s*process\.env|process\.env\[[^\]'"]+\]\s*=(?!=)/.test(text)
    const spelt = isComputed ? namesInCode(text.replace(/process\.env\.\w+/g, '')) : []
    for (const name of [...spelt, ...assigned.map(([, name = '']) => name)]) changes.exports.push(name)
    changes.isOpaque = /\b(dotenv|loadEnvFile)\b/.test(text)
  }
  for (const { node } of visits) {
    if (node.type === 'Assignment' || node.type === 'FileDescriptorVariable') changes.sets.push(node.name)
    else if (node.type === 'For' || node.type === 'Select') changes.sets.push(node.name.value)
    else if (node.type === 'ArithmeticWord') changes.sets.push(node.value)
    else if (node.type === 'Command') noteCommand(node, changes)
    else if (node.type === 'ParameterExpansion' && node.operation?.type === 'Default') {
      if (node.operation.operator.endsWith('=')) changes.sets.push(node.parameter)
    }
  }
  return changes
}

function usesInZx(code: string, withFallbacks: boolean): Use[] {
  const text = withoutComments(code)
  const member = withFallbacks
    ? /process\.env\.(\w+)/g
    : /(?<!(?:if \(!?|delete ))process\.env\.(\w+)\b(?!\s*(?:[?=]|!=|\|\||&&))/g
  const members = [...text.matchAll(member)].map(({ 1: name = '', index }) => ({ name, offset: index }))
  const lists = [...text.matchAll(/\{([^{}]*)\}\s*=\s*process\.env\b(?![.[])/g)]
  const destructured = lists.flatMap(({ 1: list = '', index }) => {
    const names = [...list.matchAll(/(?<=(?:^|,)\s*)\w+(?=\s*(?::\s*\w+\s*)?(?:,|$))/g)]
    return names.map((found) => ({ name: found[0], offset: index + 1 + found.index }))
  })
  return [...members, ...destructured]
}

/** Lists a cell's reads, by default only those with no fallback. Functions are left out, since they run later. */
export function usesOf({ cell, visits }: Code, withFallbacks = false): Use[] {
  if (cell.lang === 'zx') return usesInZx(cell.code, withFallbacks)
  const guarded = new Set<string>()
  const uses = visits.flatMap(({ node, parents }): Use[] => {
    if (parents.some(({ type }) => type === 'Function')) return []
    if (node.type === 'SimpleExpansion') return [{ name: node.text.slice(1), offset: node.pos }]
    if (node.type === 'ArithmeticWord' && withFallbacks) return [{ name: node.value, offset: node.pos }]
    if (node.type !== 'ParameterExpansion') return []
    const { type, operator = '' } = node.operation ?? {}
    if (type === 'Names' || (type === 'Default' && !operator.endsWith('?'))) guarded.add(node.parameter)
    return [{ name: node.parameter, offset: node.pos }]
  })
  return uses.filter(({ name }) => /^[A-Za-z]/.test(name) && (withFallbacks || !guarded.has(name)))
}

/** The variables that hold a temporary path. */
export function scratchNames({ codes }: Pick<LintedFile, 'codes'>): Set<string> {
  const names = new Set(['STEPGATE_RUN_DIR'])
  for (const { cell, visits } of codes) {
    if (cell.capture && /^mktemp\b/.test(cell.code)) names.add(cell.capture)
    for (const { node } of visits) {
      if (node.type !== 'Assignment') continue
      const [, maker, name = ''] = /^[^=]*="?(?:(\$\(mktemp\b|\/tmp\/\w)|\$\{?(\w+))/.exec(node.text) ?? []
      if (maker || names.has(name)) names.add(node.name)
    }
  }
  return names
}

/** The names whose values this cell passes on to later ones. */
export function namesSetBy(code: Code, linted: LintedFile): string[] {
  const { cell, visits } = code
  if (cell.evidence) return []
  // `changesOf` takes any name in arithmetic as set. Here a name counts as set only where an assignment follows it.
  const isOnlyCounted = ({ node }: Code['visits'][number]): boolean =>
    node.type === 'ArithmeticWord' && !/^\s*(\+\+|--|[-+*/%|&]?=(?!=))/.test(cell.code.slice(node.end))
  const own = cell.host === undefined ? visits.filter((visit) => !isOnlyCounted(visit)) : []
  const { sets, exports } = changesOf({ ...code, visits: own }, linted.host)
  return [...sets, ...exports]
}
