import { watchFile } from '../server/call.ts'
import { unfoldForPrinting } from '../views/printing.ts'

/** Adds the controls of a run to the article inside it. */
class RunbookElement extends HTMLElement {
  async connectedCallback(): Promise<void> {
    const { page = '', version = '', mayRun } = this.dataset
    unfoldForPrinting(this)
    if (this.querySelector('.sg-library, .sg-welcome')) void followRuns(this)
    if (mayRun === undefined)
      return watchFile(page, (seen) => seen !== undefined && seen !== version && location.reload())
    const { openNotebook } = await import('./open.ts')
    await openNotebook(this, page, version)
  }
}

async function followRuns(library: HTMLElement): Promise<void> {
  const { markOpenRuns } = await import('./library.ts')
  // Without a server there are no runs to show, and the list is still of use.
  const mark = (): unknown => markOpenRuns(library).catch(() => undefined)
  for (const occasion of ['focus', 'pageshow']) addEventListener(occasion, mark)
  mark()
}

class HistoryElement extends HTMLElement {
  async connectedCallback(): Promise<void> {
    const { openHistory } = await import('./history.ts')
    await openHistory(this)
  }
}

customElements.define('sg-runbook', RunbookElement)
customElements.define('sg-history', HistoryElement)
