import type { Assessment } from '../../paste/assess.ts'
import type { PasteData } from '../../paste/data.ts'
import { namesAtRisk } from '../../paste/names.ts'
import type { Order } from '../../paste/order.ts'
import { fingerprintOf, newProgress, type Progress, record, reopen, type Result } from '../../paste/progress.ts'
import { partKey, type Visit, Walk } from '../../paste/walk.ts'
import { isAction, type Step } from '../../runbook/plan.ts'
import { assessApart } from './checker.ts'
import { PATTERN_ANSWERED } from './patterns.ts'

/** Enough that nobody else on a shared machine can guess the run's folder and make it first. */
const RUN_ID_BYTES = 8
/** Time enough to read an action before copying it. A check that is older no longer says how things stand. */
const FRESH_FOR_MS = 5 * 60_000
const STORAGE_KEY = `stepgate-paste ${location.pathname.replace(/index\.html$/, '')}`

/** One reader's way through the page: what is stored, what follows from it, and what the views can ask for. */
export class Session {
  readonly data: PasteData
  progress: Progress
  walk: Walk
  notice: string | undefined
  /** These are by part, and last only as long as the page: output is never stored. */
  readonly assessments = new Map<string, Assessment>()
  readonly remarks = new Map<string, { text: string; isProblem: boolean }>()
  /** By a loop's key, the pass that the reader chose to look at. */
  readonly passes = new Map<string, number>()
  readonly changed: (hasMoved?: boolean) => void
  /** One at a time, so that each knows of the failures before it. */
  #checks = Promise.resolve()

  constructor(data: PasteData, inputs: Record<string, string> | undefined, changed: Session['changed']) {
    this.data = data
    this.changed = changed
    const stored = storedProgress()
    const isSameText = stored?.fingerprint === fingerprintOf(data.plan)
    if (stored && !isSameText) {
      this.notice = 'The runbook has changed since you began, so this starts from the top. Do not repeat an action.'
    }
    const goesOn = stored && isSameText && (!inputs || Object.keys(stored.results).length > 0)
    this.progress = goesOn ? stored : newProgress(data.plan, newRunId(), inputs ?? stored?.inputs)
    this.walk = new Walk(data, this.progress)
    this.#store()
    addEventListener(PATTERN_ANSWERED, () => {
      this.walk = new Walk(data, this.progress)
      changed()
    })
    // Another tab has moved on, and this one must not offer the same action again.
    addEventListener('storage', ({ key }) => {
      if (key !== STORAGE_KEY) return
      const latest = storedProgress()
      this.#begin(latest?.fingerprint === this.progress.fingerprint ? latest : newProgress(data.plan, newRunId()))
    })
  }

  setInput(name: string, value: string): void {
    this.progress.inputs[name] = value
    this.remarks.clear()
    this.#update(false)
  }

  answer(visit: Visit, values: Record<string, string>): void {
    for (const [name, value] of Object.entries(values)) {
      const isInput = this.data.plan.inputs.some(
        (input) => input.name === name && (input.variable ?? !Object.hasOwn(visit.context.learned, name)),
      )
      if (isInput) this.progress.inputs[name] = value
      else (this.progress.answers[visit.key] ??= {})[name] = value
    }
    this.#update()
  }

  /** On the reader's word. */
  settle(key: string, status: Exclude<Result['status'], 'passed'>, order?: Order): void {
    const unknown = order ? namesAtRisk(this.data, order.cell) : []
    const learned = Object.fromEntries(unknown.map((name) => [name, null]))
    // The shell cannot tell that the page has failed a cell, so later cells must not start from what that one left.
    const id = order && !this.hasFailed(order) ? order.id : undefined
    record(this.progress, key, { status, at: Date.now(), id, learned })
    this.#update()
  }

  /** @param counts Whether a pass moves the run on, which that of a symptom's or a rollback's cell does not. */
  check(key: string, order: Order, pasted: string, counts: boolean): void {
    const { run, ticket } = this.progress
    const next = async (): Promise<void> => {
      const failedAt = this.progress.failures?.[order.id]
      const assessment = await assessApart({ plan: this.data.plan, order, pasted, failedAt })
      if (run !== this.progress.run || ticket !== this.progress.ticket) return
      if (assessment) this.#take(key, order, assessment, counts)
      else this.remark(key, 'The checker could not be run. Reload the page: nothing is lost.', true)
    }
    this.#checks = this.#checks.then(next).catch(reportError)
  }

