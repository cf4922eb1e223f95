import type { Target } from '../runbook/targets.ts'
import type { Lookup } from '../runbook/template.ts'
import type { Result } from './progress.ts'

/** What the page knows at one place in a run. It is never changed in place, so a loop's items each start afresh. */
export interface Context {
  /** What the page gives the shell, by variable: inputs, loop items, and answers. */
  values: Record<string, string>
  /** What the shell has told the page since. */
  learned: Record<string, string | null>
  sent: NonNullable<Result['sent']>
  /** The cells whose leavings this one starts from, newest first. The shell takes the first that it has run. */
  after: string[]
  /** Names of baselines. */
  kept: string[]
  /** Those of `learned` that no cell set: the reader's shell had them already. */
  inherited: string[]
  /** The values that no cell may point at something else. */
  targets: Target[]
  /** The included runbooks around this place, outermost first. */
  frames: Frame[]
}

/** What the shell needs to keep an included runbook's inputs local to it. */
export interface Frame {
  id: string
  locals: string[]
  /** The inputs that hold a secret, which only the shell can make: each as a shell word. */
  hidden: Record<string, string>
}

export function startingContext(values: Record<string, string>, targets: Target[] = []): Context {
  return {
    values,
    targets,
    learned: {},
    sent: { values: {}, files: [] },
    after: ['start'],
    kept: [],
    inherited: [],
    frames: [],
  }
}

export function lookupIn({ values, learned }: Context): Lookup {
  return (name) => {
    const known = [learned, values].find((each) => Object.hasOwn(each, name))
    return known?.[name] ?? undefined
  }
}

export function withValues(context: Context, values: Record<string, string>): Context {
  const learned = Object.entries(context.learned).filter(([name]) => !Object.hasOwn(values, name))
  return { ...context, values: { ...context.values, ...values }, learned: Object.fromEntries(learned) }
}

export function withResult(context: Context, { status, id, sent, learned, inherited }: Result): Context {
  return {
    ...context,
    learned: { ...context.learned, ...learned },
    inherited: inherited ?? context.inherited,
    sent: {
      values: { ...context.sent.values, ...sent?.values },
      files: [...context.sent.files, ...(sent?.files ?? [])],
    },
    // Without a receipt, the cell may never have been pasted.
    after: id === undefined ? context.after : status === 'passed' ? [id] : [id, ...context.after],
  }
}

/** Whether an included runbook's input stands in front of the run's value of that name. */
export function isLocal({ frames }: Context, name: string): boolean {
  return frames.some(({ locals }) => locals.includes(name))
}
