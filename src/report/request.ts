// The text that an approver reads and signs. It follows from the journal alone, so it changes only when the run does.
import { clip } from '../expect/output/shown.ts'
import { namesUsedBy } from '../plan/names.ts'
import { shellNamesOf } from '../plan/shell.ts'
import { fillIfKnown } from '../plan/template.ts'
import { inputsBehind, namesReadBy, pointsAProgram } from '../run/actions/dependencies.ts'
import { isOfStep } from '../run/progress/contingencies.ts'
import { type Cell, cellsOf, isAction, type Step, stepsOf } from '../plan/plan.ts'
import { isDone } from '../run/progress/parts.ts'
import { currentSteps, isSettled, itemsAround, stepRunsOf, titleOf } from '../run/progress/status.ts'
import type { Question } from '../run/state/events.ts'
import { describeAddress, identityIn } from '../run/state/given.ts'
import { textAt, valuesOf } from '../run/state/lookup.ts'
import type { Attempt, RunState, StepRun } from '../run/state/state.ts'
import { includesAround } from '../run/state/tree.ts'
import { textIn } from '../run/state/values.ts'
import { presetOf } from './preset.ts'
import { purposeOf } from './purpose.ts'
import { printable } from './printable.ts'

export const SIGN_COMMAND = 'ssh-keygen -Y sign -n stepgate -f KEY request.txt'

export type ApprovalQuestion = Extract<Question, { kind: 'approve' }>

/** These limits keep the evidence of a long loop readable. What did not simply pass is never left out. */
const [MOST_STEPS, MOST_ATTEMPTS, MOST_LINES, WIDEST_VALUE] = [40, 20, 12, 2000]

export function awaitedApproval(state: RunState): { stepRun: StepRun; question: ApprovalQuestion } | undefined {
  return currentSteps(state).flatMap((stepRun) =>
    stepRun.question?.kind === 'approve' ? { stepRun, question: stepRun.question } : [],
  )[0]
}

export function requestOf(state: RunState, stepRun: StepRun, question: ApprovalQuestion): string {
  const { run, plan, source, sha256, git, by, cwd } = state.created
  const facts = {
    Runbook: plan.title,
    Preset: presetOf(state),
    Step: `${titleOf(state, stepRun)} (${stepRun.key}, part ${question.part + 1})`,
    Item: itemsAround(stepRun).join(', '),
    Run: `${run}, started by ${by.user} on ${by.host}, in ${cwd}`,
    Restart: state.lastRestart ? `The run last went back, or was reloaded, at event ${state.lastRestart}.` : '',
    Shell: state.lastShellChange ? `Another shell was accepted at event ${state.lastShellChange}.` : '',
    File: source.path,
    'SHA-256': sha256,
    Commit: git && `${git.commit}${git.isModified ? ' (the file differs from it)' : ''}`,
  }
  const sections = [
    [
      'Stepgate asks for your approval',
      Object.entries(facts).flatMap(([name, fact]) => (fact ? labelled(`${name}:`.padEnd(9), fact) : [])),
    ],
    ['You approve that', [question.text, question.changed?.text ?? []].flat()],
    ['Values', valuesAt(state, stepRun, usedAfter(state, stepRun, question.part))],
    ['Evidence so far', evidenceOf(state)],
    ['What runs next', nextCommands(state, stepRun, question.part)],
    ['To approve, sign this file as it is', [SIGN_COMMAND]],
  ] as const
  const text = sections.map(
    ([heading, lines]) => `${heading}\n${indented(lines.length ? lines.join('\n') : 'None.')}\n`,
  )
  return printable(text.join('\n')).replace(/[ \t]+$/gm, '')
}

/** Only headings start at the margin, so no value or output can pass for one. */
function indented(text: string): string {
  return text.replace(/^/gm, '  ')
}

function labelled(label: string, text: string): string {
  return `${label} ${text.replaceAll('\n', `\n${' '.repeat(label.length - 1)}| `)}`
}

/** A run that began under an earlier version may have been signed with every value listed. */
const FIRST_VERSION_WITH_USED_VALUES = 3

/** Says whether the commands that are approved use a value. An input counts if any later step does, since it can still change. */
function usedAfter(state: RunState, stepRun: StepRun, part: number): (name: string) => boolean {
  const { plan, version } = state.created
  if (version < FIRST_VERSION_WITH_USED_VALUES) return () => true
  const namesIn = (steps: Step[]): string[] => [
    ...namesReadBy(cellsOf({ body: steps }), valuesOf(state, stepRun)),
    ...steps.flatMap((step) => [...namesUsedBy(step)]),
  ]
  const ahead = stepsAhead(state, stepRun, part)
  const inputs = inputsBehind(state, stepRun, namesIn(ahead), state.attempts.length + 1)
  const used = new Set([
    ...namesIn(upToAction(ahead)),
    ...inputs,
    ...[plan, ...includesAround(stepRun)].flatMap(({ env = {} }) => Object.keys(env)),
  ])
  return (name) => used.has(name) || pointsAProgram(state, name) || state.given.environment.has(name)
}

/** The `env`, filled in, and the variables of the shell that choose a target. */
function environmentShown({ created, inputs, given, lastShellChange }: RunState): [string, string | undefined][] {
  const isAsReleased = created.version < FIRST_VERSION_WITH_USED_VALUES && !lastShellChange
  const env = Object.entries(created.plan.env ?? {})
  if (isAsReleased)
    return env.map(([name, template]) => [
      name,
      fillIfKnown(template, (source) => inputs.get(source) ?? undefined) ?? template,
    ])
  const named = [...shellNamesOf(created.plan, inputs), ...env.map(([name]) => name)]
  // The request names the account already, so its home folder is shown only where the runbook uses it.
  const shown = [...given.environment].filter(
    ([name, variable]) => variable && (name !== 'HOME' || named.includes(name)),
  )
  return shown.map(([name]) => [name, identityIn(given, name)])
}

