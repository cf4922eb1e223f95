// What a piece of code does to secrets, and how the effects of pieces combine.

/** Stands for the variables of code that is not in the text, as with `eval`. With a path after it, that file's. */
export const UNKNOWN = '*'

/** Why a secret's value may be gone by the end of the cell. */
export type Loss = 'again' | 'subshell' | 'local' | 'command' | 'trap' | 'job' | 'script'

export interface Effect {
  /** The secrets that may get a value which nobody knows yet. */
  sets: string[]
  /** The secrets that may lose the value which they have. */
  overwrites: string[]
  lost: Record<string, Loss>
}

export const NOTHING: Effect = { sets: [], overwrites: [], lost: {} }

export const setting = (name: string): Effect => ({ sets: [name], overwrites: [name], lost: {} })
export const overwriting = (...names: string[]): Effect => ({ ...NOTHING, overwrites: names })

/** Any one of these happens. */
export function either(...effects: Effect[]): Effect {
  return {
    sets: [...new Set(effects.flatMap(({ sets }) => sets))],
    overwrites: [...new Set(effects.flatMap(({ overwrites }) => overwrites))],
    lost: Object.assign({}, ...effects.map(({ lost }) => lost)) as Effect['lost'],
  }
}

/** These happen one after another. */
export function inOrder(effects: Effect[]): Effect {
  return effects.reduce((before, next) => {
    if (next === NOTHING) return before
    const cleared = next.overwrites.filter((name) => !next.sets.includes(name))
    const again = [
      ...before.sets.filter((name) => next.overwrites.includes(name)),
      ...(before.sets.includes(UNKNOWN) ? cleared : []),
    ]
    return either(before, next, losing(again, 'again'))
  }, NOTHING)
}

export const repeated = (effect: Effect): Effect => inOrder([effect, effect])

/** What is set here does not last, and what is overwritten here comes back. By default that holds for every name. */
export function confined(effect: Effect, why: Loss, names = effect.sets.concat(effect.overwrites)): Effect {
  const lost = effect.sets.filter((name) => names.includes(name) && (name === UNKNOWN || !name.startsWith(UNKNOWN)))
  const overwrites = effect.overwrites.filter((name) => !names.includes(name))
  return either({ ...effect, overwrites }, losing(lost, why))
}

function losing(names: string[], why: Loss): Effect {
  return { ...NOTHING, lost: Object.fromEntries(names.map((name) => [name, why])) }
}
