// The choices at a step that has not failed: starting it, or answering what it asks.
import { decisionOf, endingOf, isBranching } from '../plan/branches.ts'
import { cautionOf, doubtOf } from '../plan/plain.ts'
import { type Cell, isAction, isHidden, type Step } from '../plan/plan.ts'
import { placesFor } from '../report/plain.ts'
import { SIGN_COMMAND } from '../report/request.ts'
import { inputsNamed } from '../run/progress/lost-secrets.ts'
import type { Question } from '../run/state/events.ts'
import type { RunState, StepRun } from '../run/state/state.ts'
import { outerBatchPassOf } from '../run/state/tree.ts'
import { quoteIfNeeded } from '../shell/quote.ts'
import { ASKS_WITHOUT_YES, at, type Choice, resumeAt } from './choice.ts'
import { describeActions, hasActedAhead, repeatedActions } from './repeats.ts'

const TO_FIRST_BATCH = { label: 'Run to the batches', meaning: 'run on, and pause before the first batch' }

type GoingOn = Pick<Choice, 'repeatsAction' | 'warning'>

/** What follows once the step goes on from where it stands. */
function goingOn(state: RunState, stepRun: StepRun): GoingOn {
  const repeated = repeatedActions(state, stepRun, false)
  const warning = repeated.length ? `It repeats ${describeActions(state, stepRun, repeated)}.` : undefined
  return { repeatsAction: repeated.length > 0, warning }
}

function wordsToStart(step: Step): Pick<Choice, 'label' | 'meaning'> {
  if (endingOf(step)) return { label: 'End the run', meaning: 'end the run here' }
  if (decisionOf(step)) return { label: 'Decide', meaning: 'take the case that the values give' }
  return { label: 'Run step', meaning: 'run this step' }
}

export function starts(state: RunState, stepRun: StepRun): Choice[] {
  // In copy and paste, it is copying a cell that starts it.
  if ((state.isPasted && !isBranching(stepRun.step)) || state.lockProblem?.kind === 'lost') return []
  const start = { about: 'start', ...goingOn(state, stepRun) } as const
  const request = { type: 'run', ...at(state, stepRun) } as const
  const run: Choice = {
    ...{ ...start, id: 'run', ...wordsToStart(stepRun.step) },
    isSuggested: true,
    request: { ...request, pace: 'step' },
  }
  if (state.isPasted) return [run]
  const pass = outerBatchPassOf(stepRun)
  const ahead = [...state.groups.values()].some(({ node, entry }) => node.kind === 'loop' && node.parallel && !entry)
  const batch = `batch ${(pass?.round ?? 0) + 1} of ${pass?.group?.batches.length}`
  const runBatch: Choice = {
    ...{ ...start, id: 'run-batch', repeatsAction: start.repeatsAction || hasActedAhead(state) },
    ...(pass ? { label: `Run ${batch}`, meaning: `run ${batch}, and pause before the next` } : TO_FIRST_BATCH),
    request: { ...request, pace: 'batch' },
  }
  return [
    run,
    ...(pass || ahead ? [runBatch] : []),
    {
      ...{ ...start, id: 'run-on', label: 'Run on', meaning: 'run on, until a step fails or needs a person' },
      repeatsAction: start.repeatsAction || hasActedAhead(state),
      command: resumeAt(state, stepRun.key, '--yes'),
      commandNote: ASKS_WITHOUT_YES,
      request: { ...request, pace: 'on' },
    },
  ]
}

export function skip(state: RunState, stepRun: StepRun): Choice {
  const isAsked = stepRun.question?.kind === 'choice'
  return {
    id: 'skip',
    about: isAsked ? 'answer' : 'start',
    label: isAsked ? 'Skip it' : 'Skip',
    meaning: 'skip this step',
    repeatsAction: false,
    command: isAsked && doubtOf(stepRun.step) ? resumeAt(state, stepRun.key, '--yes --doubtful skip') : undefined,
    request: { type: 'skip', ...at(state, stepRun) },
  }
}

