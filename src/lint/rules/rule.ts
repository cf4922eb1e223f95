// Defines what a lint rule is, and the shorthand in which the rules write their examples.
import type { Diagnostic } from '../../runbook/source/diagnostic.ts'
import type { LintedFile } from '../code/linted-file.ts'

export type Finding = Pick<Diagnostic, 'place' | 'reason' | 'remedy'>

/** A runbook's text, or several files with the runbook first. `▸` marks each place that the rule must report. */
export type Example = string | Record<string, string>

export interface Rule {
  name: string
  /** An error is certain to stop a run. The default is a warning. */
  severity?: 'error'
  check: (linted: LintedFile) => Iterable<Finding>
  /** The examples are run as the rule's tests. */
  examples: Example[]
}

export const fence = (info: string, code: string): string => `~~~${info}\n${code}\n~~~`
export const action = (code: string): string => fence('sh', code)
export const check = (code: string): string => fence('sh verify', code)
export const blocks = (...parts: string[]): string => parts.join('\n\n')

export function tag(name: string, attributes: string, ...parts: string[]): string {
  return blocks(`<${name} ${attributes}>`, ...parts, `</${name}>`)
}

export const step = (...parts: string[]): string => tag('Step', 'title="One"', ...parts)
export const nextStep = (...parts: string[]): string => tag('Step', 'title="Two"', ...parts)
export const markdown = (...parts: string[]): Record<string, string> => ({ 'a.md': blocks(...parts) })
export const front = (yaml: string, ...parts: string[]): string => blocks(`---\n${yaml}\n---`, ...parts)
