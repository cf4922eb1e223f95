import { html, type TemplateResult } from 'lit-html'
import type { PasteRun } from '../../paste/run.ts'
import { setupText } from '../../paste/setup.ts'
import { isHidden } from '../../plan/plan.ts'
import type { ReportFormat } from '../../report/record.ts'
import { sentences } from '../../site/article/wording.ts'
import type { Entered } from '../../site/contract/routes.ts'
import { linkInAddress } from '../views/linked.ts'
import { notesView } from '../views/notes.ts'
import { reportButtons } from '../views/reports.ts'
import { startForm, valuesView } from '../views/setup.ts'
import { copyView } from './copy.ts'
import type { PastePage } from './page.ts'

/** Shows what stands above the first step: the inputs, and then the first block, which sets up the shell. */
export function openingView(page: PastePage): TemplateResult {
  const { run, data } = page
  const { inputs, requires, lock, presets } = data.plan
  const secrets = inputs.filter(isHidden).map(({ name }) => name)
  const note = sentences(
    secrets.length > 0 && `Your terminal will ask for ${secrets.join(', ')}. This page never takes a secret.`,
    ...inputs.map(
      ({ name, from, optionsFrom }) =>
        (from ?? optionsFrom) && `This page runs no command, so get ${name} from \`${from ?? optionsFrom}\` yourself.`,
    ),
    requires.some(({ range }) => range !== '*') && 'Check the versions of the programs above yourself.',
    lock && 'No lock is taken here, so make sure that nobody else is at work.',
    'Your values and progress stay in this browser.',
  )
  const askedHere = inputs.filter((input) => !isHidden(input))
  const start = (entered: Entered): Promise<boolean> => page.start(entered).then(() => !!page.run)
  const isDue = page.copied?.what !== 'setup' && !run?.state.attempts.some(({ result }) => result?.changes?.snapshots)
  return html`<div
    class="sg-form sg-paste-setup"
    tabindex="-1"
    ?data-due=${isDue && !page.isBusy && !page.current?.message}
  >
    <p>
      Copy each cell into bash or zsh, then paste its output back. <strong>Here the gate only advises:</strong> this
      page cannot stop your terminal.
    </p>
    ${run ? runView(page, run, note) : startForm(askedHere, note, start, { filled: page.suggestedInputs, presets, link: linkInAddress(data.plan) })}
  </div>`
}

function runView(page: PastePage, run: PasteRun, note: string): TemplateResult {
  const render = (format: ReportFormat): Promise<string> => page.renderReport(run, format)
  return html`${valuesView(run.state.inputs)}
    <p class="sg-note">${note}</p>
    <div class="sg-paste">
      <p>
        <strong>First, set up your shell.</strong> This block makes a private folder for the run, and defines the
        command that runs a cell. If the runbook has files of its own, paste it in their folder.
      </p>
      ${copyView(page, { what: 'setup', label: 'Copy the first block', text: setupText(run) })}
    </div>
    ${reportButtons(run.state.created.run, render, (problem) => page.report(problem))} ${notesView(page, run.state)}`
}
