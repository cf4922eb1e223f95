// What the terminal asks a person. Each answer is undefined where they chose to leave it for now.
import * as prompts from '@clack/prompts'
import { checkInput } from '../../../src/plan/inputs.ts'
import type { Input } from '../../../src/plan/plan.ts'
import { printable } from '../../../src/report/printable.ts'
import { capitalise } from '../../../src/plan/wording.ts'
import { stepsToGoBackTo, WAYS_ON, waysOnFrom } from '../../../src/report/ways-on.ts'
import { refusalOf } from '../../../src/run/engine/permit.ts'
import { troublesAt } from '../../../src/run/progress/contingencies.ts'
import { lockWayOf } from '../../../src/run/progress/lock.ts'
import { inputsNamed } from '../../../src/run/progress/lost-secrets.ts'
import { currentSteps, hasFailed, titleOf } from '../../../src/run/progress/status.ts'
import type { Request } from '../../../src/run/protocol/messages.ts'
import { SIGNALS, WHY_SIGKILL, type Watch } from '../../../src/run/protocol/watch.ts'
import type { RunState, StepRun } from '../../../src/run/state/state.ts'
import { Cancelled } from './exit.ts'
import type { Narrator } from './narrator.ts'
import { describeProcess, type Screen } from './screen.ts'

export class Questions {
  readonly #common: { output: NodeJS.WriteStream; signal: AbortSignal }

  constructor(screen: Screen, signal: AbortSignal) {
    this.#common = { output: screen.stream, signal }
  }

  async inputs(inputs: Input[]): Promise<Record<string, string>> {
    const given: Record<string, string> = {}
    for (const input of inputs) given[input.name] = await this.#input(input)
    return given
  }

  /** What to ask of the runner at this step, given where it stands. */
  next(state: RunState, stepRun: StepRun, narrator: Narrator): Promise<Request | undefined> {
    if (hasFailed(stepRun) || stepRun.question?.kind === 'debt') return this.#wayOn(state, stepRun, narrator)
    if (stepRun.question?.kind === 'lock' && lockWayOf(state)) return this.#aboutLock(state, stepRun)
    const mustAnswer = stepRun.question && stepRun.question.kind !== 'lock'
    return mustAnswer && !state.created.plan.isPlain ? this.#answer(state, stepRun) : this.#start(state, stepRun)
  }

