import { hash } from 'node:crypto'

/** Names a text by its content. An edit to an included file is an edit to the runbook, so those count too. */
export function versionOf(text: string, included: (string | undefined)[] = []): string {
  return hash('sha256', [text, ...included].join('\0'))
}
