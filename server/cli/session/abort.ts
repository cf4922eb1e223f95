// Ends a run for good, after the rollbacks that were asked for.
import type { Choice } from '../../../src/choices/choice.ts'
import { offeredSections, stepsOwning } from '../../../src/plan/plain.ts'
import type { Symptom } from '../../../src/plan/plan.ts'
import { inWords } from '../../../src/plan/template.ts'
import { capitalise } from '../../../src/plan/wording.ts'
import { nameOf } from '../../../src/report/place.ts'
import { printable } from '../../../src/report/printable.ts'
import { debtsOf, describeDebt } from '../../../src/run/actions/debts.ts'
import { rollbacksOf } from '../../../src/run/engine/permit.ts'
import { currentSteps } from '../../../src/run/progress/status.ts'
import { openRollbacks, undoingFor, withOwnValues } from '../../../src/run/progress/undoing.ts'
import type { OpenRun } from '../../api/open-run.ts'
import { folderFor, replacementOf } from '../../runner/working-folder.ts'
import { isFolder } from '../../system/folders.ts'
import { Refusal } from '../../system/refusal.ts'
import { printActs } from '../terminal/closing.ts'
import { EXIT } from '../terminal/exit.ts'
import type { Option, Prompts } from '../terminal/prompts.ts'
import type { PastIrreversible, RunFlags } from './flags.ts'
import { type Attending, runSymptom } from './symptom.ts'

export interface Aborting extends PastIrreversible, Pick<RunFlags, 'cwd' | 'yes' | 'doubtful'> {
  rollback?: boolean
  reason?: string
}

export async function abortFromMenu(session: Attending, link: OpenRun): Promise<number> {
  const { prompts } = session
  // Where there are rollbacks, the choice among them is the moment to think better of it.
  const hasChoice = openRollbacks(link.state).length > 0 || offeredSections(link.state.created.plan).length > 0
  if (!hasChoice && !(await prompts.agrees('End this run for good? It cannot be resumed.'))) return EXIT.waiting
  return abortRun(session, link, {}, () => prompts.text('Why? This goes on record, and may be left empty'))
}

/** Returns `EXIT.done` if the run was aborted. Otherwise it stays open, and keeps its lock. */
export async function abortRun(
  session: Attending,
  link: OpenRun,
  flags: Aborting,
  askReason?: () => Promise<string>,
): Promise<number> {
  const { state } = link
  const asks = session.isInteractive && !flags.yes
  if (flags.rollback || asks) {
    printActs(state, session.screen, 'What has acted, in the order of undoing')
    const stopped = await (state.created.plan.isPlain ? followSections : rollBack)(session, link, flags, asks)
    if (stopped !== undefined) return stopped
  }
  const debts = debtsOf(state).map(describeDebt)
  if (debts.length && asks && !(await session.prompts.agrees(`${debts.join(' ')} Abort all the same?`)))
    return EXIT.waiting
  await link.requestOrRefuse({ type: 'abort', seen: state.seen, reason: flags.reason ?? (await askReason?.()) })
  await link.rested()
  return EXIT.done
}

