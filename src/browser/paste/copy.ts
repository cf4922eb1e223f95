import { html, type TemplateResult } from 'lit-html'
import type { PastePage } from './page.ts'

interface Copyable {
  what: number | 'setup'
  label: string
  text: string
  /** This is called just before the text is copied, and returns false to prevent the copy. */
  mayCopy?: () => boolean
}

/** Shows a Copy button, the result of pressing it, and the exact text that it copies. */
export function copyView(
  page: Pick<PastePage, 'copied' | 'changed'>,
  { what, label, text, mayCopy }: Copyable,
): TemplateResult {
  const remark = page.copied?.what === what ? page.copied : undefined
  const copy = async ({ currentTarget }: Event): Promise<void> => {
    if (mayCopy?.() === false) return
    const preview = (currentTarget as Element).closest('.sg-copy')?.querySelector('details')
    try {
      await navigator.clipboard.writeText(text)
      page.copied = { what, text: 'Copied. Paste it into your terminal and press Enter.', isProblem: false }
    } catch {
      // A page that came over plain HTTP has no clipboard.
      if (preview) preview.open = true
      getSelection()?.selectAllChildren(preview?.querySelector('pre') ?? document.createElement('p'))
      const advice = 'This browser would not copy. The text is selected below: copy it with your keyboard.'
      page.copied = { what, text: advice, isProblem: true }
    }
    page.changed()
  }
  const copyByHand = (event: ClipboardEvent): unknown => mayCopy?.() === false && event.preventDefault()
  return html`<div class="sg-copy">
    <div class="sg-actions">
      <button type="button" class="sg-button" data-primary @click=${copy}>${label}</button>
      <span role="status" class=${remark?.isProblem ? 'sg-field-problem' : 'sg-note'}>${remark?.text}</span>
    </div>
    <details>
      <summary>See what is copied</summary>
      <pre tabindex="0" @copy=${copyByHand}>${text}</pre>
    </details>
  </div>`
}
