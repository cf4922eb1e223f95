import type { Node } from 'mdast'
import type { Diagnostic } from './diagnostic.ts'
import type { SourcePosition } from '../../plan/plan.ts'

export type At = SourcePosition | Pick<Node, 'position'>

/** A file that is being read, and the mistakes found in it so far. */
export class Source {
  readonly text: string
  readonly file: string
  readonly diagnostics: Diagnostic[] = []

  constructor(text: string, file: string) {
    this.text = text
    this.file = file
  }

  place(at: At): SourcePosition {
    if ('file' in at) return at
    return { file: this.file, line: at.position?.start.line ?? 1, column: at.position?.start.column ?? 1 }
  }

  written(node: Node): string {
    return this.text.slice(startOf(node), endOf(node))
  }

  error(at: At, rule: string, reason: string, remedy: string): void {
    this.diagnostics.push({ severity: 'error', place: this.place(at), rule, reason, remedy })
  }

  warn(at: At, rule: string, reason: string, remedy: string): void {
    this.diagnostics.push({ severity: 'warning', place: this.place(at), rule, reason, remedy })
  }
}

export function startOf(node: Node): number {
  return node.position?.start.offset ?? 0
}

export function endOf(node: Node): number {
  return node.position?.end.offset ?? 0
}
