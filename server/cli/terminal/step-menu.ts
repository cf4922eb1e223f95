// What a person can do while the run waits at a step.
import { offeredSections, cautionOf } from '../../../src/plan/plain.ts'
import type { Input } from '../../../src/plan/plan.ts'
import { inWords } from '../../../src/plan/template.ts'
import { capitalise } from '../../../src/plan/wording.ts'
import { itemOf, nameOf, numberOf } from '../../../src/report/place.ts'
import { describeCaution, placesFor } from '../../../src/report/plain.ts'
import { SIGN_COMMAND } from '../../../src/report/request.ts'
import { correctableAt, givenSecretsOf, openInputsOf } from '../../../src/report/step-values.ts'
import { stepsToGoBackTo, WAYS_ON, waysOnFrom } from '../../../src/report/ways-on.ts'
import { refusalOf, whyFixed } from '../../../src/run/engine/permit.ts'
import { describeSignatures } from '../../../src/run/progress/approvals.ts'
import { lockWayOf } from '../../../src/run/progress/lock.ts'
import { inputsNamed } from '../../../src/run/progress/lost-secrets.ts'
import { currentSteps, hasFailed } from '../../../src/run/progress/status.ts'
import type { Request } from '../../../src/run/protocol/messages.ts'
import type { RunState, StepRun } from '../../../src/run/state/state.ts'
import { isInBatch } from '../../../src/run/state/tree.ts'
import { textIfReadable } from '../../system/user-file.ts'
import { askSymptom, symptomsAt } from './cell-menu.ts'
import { askEach, askInput, review } from './input-questions.ts'
import type { Link } from '../../runner/connection/link.ts'
import { withheldChoices } from './reveal.ts'
import type { Narrator } from './narrator.ts'
import type { Choice, Prompts } from './prompts.ts'

export type Decision = Request | 'abort' | 'leave' | 'reload'
/** A function asks more. It gives undefined where the person has thought better of it, and the menu returns. */
type Entry = Choice<Decision | (() => Promise<Decision | undefined>)>

const LEAVE: Entry = ['leave', 'Leave it for now']

export class StepMenu {
  readonly #prompts: Prompts
  readonly #narrator: Narrator
  readonly #link: Link
  readonly #state: RunState
  readonly #stepRun: StepRun
  /** Each request says what had happened when the menu opened, so it is refused if somebody has acted since. */
  readonly #at: { slot: string; seen: number }
  readonly #goBack: Entry

  constructor(prompts: Prompts, narrator: Narrator, link: Link, stepRun: StepRun) {
    const { state } = link
    this.#link = link
    this.#prompts = prompts
    this.#narrator = narrator
    this.#state = state
    this.#stepRun = stepRun
    this.#at = { slot: stepRun.key, seen: state.seen }
    this.#goBack = [() => askGoBack(prompts, state, stepRun, this.#at.seen), capitalise(WAYS_ON.from.meaning)]
  }

