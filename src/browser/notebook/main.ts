import { takeToken, watchFile } from '../server/call.ts'

/** Adds the controls of a run to the article inside it. The article can be read without this script. */
class RunbookElement extends HTMLElement {
  async connectedCallback(): Promise<void> {
    const { page = '', version = '', mayRun } = this.dataset
    if (mayRun === undefined)
      return watchFile(page, (seen) => seen !== undefined && seen !== version && location.reload())
    const { openNotebook } = await import('./open.ts')
    await openNotebook(this, page, version)
  }
}

class HistoryElement extends HTMLElement {
  async connectedCallback(): Promise<void> {
    const { openHistory } = await import('./history.ts')
    await openHistory(this)
  }
}

takeToken()
addEventListener('hashchange', () => takeToken() && location.reload())
customElements.define('sg-runbook', RunbookElement)
customElements.define('sg-history', HistoryElement)
