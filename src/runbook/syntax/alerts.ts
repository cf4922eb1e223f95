// Reads GitHub's alerts, such as `> [!WARNING]`.
import type { Blockquote, Paragraph } from 'mdast'

const ALERT = /^\[!(NOTE|TIP|IMPORTANT|WARNING|CAUTION)\]\s*/i

/** A quote that is one of GitHub's alerts: its kind, and the quote without its first line. */
export function alertIn(quote: Blockquote): { name: string; rest: Blockquote } | undefined {
  const [first, ...blocks] = quote.children
  const [text, ...inline] = first?.type === 'paragraph' ? first.children : []
  const [marker, name] = (text?.type === 'text' && ALERT.exec(text.value)) || []
  if (!marker || !name || text?.type !== 'text') return undefined
  const value = text.value.slice(marker.length)
  const opening: Paragraph = { type: 'paragraph', children: [{ type: 'text', value }, ...inline] }
  return {
    name: name.toLowerCase(),
    rest: { ...quote, children: value || inline.length ? [opening, ...blocks] : blocks },
  }
}
