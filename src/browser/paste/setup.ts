import { html, type TemplateResult } from 'lit-html'
import type { PasteRun } from '../../paste/run.ts'
import { setupText } from '../../paste/setup.ts'
import { reportButtons } from '../views/reports.ts'
import { startForm, valuesView } from '../views/setup.ts'
import { copyView } from './copy.ts'
import type { PastePage } from './page.ts'

/** The writers of Markdown and HTML are as large as all the rest, so they are loaded apart. */
export const loadReports = (): Promise<typeof import('../../report/report.ts')> => import('../../report/report.ts')

/** What stands above the first step: the inputs, and then the first block. */
export function openingView(page: PastePage): TemplateResult {
  const { run, data } = page
  const { inputs, requires, lock } = data.plan
  const secrets = inputs.filter(({ secret }) => secret).map(({ name }) => name)
  const note = [
    secrets.length && `Your terminal will ask for ${secrets.join(', ')}. This page never takes a secret.`,
    requires.some(({ range }) => range !== '*') && 'Check the versions of the programs above yourself.',
    lock && 'No lock is taken here, so make sure that nobody else is at work.',
    'Your values and progress stay in this browser.',
  ]
    .filter(Boolean)
    .join(' ')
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
    ${
      run
        ? runView(page, run, note)
        : startForm(
            inputs.filter(({ secret }) => !secret),
            note,
            (values) => page.start(values),
            page.suggestedInputs,
          )
    }
  </div>`
}

function runView(page: PastePage, run: PasteRun, note: string): TemplateResult {
  return html`${valuesView(run.state.inputs)}
    <p class="sg-note">${note}</p>
    <div class="sg-paste">
      <p>
        <strong>First, set up your shell.</strong> This block makes a private folder for the run, and defines the
        command that runs a cell. If the runbook has files of its own, paste it in their folder.
      </p>
      ${copyView(page, { what: 'setup', label: 'Copy the first block', text: setupText(run) })}
    </div>
    ${reportButtons(
      run.state.created.run,
      (format) => page.renderReport(run, format),
      (problem) => page.report(problem),
    )}`
}