function valuesAt(state: RunState, stepRun: StepRun, isUsed: (name: string) => boolean): string[] {
  const { variables, cwd } = valuesOf(state, stepRun)
  const set = [...variables].flatMap(([name, variable]) => {
    if (!variable) return []
    if ('isMasked' in variable) return [[name, undefined] as const]
    return [[name, 'declaration' in variable ? variable.declaration : textIn(variable)] as const]
  })
  const all = new Map<string, string | null | undefined>([...state.inputs, ...environmentShown(state), ...set])
  // An input can change with no other trace in the request, so only what cells have set may be cut short.
  const shown = (name: string, value: string): string => (variables.has(name) ? clip(value, WIDEST_VALUE) : value)
  const secret = (name: string): string => {
    const digest = state.created.version < FIRST_VERSION_WITH_USED_VALUES ? undefined : state.digests[name]
    return digest ? describeAddress(digest) : '(a secret)'
  }
  const lines = [...all]
    .filter(([name]) => isUsed(name))
    .map(([name, value]) => labelled(`${name} =`, typeof value === 'string' ? shown(name, value) : secret(name)))
  const contexts = state.created.version < FIRST_VERSION_WITH_USED_VALUES ? [] : Object.entries(state.contexts)
  return [
    ...lines,
    ...contexts.map(([name, context]) => labelled(`${name} =`, context)),
    ...(cwd === state.created.cwd ? [] : [labelled('The working folder is now', cwd)]),
  ]
}

function evidenceOf(state: RunState): string[] {
  const steps = latest(
    stepRunsOf(state).filter(isSettled),
    MOST_STEPS,
    ({ phase }) => phase === 'passed',
    (stepRun) => [
      labelled(
        `${stepRun.phase}:`,
        `${titleOf(state, stepRun)} (${stepRun.key})${stepRun.message ? `. ${stepRun.message}` : ''}`,
      ),
    ],
  )
  const isUsual = (attempt: Attempt): boolean => attempt.result?.outcome === 'passed' && isOfStep(attempt)
  return [...steps, ...latest(state.attempts, MOST_ATTEMPTS, isUsual, describeAttempt)]
}

function latest<T>(all: T[], most: number, isUsual: (each: T) => boolean, describe: (each: T) => string[]): string[] {
  const shown = all.filter((each, index) => index >= all.length - most || !isUsual(each))
  const left = all.length - shown.length
  return [...(left ? [`(${left} earlier ones passed, and are left out.)`] : []), ...shown.flatMap(describe)]
}

function describeAttempt({ id, key, cell, contingency, host, result }: Attempt): string[] {
  const purpose = purposeOf({ cell, contingency })
  const exit = result?.exit === undefined ? '' : `, exit ${result.exit}`
  const first = (lines: string[]): string[] =>
    lines.length > MOST_LINES ? [...lines.slice(0, MOST_LINES), '…'] : lines
  // Two expectations of one cell mostly quote the same output.
  const seen = new Set(result?.verdicts.map((verdict) => first(verdict.seen.map(({ text }) => `> ${text}`)).join('\n')))
  const lines = [...first(cell.code.split('\n')).map((line) => `$ ${line}`), ...seen, result?.message ?? []].flat()
  return [
    `${id}. ${key}: ${purpose}${host ? ` on ${host}` : ''}, ${result?.outcome ?? 'unknown'}${exit}`,
    indented(lines.join('\n')),
  ]
}

/** The rest of this step, and the later ones. */
function stepsAhead(state: RunState, stepRun: StepRun, part: number): Step[] {
  const steps = stepsOf(state.created.plan.body)
  const ahead = steps.slice(steps.findIndex(({ id }) => id === stepRun.step.id) + 1)
  // An approval that is asked for again, under another shell, may have cells after it that are done.
  const isDue = (each: StepRun | undefined, index: number): boolean =>
    !state.lastShellChange || !isDone(each?.parts[index])
  const left = ahead.map((step) => {
    const reached = state.stepRuns.get(step.id + stepRun.scope.suffix)
    return { ...step, parts: step.parts.filter((_, index) => isDue(reached, index)) }
  })
  return [
    { ...stepRun.step, parts: stepRun.step.parts.filter((_, index) => index > part && isDue(stepRun, index)) },
    ...left,
  ]
}

function upToAction(steps: Step[]): Step[] {
  return steps.slice(
    0,
    Math.max(
      steps.findIndex(({ parts }) => parts.some(isAction)),
      0,
    ) + 1,
  )
}

/** The rest of this step. Where that changes nothing, the later steps follow as far as the first that does. */
function nextCommands(state: RunState, stepRun: StepRun, part: number): string[] {
  const describe = (step: Step, cell: Cell): string[] => {
    const host = cell.host ? ` on ${textAt(state, stepRun, cell.host)}` : ''
    const conditional = step.id !== stepRun.step.id && step.when ? ', if its condition holds' : ''
    const kind = !cell.verify && step.irreversible ? 'irreversible action' : purposeOf({ cell })
    return [`${step.id}: ${kind} in ${cell.lang}${host}${conditional}`, indented(cell.code)]
  }
  return upToAction(stepsAhead(state, stepRun, part)).flatMap((step) =>
    step.parts.flatMap((each) => (each.kind === 'cell' ? describe(step, each) : [])),
  )
}
