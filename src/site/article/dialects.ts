/** What other tools' Markdown becomes on the page. */
import type { Element, ElementContent } from 'hast'
import { h } from 'hastscript'
import type { Line } from '../../runbook/markdown/prompts.ts'
import type { CALLOUTS } from './elements.ts'
import { type CodeBlock, textBlock } from './highlight.ts'

const KINDS: Record<keyof typeof CALLOUTS, string[]> = {
  note: [],
  tip: ['tip', 'hint', 'success', 'check'],
  caution: ['caution', 'warning', 'attention', 'important'],
  danger: ['danger', 'error', 'failure', 'bug'],
}

export function calloutKindOf(name: string): keyof typeof CALLOUTS {
  return (Object.keys(KINDS) as (keyof typeof CALLOUTS)[]).find((kind) => KINDS[kind].includes(name)) ?? 'note'
}

/** All tabs are open at once, because nobody may run what the page does not show, and paper has no tabs. */
export function tabsElement(body: ElementContent[]): Element {
  return h('div.sg-tabs', h('p.sg-note', 'Alternatives: follow one of these.'), body)
}

export function tabElement(label: string, body: ElementContent[]): Element {
  return h('div.sg-tab', { role: 'group', ariaLabel: label }, h('p.sg-tab-label', label), body)
}

/** Commands and sample output by turns, as the document has them. */
export function transcriptBlocks(transcript: Line[], codeBlock: CodeBlock): Element[] {
  const runs: Line[] = []
  for (const [index, { text, isSample: isLeftOut }] of transcript.entries()) {
    const last = runs.at(-1)
    // A comment just above a command is about that command.
    const next = transcript.slice(index).find((line) => !line.isSample || !line.text.startsWith('# '))
    const isSample = isLeftOut && next?.isSample !== false
    if (last?.isSample === isSample) last.text += `\n${text}`
    else runs.push({ text, isSample })
  }
  return runs.flatMap(({ text, isSample }) => {
    if (!isSample) return codeBlock(text, 'sh')
    return text.trim() ? h('div.sg-sample', h('p', 'Sample output'), textBlock(text.replace(/^\n+|\n+$/g, ''))) : []
  })
}
