// Draws the choices at a step as a menu, and asks for what the one that is taken still needs.
import { isBranching } from '../../../src/plan/branches.ts'
import type { Choice } from '../../../src/choices/choice.ts'
import { capitalise } from '../../../src/plan/wording.ts'
import { itemOf, nameOf, numberOf } from '../../../src/report/place.ts'
import { describeCaution } from '../../../src/report/plain.ts'
import { SIGN_COMMAND } from '../../../src/report/request.ts'
import { openInputsOf } from '../../../src/report/step-values.ts'
import { cautionOf } from '../../../src/plan/plain.ts'
import { whyFixed } from '../../../src/run/engine/changing-inputs.ts'
import { describeSignatures } from '../../../src/run/progress/approvals.ts'
import { currentSteps, hasFailed } from '../../../src/run/progress/status.ts'
import type { Request } from '../../../src/run/protocol/messages.ts'
import type { RunState, StepRun } from '../../../src/run/state/state.ts'
import { isInBatch } from '../../../src/run/state/tree.ts'
import type { OpenRun } from '../../api/open-run.ts'
import { textIfReadable } from '../../system/user-file.ts'
import { askSymptom } from './cell-menu.ts'
import { askEach, askInput, review } from './input-questions.ts'
import type { Narrator } from './narrator.ts'
import type { Option, Prompts } from './prompts.ts'
import { withheldOptions } from './reveal.ts'

export type Decision = Request | 'abort' | 'leave' | 'reload'
/** This gives undefined where the person has thought better of it, and the menu returns. */
type Entry = Option<() => Decision | undefined | Promise<Decision | undefined>>

interface Asking {
  prompts: Prompts
  narrator: Narrator
}

export async function askAtStep(asking: Asking, run: OpenRun, stepRun: StepRun): Promise<Decision> {
  const { state } = run
  const choices = run.choices(stepRun)
  const [first] = choices
  const take = (choice: Choice): Promise<Decision | undefined> => complete(asking, state, stepRun, choice)
  const isAskedAtOnce = first?.id === 'type' || (first?.id === 'inputs' && !state.created.plan.isPlain)
  const answer = isAskedAtOnce && (await take(first))
  if (answer) return answer
  if (first?.id === 'request')
    asking.prompts.screen.line(
      `\nSend the approver what \`stepgate request ${state.created.run}\` prints. They sign it with:\n  ${SIGN_COMMAND}`,
    )
  const shown = choices.filter(({ id, about, request }) =>
    about === 'symptom' ? ['look-up', 'rollback-section'].includes(id) : about === 'ending' ? id === 'abort' : request,
  )
  const entries = shown.map((choice): Entry => [() => take(choice), lineOf(choice)])
  // Enter alone may start a step. It must never confirm, repeat after a failure, or run what may not be meant.
  const starts = first?.id === 'run' || first?.id === 'inputs'
  const leaveAt = starts ? shown.findIndex(({ about }) => about !== 'start' && about !== 'answer') : 0
  entries.splice(leaveAt, 0, [() => 'leave', 'Leave it for now'])
  entries.splice(-1, 0, ...otherItems(asking, run, stepRun), ...withheldOptions(run, stepRun))
  for (;;) {
    const decision = await (await asking.prompts.choose(questionAt(state, stepRun), entries))()
    if (decision) return decision
  }
}

function lineOf({ id, label, meaning, warning }: Choice): string {
  const words = id === 'recheck' || id === 'override' ? `${label}: ${meaning}` : capitalise(meaning)
  return warning ? `${words}. ${warning}` : words
}

function questionAt(state: RunState, stepRun: StepRun): string {
  const { question, step } = stepRun
  const why = question && 'changed' in question && question.changed ? `${question.changed.text} ` : ''
  if (hasFailed(stepRun)) return `What now${isInBatch(stepRun) ? `, for ${itemOf(stepRun)}` : ''}?`
  if (question?.kind === 'debt') return `${question.text} What now?`
  if (question?.kind === 'approve') return `${why}This needs ${describeSignatures(state, stepRun, question)}. What now?`
  if (isBranching(step) && !state.lockProblem) return nameOf(state, stepRun)
  if (question?.kind === 'attest') return `${why}Is that so?`
  if (question?.kind === 'type' || state.lockProblem) return 'What now?'
  return `Run "${nameOf(state, stepRun)}"? ${question?.kind === 'choice' ? describeCaution(cautionOf(step)) : ''}`.trim()
}

