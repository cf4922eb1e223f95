import { html, type TemplateResult } from 'lit-html'
import type { ReportFormat } from '../../report/record.ts'
import { errorMessage } from '../../plan/wording.ts'

const FORMATS: [ReportFormat, string][] = [
  ['md', 'Markdown'],
  ['html', 'HTML'],
  ['json', 'JSON'],
]
/** This is long enough for a browser that first asks where to save. */
const KEEP_DOWNLOAD_MS = 60_000

export function reportButtons(
  run: string,
  render: (format: ReportFormat) => Promise<string>,
  onProblem: (problem: string) => void,
): TemplateResult {
  const buttons = FORMATS.map(([format, name]) => {
    const click = (): unknown =>
      render(format).then(
        (text) => save(`stepgate-${run}.${format}`, text),
        (error: unknown) => onProblem(errorMessage(error)),
      )
    return html`<button type="button" class="sg-button" @click=${click}>${name}</button>`
  })
  return html`<div class="sg-actions sg-reports" role="group" aria-label="Save the report of ${run}">
    <span class="sg-note">Save report</span>${buttons}
  </div>`
}

export function save(download: string, text: string): void {
  // The blob never has an HTML type, because its address has this page's origin and so could read the token.
  const href = URL.createObjectURL(new Blob([text], { type: 'application/octet-stream' }))
  Object.assign(document.createElement('a'), { href, download }).click()
  setTimeout(() => URL.revokeObjectURL(href), KEEP_DOWNLOAD_MS)
}