  /** Asks a yes-or-no question, to which Enter alone says no. */
  agrees(question: string): Promise<boolean> {
    return this.#choose(question, [
      [false, 'No'],
      [true, 'Yes'],
    ])
  }

  async whileRunning(
    state: RunState,
    watches: Map<number, Watch>,
    narrator: Narrator,
  ): Promise<Request | 'detach' | undefined> {
    const [stepRun] = currentSteps(state)
    const choice = await this.#choose('The cell goes on meanwhile. What now?', [
      [undefined, 'Back to the cell'],
      ['signal' as const, 'Signal one of its processes'],
      ...(stepRun && troublesAt(state, stepRun).length
        ? [['trouble', 'Look up a symptom'] as ['trouble', string]]
        : []),
      ['stop' as const, 'Stop the cell and all its children'],
      ['detach' as const, 'Leave it running, and go'],
    ])
    if (choice === 'signal') return this.#signal(watches)
    if (choice === 'trouble') return stepRun && this.#trouble(state, stepRun, narrator)
    return choice === 'stop' ? { type: 'stop' } : choice
  }

  async #signal(watches: Map<number, Watch>): Promise<Request | undefined> {
    const targets = [...watches.values()].flatMap(({ attempt, processes }) =>
      processes.map((process): [{ attempt: number; pid: number; started: string }, string] => [
        { attempt, pid: process.pid, started: process.started },
        describeProcess(process),
      ]),
    )
    const target = await this.#choose('Which process? The cell will not pass on its own after this.', [
      [undefined, 'None'],
      ...targets,
    ])
    return (
      target && {
        type: 'signal',
        ...target,
        signal: await this.#choose(
          WHY_SIGKILL,
          SIGNALS.map((name) => [name, name]),
        ),
      }
    )
  }

  async #trouble(state: RunState, stepRun: StepRun, narrator: Narrator): Promise<Request | undefined> {
    const trouble = await this.#choose(
      'Which symptom?',
      troublesAt(state, stepRun).map((found) => [found, found.title]),
    )
    narrator.showContingency(state, stepRun, trouble)
    const cells = trouble.parts.map(({ code }, index): [number, string] => [
      index,
      `Run: ${code.trim().split('\n')[0]}`,
    ])
    const part = cells.length ? await this.#choose('Run one of its cells?', [[undefined, 'No'], ...cells]) : undefined
    return part === undefined
      ? undefined
      : { type: 'trouble', slot: stepRun.key, trouble: trouble.id, part, seen: state.seen }
  }

  async #start(state: RunState, stepRun: StepRun): Promise<Request | undefined> {
    const { seen } = state
    const run = { type: 'run', slot: stepRun.key, seen } as const
    const skip = { type: 'skip', slot: stepRun.key, seen } as const
    const starts: [Request | 'fill', string][] =
      stepRun.question?.kind === 'input'
        ? [['fill', `Fill in ${stepRun.question.names.join(', ')}`]]
        : [
            [{ ...run, pace: 'step' }, 'Run this step'],
            [{ ...run, pace: 'on' }, 'Run on, until a step fails or needs me'],
          ]
    if (!refusalOf(state, skip, false)) starts.push([skip, 'Skip this step'])
    const choice = await this.#choose(`Run "${titleOf(state, stepRun)}"?`, [...starts, [undefined, 'Leave it for now']])
    return choice === 'fill' ? this.#answer(state, stepRun) : choice
  }

  async #aboutLock(state: RunState, stepRun: StepRun): Promise<Request | undefined> {
    const choices: ['retake' | 'waive' | 'wait', string][] =
      lockWayOf(state) === 'retake'
        ? [['retake', `${capitalise(WAYS_ON.retake.meaning)}: another run may have changed things`]]
        : [
            ['wait', 'Wait for the lock to answer'],
            ['waive', capitalise(WAYS_ON.waive.meaning)],
          ]
    const way = await this.#choose('What now?', [[undefined, 'Leave it for now'], ...choices])
    if (way === 'wait') return this.#start(state, stepRun)
    return way && { type: 'lock', way, reason: await this.#reason() }
  }

  #reason(): Promise<string> {
    return this.#text('Why is it safe to go on? This goes on record', (text) =>
      text?.trim() ? undefined : 'Give a reason.',
    )
  }

  async #answer(state: RunState, { key: slot, question }: StepRun): Promise<Request | undefined> {
    if (question?.kind === 'input')
      return { type: 'inputs', inputs: await this.inputs(inputsNamed(state, question.names)) }
    if (question?.kind !== 'type' && question?.kind !== 'attest') return undefined
    const { changed } = question
    const why = changed ? `${changed.text} ` : ''
    let answer: Extract<Request, { type: 'type' | 'attest' }> | undefined
    if (question.kind === 'type') {
      const validate = (typed = ''): string | undefined =>
        typed && typed !== question.text ? 'That is not the text.' : undefined
      const text = await this.#text(`${why}Type "${question.text}" to go on, or nothing to leave it for now`, validate)
      answer = text ? { type: 'type', slot, text, seen: state.seen } : undefined
    } else {
      // Enter alone must never confirm something.
      answer = await this.#choose(`${why}Is that so?`, [
        [undefined, 'Not yet: leave it for now'],
        [{ type: 'attest', slot, part: question.part, seen: state.seen }, 'Yes, I confirm it'],
      ])
    }
    if (!answer || !changed?.isRepeated) return answer
    return { ...answer, anyValue: await this.agrees('It changes each time. Confirm whatever value comes next?') }
  }

  async #wayOn(state: RunState, failed: StepRun, narrator: Narrator): Promise<Request | undefined> {
    const allowed = waysOnFrom(state, failed).map(({ request, meaning }): [Request, string] => [
      request,
      capitalise(meaning),
    ])
    const skip = { type: 'skip', slot: failed.key, seen: state.seen } as const
    if (!refusalOf(state, skip, false)) allowed.splice(-2, 0, [skip, 'Skip this step'])
    const debt = failed.question?.kind === 'debt' ? `${failed.question.text} ` : ''
    const lookUp: ['trouble', string][] = troublesAt(state, failed).length ? [['trouble', 'Look up a symptom']] : []
    const way = await this.#choose<Request | 'trouble' | undefined>(`${debt}What now?`, [
      [undefined, 'Leave it for now'],
      ...allowed,
      ...lookUp,
    ])
    if (way === 'trouble') return (await this.#trouble(state, failed, narrator)) ?? this.#wayOn(state, failed, narrator)
    if (way?.type === 'override') return { ...way, reason: await this.#reason() }
    if (way?.type !== 'from') return way
    const targets = stepsToGoBackTo(state, failed).reverse()
    const { stepRun, isBarred } = await this.#choose(
      'Back to which step?',
      targets.map((target) => [
        target,
        `${titleOf(state, target.stepRun)} (${target.stepRun.key})${target.isBarred ? ', before a point of no return' : ''}`,
      ]),
    )
    return { ...way, slot: stepRun.key, pastIrreversible: isBarred ? await this.#reason() : undefined }
  }

  async #input(input: Input): Promise<string> {
    const { name, type, description, default: fallback } = input
    const message = description ? `${name}: ${description}` : name
    const options = type === 'boolean' ? ['true', 'false'] : input.options
    if (options && type !== 'list') {
      const choices = options.map((option): [string, string] => [option, option])
      return this.#choose(message, input.optional ? [...choices, ['', '(none)']] : choices, fallback)
    }
    const read = (typed = ''): string =>
      type === 'list'
        ? typed
            .split(',')
            .map((item) => item.trim())
            .join('\n')
        : typed
    const validate = (typed?: string): string | undefined => checkInput(input, read(typed))
    if (input.secret)
      return answered(await prompts.password({ ...this.#common, message: printable(message), validate }))
    return read(
      await this.#text(
        type === 'list' ? `${message} (separated by commas)` : message,
        validate,
        fallback?.replaceAll('\n', ', '),
      ),
    )
  }

  async #text(
    message: string,
    validate: (text?: string) => string | undefined,
    initialValue?: string,
  ): Promise<string> {
    return answered(await prompts.text({ ...this.#common, message: printable(message), validate, initialValue }))
  }

  async #choose<T>(message: string, choices: [T, string][], initial?: T): Promise<T> {
    const options = choices.map(([, label], value) => ({ value, label: printable(label) }))
    const initialValue =
      initial === undefined
        ? 0
        : Math.max(
            0,
            choices.findIndex(([value]) => value === initial),
          )
    const index = answered(
      await prompts.select({ ...this.#common, message: printable(message), options, initialValue, maxItems: 12 }),
    )
    return choices[index]?.[0] as T
  }
}

function answered<T>(answer: T): Exclude<T, symbol> {
  if (prompts.isCancel(answer)) throw new Cancelled()
  return answer as Exclude<T, symbol>
}