export function answers(
  state: RunState,
  stepRun: StepRun,
  question: Exclude<Question, { kind: 'lock' | 'debt' | 'case' }>,
): Choice[] {
  const { key, step } = stepRun
  const base = at(state, stepRun)
  const resume = (flags: string): string => resumeAt(state, key, flags)
  const answer = { about: 'answer', ...goingOn(state, stepRun) } as const
  if (question.kind === 'input') return [giving(state, stepRun, question.names)]
  if (question.kind === 'choice')
    // No answer is suggested, since the document does not say which is right.
    return placesFor(cautionOf(step)).map(([onHost, label]) => ({
      ...{ ...answer, id: 'choose', label, meaning: label.replace('Run', 'run') },
      commandNote: doubtOf(step) && 'The flag answers for later doubtful steps too.',
      command: onHost ? undefined : resume(doubtOf(step) ? '--yes --doubtful run' : '--yes'),
      request: { type: 'choose', ...base, onHost },
    }))
  if (question.kind === 'approve') return approvals(state, stepRun, question.part)
  const confirm: Choice & { request: { type: 'attest' | 'type' } } =
    question.kind === 'type'
      ? {
          ...{ ...answer, id: 'type', label: 'Confirm and run', meaning: 'confirm it by typing its text, and go on' },
          command: resume(`--confirm ${quoteIfNeeded(`${key}=${question.text}`)}`),
          request: { type: 'type', ...base, text: '' },
          needs: 'text',
        }
      : {
          ...{ ...answer, id: 'confirm', label: 'I confirm this', meaning: 'confirm it, and go on' },
          command: resume(`--confirm ${quoteIfNeeded(key)}`),
          request: { type: 'attest', ...base, part: question.part },
        }
  const anyValue: Choice = {
    ...{ ...confirm, id: 'confirm-any', label: 'Confirm whatever value comes next' },
    meaning: 'confirm it, whatever value the checks give next',
    command: resume('--confirm-all'),
    request: { ...confirm.request, anyValue: true },
  }
  return [{ ...confirm, isSuggested: true }, ...(question.changed?.isRepeated ? [anyValue] : [])]
}

/** Other users can read a command line, so a secret is never asked for there. */
function giving(state: RunState, stepRun: StepRun, names: string[]): Choice {
  const inputs = inputsNamed(state, names)
  const secrets = inputs.filter(isHidden).map(({ name }) => name)
  const flags = names.flatMap((name) => (secrets.includes(name) ? [] : `--input ${name}=VALUE`))
  return {
    ...{ id: 'inputs', about: 'answer', label: 'Continue', meaning: `fill in ${names.join(', ')}` },
    ...{ repeatsAction: false, isSuggested: true, needs: 'inputs', inputs },
    commandNote: secrets.length
      ? `FILE has a line such as ${secrets[0]}=…. In a terminal, leave out the flag to be asked.`
      : undefined,
    command: resumeAt(state, stepRun.key, [...flags, ...(secrets.length ? ['--inputs FILE'] : [])].join(' ')),
    request: { type: 'inputs', inputs: {} },
  }
}

function approvals(state: RunState, stepRun: StepRun, part: number): Choice[] {
  const { step } = stepRun
  const ahead = step.parts.slice(part).filter((each): each is Cell => isAction(each))
  const what = `${describeActions(state, stepRun, ahead)}${step.irreversible ? ', which cannot be undone' : ''}`
  return [
    {
      ...{ id: 'request', about: 'answer', label: 'Download request.txt', repeatsAction: false },
      meaning: `send this to the approver, who reads it and runs: ${SIGN_COMMAND}`,
      command: `request ${state.created.run} > request.txt`,
    },
    {
      ...{ id: 'approve', about: 'answer', meaning: 'give a signature, and go on' },
      label: ahead.length ? 'Give the signature and run' : 'Give the signature',
      repeatsAction: goingOn(state, stepRun).repeatsAction,
      warning: ahead.length ? `The last signature starts ${what}.` : undefined,
      isSuggested: true,
      command: resumeAt(state, stepRun.key, '--yes --approval request.txt.sig'),
      request: { type: 'approve', ...at(state, stepRun), pace: 'step', signatures: [] },
      needs: 'signatures',
    },
  ]
}
