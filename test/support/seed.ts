/** A property's settings: few runs from a fixed seed, unless `npm run soak` asks for more from another. */
export function runsOf(quick: number) {
  const scale = Number(process.env.STEPGATE_SCALE ?? 1)
  return { seed: Number(process.env.STEPGATE_SEED ?? 4711), numRuns: quick * scale }
}

/** For a test whose time grows with its runs. */
export const SCALED = { timeout: 120_000 * Number(process.env.STEPGATE_SCALE ?? 1) }