  #take(key: string, order: Order, assessment: Assessment, counts: boolean): void {
    this.assessments.set(key, assessment)
    this.remarks.delete(key)
    const { outcome, learned, inherited, attempt = 0, tookMs = 0 } = assessment
    if (outcome === 'failed') {
      this.progress.failures = { ...this.progress.failures, [order.id]: attempt }
      this.#store()
    }
    if (outcome !== 'passed' || !counts) return this.changed()
    const baseline = order.cell.keep ? learned[order.cell.capture ?? ''] : undefined
    if (typeof baseline === 'string') this.progress.kept[key] = baseline
    const { copied } = this.progress
    const at = Math.min(Date.now(), copied?.id === order.id ? copied.at + tookMs : Infinity)
    record(this.progress, key, { status: 'passed', at, tookMs, id: order.id, sent: order.sent, learned, inherited })
    this.#update()
  }

  /** It outlasts a reload, and whatever else is pasted since. */
  hasFailed({ id }: Order): boolean {
    return this.progress.failures?.[id] !== undefined
  }

  /** Says whether this part of a step may be copied now, and notes that it was. */
  allowCopy(visit: Visit, step: Step, part: number, order: Order): boolean {
    if (isAction(order.cell) && this.#renewChecks(visit, step, part, order)) return false
    this.progress.copied = { id: order.id, at: Date.now() }
    return true
  }

  /** Reopens the checks before an action, if they are old or the action has failed since. Says whether it did. */
  #renewChecks(visit: Visit, step: Step, part: number, order: Order): boolean {
    const earlier = step.parts.slice(0, part)
    const first = earlier.findIndex(
      (each, index) => each.kind === 'cell' && !each.keep && !earlier.slice(index).some(isAction),
    )
    const at = visit.parts[first]?.result?.at
    // A slow check is no pause, or the one before it could never be fresh.
    const busyMs = visit.parts.slice(first + 1).reduce((sum, { result }) => sum + (result?.tookMs ?? 0), 0)
    if (at === undefined || (!this.hasFailed(order) && Date.now() - at - busyMs < FRESH_FOR_MS)) return false
    this.goBack(partKey(visit, first))
    this.remark(partKey(visit, first), 'Nothing was copied. Things may have changed, so check again first.', true)
    return true
  }

  goBack(key: string): void {
    const { trail } = this.walk
    for (const each of trail.slice(trail.indexOf(key))) this.assessments.delete(each)
    reopen(this.progress, trail, key)
    this.#update()
  }

  remark(key: string, text: string, isProblem = false): void {
    this.remarks.set(key, { text, isProblem })
    this.#store()
    this.changed()
  }

  reset(): void {
    this.notice = undefined
    this.#begin(newProgress(this.data.plan, newRunId()))
    localStorage.removeItem(STORAGE_KEY)
  }

  #begin(progress: Progress): void {
    this.progress = progress
    this.walk = new Walk(this.data, progress)
    for (const each of [this.assessments, this.remarks, this.passes]) each.clear()
    this.changed()
  }

  #update(hasMoved = true): void {
    this.walk = new Walk(this.data, this.progress)
    if (hasMoved) [this.passes, this.remarks].forEach((each) => each.clear())
    this.#store()
    this.changed(hasMoved)
  }

  #store(): void {
    try {
      localStorage.setItem(STORAGE_KEY, JSON.stringify(this.progress))
    } catch {
      this.notice = 'This browser is not keeping your progress, so do not reload the page.'
    }
  }
}

export function storedProgress(): Progress | undefined {
  try {
    const stored = JSON.parse(localStorage.getItem(STORAGE_KEY) ?? '{}') as Partial<Progress>
    return stored.inputs && stored.results && stored.answers && stored.kept ? (stored as Progress) : undefined
  } catch {
    return undefined
  }
}

/** For display. Only a receipt for every part makes a step `passed`. */
export function statusOf(session: Session, visit: Visit): Result['status'] | 'waiting' | 'failed' {
  if (visit.skipped) return 'skipped'
  if (visit.need?.kind === 'part') {
    return session.assessments.get(partKey(visit, visit.need.part))?.outcome === 'failed' ? 'failed' : 'waiting'
  }
  if (visit.need) return 'waiting'
  const statuses = visit.parts.map(({ result }) => result?.status)
  return (['overridden', 'attested'] as const).find((status) => statuses.includes(status)) ?? 'passed'
}

function newRunId(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(RUN_ID_BYTES))
  return [...bytes].map((byte) => byte.toString(16).padStart(2, '0')).join('')
}
