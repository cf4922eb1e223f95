/** A property's settings: few runs from a fixed seed, unless `npm run soak` asks for more from another. */
export function runsOf(quick: number) {
  const scale = Number(process.env.STEPGATE_SCALE ?? 1)
  return { seed: Number(process.env.STEPGATE_SEED ?? 4711), numRuns: quick * scale }
}

/** For a test whose time grows with its runs. The longest takes two minutes beside other tests, and this is for a hang. */
export const SCALED = { timeout: 600_000 * Number(process.env.STEPGATE_SCALE ?? 1) }
