import { html, nothing, type TemplateResult } from 'lit-html'
import { keyed } from 'lit-html/directives/keyed.js'
import { describeShellDifference, type ShellDifference } from '../../plan/shell.ts'
import { reasonForm } from './controls.ts'

const WORDS = {
  id: 'shell',
  summary: 'Go on with these values',
  note: 'It goes on record. Approvals are asked for again, and what has acted is still undone with the values that it had.',
  label: 'Accept this shell',
  isDangerous: true,
}

/** Lists how a shell differs from the run's, and offers to accept it where that is a way on. */
export function differencesView(differences: ShellDifference[], accept?: (reason: string) => unknown): TemplateResult {
  return html`<ul>
      ${differences.map((difference) => html`<li>${describeShellDifference(difference)}.</li>`)}
    </ul>
    ${accept ? keyed(JSON.stringify(differences), reasonForm(WORDS, accept)) : nothing}`
}
