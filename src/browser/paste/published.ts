// The script of a published page. The article is complete without it, and the rest is loaded only for a run.
import { DATA_ELEMENT, type PasteData } from '../../paste/data.ts'
import { unfoldForPrinting } from '../views/printing.ts'
import { isStored } from './storage.ts'

const host = document.querySelector(DATA_ELEMENT)?.closest<HTMLElement>('sg-runbook, .sl-markdown-content')
const setup = host?.querySelector('sg-setup')

/** Whether the address names an input or a preset. Any other parameter leaves the page as it is for reading. */
function isLinked(): boolean {
  if (!location.search) return false
  const { plan } = JSON.parse(host?.querySelector<HTMLElement>(DATA_ELEMENT)?.dataset.json ?? '') as PasteData
  const query = new URLSearchParams(location.search)
  const isGiven = (name: string): boolean => (name !== 'run' && query.has(name)) || query.has(`input.${name}`)
  return plan.inputs.some(({ name }) => isGiven(name)) || Boolean(plan.presets && query.has('preset'))
}

if (host && setup) {
  unfoldForPrinting(host)
  const element = (name: string, className: string, textContent = ''): HTMLElement =>
    Object.assign(document.createElement(name), { className, textContent })
  const invitation = element('div', 'sg-live not-content sg-actions sg-invitation')
  const button = element('button', 'sg-button', 'Start copy and paste')
  const open = async (): Promise<void> => {
    const { openPaste } = await import('./open.ts')
    if (host.dataset.paste === undefined) openPaste(host)
    invitation.remove()
  }
  button.toggleAttribute('data-primary')
  button.onclick = open
  invitation.append(
    button,
    element('span', 'sg-note', 'Run each cell in your own terminal, and have its output checked here.'),
  )
  if (isStored() || isLinked()) void open()
  else setup.append(invitation)
}
