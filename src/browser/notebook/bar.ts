import { html, nothing } from 'lit-html'
import { withPreset } from '../../report/preset.ts'
import { describeRehearsal } from '../../report/summary.ts'
import { openPaste } from '../paste/open.ts'
import { isStored } from '../paste/storage.ts'
import { READ_ONLY } from '../views/bar.ts'
import type { BarParts, Standing } from '../views/parts.ts'
import { button } from '../views/controls.ts'
import { addressOfRun, describeFilling, describeOtherRun } from '../views/linked.ts'
import { startButton } from '../views/setup.ts'
import { formatTime } from '../views/words.ts'
import type { Notebook } from './notebook.ts'
import { NEW_RUN, newRunLink } from './setup.ts'
import { describeHandOff } from '../../run/progress/hand-off.ts'

export function barPartsOf(notebook: Notebook): BarParts {
  const { outage, link, rehearsal, hasJoined, shownVersion, fileVersion, formerFile, isUnderWay } = notebook
  const wasHandedOver = link !== undefined && isStored(link.id)
  const otherRun = link?.state && describeOtherRun(link.state)
  const filling = !link && notebook.state && describeFilling(notebook.state.created.plan)
  return {
    standing: standingOf(notebook),
    // A pasted cell is always real, so a rehearsal cannot go on that way.
    actions: [
      (outage || wasHandedOver) && !rehearsal && !link?.state?.handOff
        ? button('Use copy and paste', () => handOver(notebook))
        : nothing,
      otherRun && isUnderWay && !notebook.offer
        ? html`<a class="sg-button" href=${addressOfRun(NEW_RUN)}>New run from the link</a>`
        : nothing,
    ],
    newRun: newRunLink(notebook),
    isRehearsal: rehearsal !== undefined,
    notices: [
      rehearsal && describeRehearsal(rehearsal),
      link?.state && describeHandOff(link.state),
      otherRun,
      filling && (rehearsal ? 'A rehearsal takes its values from its own file, and none from the link.' : filling),
      link?.fatal && `The runner could not go on. ${link.fatal}`,
      outage ?? link?.refusal,
      isUnderWay && link?.obstacle && `The next rollback did not start. ${link.obstacle}`,
      wasHandedOver &&
        'This run went on by copy and paste, and what was done there is not shown here. Do not repeat it.',
      hasJoined && 'A run had just been started elsewhere. This page shows that run, with its inputs and not yours.',
      isUnderWay && formerFile && `This run began from ${formerFile}, which has gone. It goes on in the same folders.`,
      link &&
        shownVersion !== fileVersion &&
        (isUnderWay
          ? 'The file has changed. This run keeps its text, unless you take the new one at the current step.'
          : 'The file has changed since this run, which is shown with its own text.'),
    ],
  }
}

function standingOf(notebook: Notebook): Standing | undefined {
  const { state, link, outage, offer, isAsking, isChecking, startedElsewhere, ending } = notebook
  if (!state) return { ...READ_ONLY, actions: outage || offer?.problem ? nothing : newRunLink(notebook) }
  if (link) {
    return link.isLive
      ? undefined
      : { status: 'unknown', headline: 'Not connected', detail: 'Losing this page stops no cell. Trying again…' }
  }
  if (startedElsewhere && !isAsking) {
    const actions = html`<a class="sg-button" data-primary href=${addressOfRun(startedElsewhere)}>Follow that run</a>`
    const detail = 'A run of this runbook has begun since this page was opened.'
    return { status: 'waiting', headline: 'Started elsewhere', detail, actions }
  }
  const form = { detail: state.created.plan.title, actions: startButton(offer ? 'Start rehearsal' : 'Start run') }
  if (isAsking || isChecking) return { ...form, status: 'running', headline: isAsking ? 'Starting' : 'Checking' }
  if (!ending) return { ...form, status: 'waiting', headline: 'Not started' }
  return {
    status: 'waiting',
    headline: `Last run ${ending.outcome}`,
    detail: withPreset(ending.preset, `It ended ${formatTime(ending.at)}.`),
    actions: [html`<a class="sg-button" href="?run=${notebook.newestRun}">Show that run</a>`, form.actions],
  }
}

function handOver(notebook: Notebook): void {
  const { host, link, isUnderWay, runFolder } = notebook
  const run = link?.state && isUnderWay ? { state: link.state, events: link.events, folder: runFolder } : undefined
  notebook.isReplaced = openPaste(host, run)
}