  async ask(): Promise<Decision> {
    const { question } = this.#stepRun
    if (hasFailed(this.#stepRun) || question?.kind === 'debt') return this.#wayOn()
    if (question?.kind === 'lock' && lockWayOf(this.#state)) return this.#aboutLock()
    if (question?.kind === 'choice') return this.#choose()
    if (!question || question.kind === 'lock' || this.#state.created.plan.isPlain) return this.#start()
    if (question.kind === 'input') return this.#fill(question.names)
    const why = question.changed ? `${question.changed.text} ` : ''
    if (question.kind === 'approve') {
      const { run } = this.#state.created
      this.#prompts.screen.line(
        `\nSend the approver what \`stepgate request ${run}\` prints. They sign it with:\n  ${SIGN_COMMAND}`,
      )
      const needed = describeSignatures(this.#state, this.#stepRun, question)
      return this.#menu(`${why}This needs ${needed}. What now?`, [LEAVE, [() => this.#approve(), 'Give a signature']])
    }
    if (question.kind === 'type') {
      const type = (): Promise<Decision | undefined> => this.#type(why, question.text)
      return (await type()) ?? this.#menu('What now?', [LEAVE, [type, 'Type it after all']])
    }
    // Enter alone must never confirm something.
    return this.#menu(`${why}Is that so?`, [
      ['leave', 'Not yet: leave it for now'],
      [
        async () => ({ type: 'attest', ...this.#at, part: question.part, anyValue: await this.#anyValue() }),
        'Yes, I confirm it',
      ],
    ])
  }

  /** Every menu ends with the choices that are open whenever nothing runs. */
  async #menu(question: string, own: Entry[]): Promise<Decision> {
    const [state, stepRun] = [this.#state, this.#stepRun]
    const canGoBack = !own.includes(this.#goBack) && stepsToGoBackTo(state, stepRun).length
    const entries: Entry[] = [
      ...own,
      ...correctableAt(state, stepRun).map((input): Entry => [() => this.#change(input), `Change ${input.name}`]),
      ...givenSecretsOf(state).map((input): Entry => [() => this.#change(input), `Give ${input.name} again`]),
      ...(canGoBack ? [this.#goBack] : []),
      ...withheldChoices(this.#link, stepRun),
      ['reload', 'Reload the file, which I have edited'],
      ['abort', 'Abort the run'],
    ]
    for (;;) {
      const choice = await this.#prompts.choose(question, entries)
      const decision = typeof choice === 'function' ? await choice() : choice
      if (decision) return decision
    }
  }

  #start(): Promise<Decision> {
    const { question } = this.#stepRun
    const starts: Entry[] =
      question?.kind === 'input'
        ? [[() => this.#fill(question.names), `Fill in ${question.names.join(', ')}`]]
        : [
            [{ type: 'run', ...this.#at, pace: 'step' }, 'Run this step'],
            [{ type: 'run', ...this.#at, pace: 'on' }, 'Run on, until a step fails or needs me'],
          ]
    const skip = this.#ifAllowed({ type: 'skip', ...this.#at }, 'Skip this step')
    return this.#menu(`Run "${nameOf(this.#state, this.#stepRun)}"?`, [...starts, ...skip, LEAVE])
  }

  /** Enter alone must run nothing that the document may not have meant. */
  #choose(): Promise<Decision> {
    const cell = cautionOf(this.#stepRun.step)
    const places = placesFor(cell).map(([onHost, label]): Entry => [{ type: 'choose', ...this.#at, onHost }, label])
    const skip = this.#ifAllowed({ type: 'skip', ...this.#at }, 'Skip this step')
    return this.#menu(`Run "${nameOf(this.#state, this.#stepRun)}"? ${describeCaution(cell)}`, [
      LEAVE,
      ...places,
      ...skip,
    ])
  }

  #aboutLock(): Promise<Decision> {
    const wait: Entry[] =
      lockWayOf(this.#state) === 'waive' ? [[() => this.#start(), 'Wait for the lock to answer']] : []
    return this.#menu('What now?', [LEAVE, ...wait, ...this.#lockEntries()])
  }

  #lockEntries(): Entry[] {
    const way = lockWayOf(this.#state)
    if (!way) return []
    const label = capitalise(WAYS_ON[way].meaning) + (way === 'retake' ? ': another run may have changed things' : '')
    return [[async () => ({ type: 'lock', way, reason: await this.#prompts.reason() }), label]]
  }

  #wayOn(): Promise<Decision> {
    const [state, stepRun] = [this.#state, this.#stepRun]
    const ways = waysOnFrom(state, stepRun).map(({ request, label, meaning }): Entry => {
      if (request.type === 'from') return this.#goBack
      if (request.type === 'rerun') return [request, capitalise(meaning)]
      if (request.type !== 'override') return [request, `${label}: ${meaning}`]
      return [async () => ({ ...request, reason: await this.#prompts.reason() }), `${label}: ${meaning}`]
    })
    ways.splice(-2, 0, ...this.#ifAllowed({ type: 'skip', ...this.#at }, 'Skip this step'))
    if (symptomsAt(state, stepRun).length)
      ways.push([() => askSymptom(this.#prompts, this.#narrator, state, stepRun), 'Look up a symptom'])
    for (const { title } of offeredSections(state.created.plan)
      .filter(({ section }) => section === 'rollback')
      .slice(0, 1))
      ways.push(['abort', `Follow “${inWords(title)}”, and abort the run`])
    const debt = stepRun.question?.kind === 'debt' ? `${stepRun.question.text} ` : ''
    const item = isInBatch(stepRun) ? `, for ${itemOf(stepRun)}` : ''
    return this.#menu(`${debt}What now${item}?`, [LEAVE, ...ways, ...this.#batchEntries(), ...this.#lockEntries()])
  }

  #batchEntries(): Entry[] {
    const failed = currentSteps(this.#state).filter(hasFailed)
    if (failed.length < 2) return []
    const all = { ...this.#at, pace: 'step', batch: true } as const
    const turnToAnother = async (): Promise<Decision> => {
      const others = failed.filter((each) => each !== this.#stepRun)
      const other = await this.#prompts.choose(
        'Which item?',
        others.map((each) => [each, itemOf(each)]),
      )
      this.#narrator.recap(this.#state, other)
      return new StepMenu(this.#prompts, this.#narrator, this.#link, other).ask()
    }
    return [
      [turnToAnother, 'Show another item that did not pass'],
      ...this.#ifAllowed({ type: 'recheck', ...all }, `Recheck all ${failed.length}`),
      ...this.#ifAllowed({ type: 'rerun', ...all }, `Run all ${failed.length} again`),
    ]
  }

  #ifAllowed(request: Request, label: string): Entry[] {
    return refusalOf(this.#state, request, false) ? [] : [[request, label]]
  }

  async #fill(names: string[]): Promise<Request> {
    return { type: 'inputs', inputs: await askEach(this.#prompts, inputsNamed(this.#state, names)) }
  }

  async #change(input: Input): Promise<Request> {
    const value = await askInput(this.#prompts, input, this.#state.inputs.get(input.name) ?? undefined)
    return { type: 'inputs', inputs: { [input.name]: value } }
  }

  async #type(why: string, wanted: string): Promise<Request | undefined> {
    const check = (typed: string): string | undefined =>
      typed && typed !== wanted ? 'That is not the text.' : undefined
    const text = await this.#prompts.text(`${why}Type "${wanted}" to go on, or nothing for other choices`, { check })
    return text ? { type: 'type', ...this.#at, text, anyValue: await this.#anyValue() } : undefined
  }

  async #approve(): Promise<Request | undefined> {
    const read = (text: string): string | undefined => (text.includes('-----') ? text : textIfReadable(text.trim()))
    const check = (text: string): string | undefined => (!text || read(text) ? undefined : 'That file cannot be read.')
    const text = await this.#prompts.text('Name its file, or paste it', { check, takesLines: true })
    return text ? { type: 'approve', ...this.#at, pace: 'step', signatures: [read(text) ?? ''] } : undefined
  }

  async #anyValue(): Promise<boolean | undefined> {
    const { question } = this.#stepRun
    const isRepeated = question && 'changed' in question && question.changed?.isRepeated
    return isRepeated ? this.#prompts.agrees('It changes each time. Confirm whatever value comes next?') : undefined
  }
}

async function askGoBack(
  prompts: Prompts,
  state: RunState,
  current: StepRun,
  seen: number,
): Promise<Request | undefined> {
  const targets = stepsToGoBackTo(state, current).reverse()
  const choices = targets.map((target): Choice<typeof target> => {
    const { stepRun, isBarred } = target
    return [
      target,
      `Step ${numberOf(state, stepRun)}: ${nameOf(state, stepRun)}${isBarred ? ', before a point of no return' : ''}`,
    ]
  })
  const question = 'Back to which step? It and all later steps have to be run again, and nothing is undone.'
  const target = await prompts.choose(question, [...choices, [undefined, 'None: stay here']])
  if (!target) return undefined
  const changeable = openInputsOf(state).filter((input) => !whyFixed(state, input, target.stepRun))
  const known = Object.fromEntries(changeable.map(({ name }) => [name, state.inputs.get(name) ?? '']))
  const [, values] = changeable.length
    ? await review(prompts, 'Change any of these first?', [[true, 'No, go back']], changeable, known)
    : [true, known]
  const inputs = Object.fromEntries(Object.entries(values).filter(([name, value]) => value !== known[name]))
  const pastIrreversible = target.isBarred ? await prompts.reason() : undefined
  return { type: 'from', slot: target.stepRun.key, inputs, pastIrreversible, seen }
}