function otherItems(asking: Asking, run: OpenRun, stepRun: StepRun): Entry[] {
  const others = currentSteps(run.state).filter((each) => hasFailed(each) && each !== stepRun)
  const turn = async (): Promise<Decision> => {
    const other = await asking.prompts.choose(
      'Which item?',
      others.map((each) => [each, itemOf(each)]),
    )
    asking.narrator.recap(run.state, other)
    return askAtStep(asking, run, other)
  }
  return others.length ? [[turn, 'Show another item that did not pass']] : []
}

async function complete(
  { prompts, narrator }: Asking,
  state: RunState,
  stepRun: StepRun,
  { id, request, needs, inputs = [], steps = [] }: Choice,
): Promise<Decision | undefined> {
  if (id === 'rollback-section') return 'abort'
  if (!request) return askSymptom(prompts, narrator, state, stepRun)
  switch (request.type) {
    case 'abort':
    case 'reload':
      return request.type
    case 'override':
    case 'drop':
    case 'lock':
      return { ...request, reason: await prompts.reason() }
    case 'case':
      return needs ? { ...request, reason: await prompts.reason() } : request
    case 'from':
      return askGoBack(prompts, state, steps, request)
    case 'inputs': {
      const [input] = inputs
      if (id === 'inputs' || !input) return { ...request, inputs: await askEach(prompts, inputs) }
      const value = await askInput(prompts, input, state.inputs.get(input.name) ?? undefined)
      return { ...request, inputs: { [input.name]: value } }
    }
    case 'type': {
      const { text: wanted = '', changed } = stepRun.question?.kind === 'type' ? stepRun.question : {}
      const check = (typed: string): string | undefined =>
        typed && typed !== wanted ? 'That is not the text.' : undefined
      const question = `${changed ? `${changed.text} ` : ''}Type "${wanted}" to go on, or nothing for other choices`
      const text = await prompts.text(question, { check })
      return text ? { ...request, text } : undefined
    }
    case 'approve': {
      const read = (text: string): string | undefined => (text.includes('-----') ? text : textIfReadable(text.trim()))
      const check = (text: string): string | undefined =>
        !text || read(text) ? undefined : 'That file cannot be read.'
      const text = await prompts.text('Name its file, or paste it', { check, takesLines: true })
      return text ? { ...request, signatures: [read(text) ?? ''] } : undefined
    }
  }
  return request
}

async function askGoBack(
  prompts: Prompts,
  state: RunState,
  steps: NonNullable<Choice['steps']>,
  request: Extract<Request, { type: 'from' }>,
): Promise<Request | undefined> {
  const options = steps.toReversed().map((target): Option<typeof target> => {
    const { stepRun, isBarred } = target
    return [
      target,
      `Step ${numberOf(state, stepRun)}: ${nameOf(state, stepRun)}${isBarred ? ', before a point of no return' : ''}`,
    ]
  })
  const target = await prompts.choose('Back to which step?', [...options, [undefined, 'None: stay here']])
  if (!target) return undefined
  const changeable = openInputsOf(state).filter((input) => !whyFixed(state, input, target.stepRun))
  const known = Object.fromEntries(changeable.map(({ name }) => [name, state.inputs.get(name) ?? '']))
  const [, values] = changeable.length
    ? await review(prompts, 'Change any of these first?', [[true, 'No, go back']], changeable, known)
    : [true, known]
  const inputs = Object.fromEntries(Object.entries(values).filter(([name, value]) => value !== known[name]))
  const pastIrreversible = target.isBarred ? await prompts.reason() : undefined
  return { ...request, key: target.stepRun.key, inputs, pastIrreversible }
}
