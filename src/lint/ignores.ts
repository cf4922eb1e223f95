// Reads the `stepgate-ignore` comments that switch rules off.
import type { Nodes } from 'mdast'
import type { Diagnostic } from '../runbook/source/diagnostic.ts'
import { isComment } from '../runbook/elements/markup.ts'
import { lineOf, type SourcePosition } from '../plan/plan.ts'
import { suggest } from '../plan/suggest.ts'
import { childrenOf } from '../runbook/syntax/tree.ts'
import { positionOf, type LintedFile } from './code/linted-file.ts'

interface Ignore {
  rules: string[]
  /** The first and last line that it covers. */
  from: number
  to: number
  place: SourcePosition
}

const COMMENT = /(?:#|\/\/|\/\*|<!--)\s*stepgate-ignore(-file)?(?![\w-])(.*?)(?::|\*\/|-->|$)/m
const SHELLCHECK_RULE = /^SC\d{4}$/

function read(text: string, place: SourcePosition, from: number, to: number): Ignore[] {
  const [found, isForFile, names = ''] = COMMENT.exec(text) ?? []
  if (found === undefined) return []
  const rules = names.split(/[\s,]+/).filter(Boolean)
  return [isForFile ? { rules, place, from: 1, to: Infinity } : { rules, place, from, to }]
}

/** A comment at the end of a line covers that line. One on a line of its own covers the next line of code. */
function inCode(file: string, code: string, lineAt: (index: number) => number): Ignore[] {
  const lines = code.split('\n')
  return lines.flatMap((text, index) => {
    if (!COMMENT.test(text)) return []
    let target = index
    while (target < lines.length - 1 && /^\s*(#|\/\/|$)/.test(lines[target] ?? '')) target++
    // A continued command is covered whole: findings are on its first line, but a comment can only follow its last.
    let first = target
    while (lines[first - 1]?.endsWith('\\')) first--
    while (lines[target]?.endsWith('\\') && target < lines.length - 1) target++
    return read(text, { file, line: lineAt(index), column: text.search(COMMENT) + 1 }, lineAt(first), lineAt(target))
  })
}

function isProseComment(node: Nodes): boolean {
  return isComment(node) || (node.type === 'html' && node.value.trimStart().startsWith('<!--'))
}

/** A comment in a line of prose covers that line. One by itself covers the next block, such as a fence or a step. */
function amongChildren(linted: LintedFile, parent: Nodes): Ignore[] {
  const children = childrenOf(parent)
  return children.flatMap((node, index) => {
    if (!isProseComment(node) || !('value' in node)) return []
    const place = positionOf(linted, node)
    const isInline = linted.lines[place.line - 1]?.slice(0, place.column - 1).match(/\w/)
    const next = isInline ? node : children.slice(index).find((sibling) => !isProseComment(sibling))
    return read(node.value, place, place.line, next?.position?.end.line ?? place.line)
  })
}

export function ignoresIn(linted: LintedFile): Ignore[] {
  const { file, nodes, codes } = linted
  return [
    ...nodes.flatMap((node) => {
      if (node.type === 'yaml') return inCode(file, node.value, (index) => index + 2)
      return node.data?.stepgate && 'src' in node.data.stepgate ? [] : amongChildren(linted, node)
    }),
    ...codes.flatMap(({ cell }) => inCode(file, cell.code, (index) => lineOf(cell, index))),
  ]
}

export function covers({ rules, from, to }: Ignore, { rule, place }: Diagnostic): boolean {
  const isNamed = rules.includes(rule) || (SHELLCHECK_RULE.test(rule) && rules.includes('shellcheck'))
  return isNamed && place.line >= from && place.line <= to
}

/** Warns of a comment that names no rule or an unknown one, since it switches nothing off. */
export function mistakesIn({ rules, place }: Ignore, known: string[]): Diagnostic[] {
  const warn = (reason: string, remedy: string): Diagnostic => {
    return { severity: 'warning', place, rule: 'ignore-comment', reason, remedy }
  }
  if (!rules.length) return [warn('This comment names no rule.', 'Write "stepgate-ignore RULE: the reason".')]
  return rules
    .filter((rule) => !known.includes(rule) && !SHELLCHECK_RULE.test(rule))
    .slice(0, 1)
    .map((rule) => warn(`There is no rule "${rule}".`, `${suggest(rule, known)} A reason goes after a colon.`))
}