/** Returns an exit code where the run is not to be aborted after all. */
async function rollBack(
  session: Attending,
  link: OpenRun,
  flags: Aborting,
  asks: boolean,
): Promise<number | undefined> {
  const { state } = link
  const { prompts, narrator, screen } = session
  const choices = link.choices()
  const each = choices.filter(({ id }) => id === 'roll-back')
  const past = choices.find(({ id }) => id === 'roll-back-past' && flags.pastIrreversible !== undefined)
  const all = past ?? choices.find(({ id }) => id === 'roll-back-all')
  if (!asks && !flags.yes && all) {
    screen.line(printable(`This would ${each[0]?.meaning}, which runs its cells. Add --yes to say so.`))
    return EXIT.waiting
  }
  const taken = asks && each.length ? await askExtent(prompts, all, each) : all ? [all] : []
  if (!taken) return EXIT.waiting
  // `--cwd` replaces one folder only, because it says nothing about where another missing folder’s files are.
  const folders = each.map(({ request }) => request?.type === 'rollback' && folderFor(state, request))
  const lost = folders.find((folder) => folder && !isFolder(folder))
  const replacement = lost && flags.cwd !== undefined && replacementOf(state, lost, flags.cwd)
  if (replacement) await link.requestOrRefuse(replacement)
  for (const { request, meaning, warning, needs } of taken) {
    if (request?.type !== 'rollback' && request?.type !== 'roll-back-all') continue
    if (request.type === 'rollback') {
      const stepRun = undoingFor(state, request)?.act.stepRun
      if (stepRun?.step.rollback) narrator.showContingency(state, stepRun, stepRun.step.rollback)
      if (!(await prompts.agrees(`${capitalise(meaning)}? ${warning ?? ''}`.trim()))) continue
    }
    const pastIrreversible = needs && (flags.pastIrreversible ?? (await prompts.reason()))
    await session.askForValues(link, [])
    const asked = { ...request, pastIrreversible, seen: state.seen }
    await link.requestOrRefuse(asked)
    await session.watch(link)
    if (link.obstacle) throw new Refusal(link.obstacle)
    const [left] = asked.type === 'rollback' ? [asked] : rollbacksOf(state, asked)
    const undoing = left && undoingFor(state, left)
    if (undoing && undoing.status !== 'passed') {
      const name = `"${nameOf(state, undoing.act.stepRun)}"${withOwnValues(state, undoing.act)}`
      screen.line(`The rollback of ${printable(name)} did not pass, so the run is not aborted yet.`)
      return EXIT.failed
    }
  }
  return undefined
}

/** Offers the sections that plain Markdown has for when things go wrong. It returns as `rollBack` does. */
async function followSections(
  session: Attending,
  link: OpenRun,
  flags: Aborting,
  asks: boolean,
): Promise<number | undefined> {
  const { state } = link
  const [stepRun] = currentSteps(state)
  const { plan } = state.created
  // A rollback that stands inside one part of the page undoes that part, so it is not followed unasked before that has begun.
  const hasBegun = (section: Symptom): boolean => {
    const owning = stepsOwning(plan, section).map(({ id }) => id)
    return (
      owning.length === plan.body.length ||
      state.attempts.some(({ step, contingency }) => !contingency && owning.includes(step.id))
    )
  }
  const sections = offeredSections(plan).filter((each) => asks || (each.section === 'rollback' && hasBegun(each)))
  const [first] = sections
  if (!stepRun || !first) return undefined
  const follow = (section: Symptom): Promise<boolean> => runSymptom(session, link, stepRun, section, flags)
  if (asks) {
    for (;;) {
      const choice = await session.prompts.choose<Symptom | 'stay' | 'abort'>(
        'Follow a section before the run is aborted?',
        [
          ['stay', 'Do not abort'],
          ...sections.map((section): Option<Symptom> => [
            section,
            `Show “${inWords(section.title)}”, and ask at each command`,
          ]),
          ['abort', 'Abort now'],
        ],
      )
      if (typeof choice === 'string') return choice === 'stay' ? EXIT.waiting : undefined
      session.narrator.showContingency(state, stepRun, choice)
      await follow(choice)
    }
  }
  if (sections.length > 1) {
    const commands = sections.map(({ id }) => `  stepgate resume ${state.created.run} --trouble ${id}`)
    throw new Refusal(
      ['The document has several rollback sections. Run the one that you want, then abort:', ...commands].join('\n'),
    )
  }
  const name = printable(`“${inWords(first.title)}”`)
  if (!flags.yes) session.screen.line(`Following ${name} runs its commands. Add --yes to say so.`)
  else if (await follow(first)) return undefined
  else session.screen.line(`${name} did not pass, so the run is not aborted yet.`)
  return flags.yes ? EXIT.failed : EXIT.waiting
}

function askExtent(prompts: Prompts, all: Choice | undefined, each: Choice[]): Promise<Choice[] | undefined> {
  const inOneGo: Option<Choice[]>[] = all && each.length > 1 ? [[[all], `${all.label}. ${all.warning}`]] : []
  return prompts.choose('Roll back before the run is aborted?', [
    [undefined, 'Do not abort'],
    ...inOneGo,
    [each, each.length > 1 ? 'Show each rollback, and ask' : 'Show the rollback, and ask'],
    [[], 'Abort, and leave the changes as they are'],
  ])
}
