import type { Approval } from './plan.ts'

/** The lines of an `allowed_signers` file that are neither blank nor a comment. */
export function entriesOf(keys: string): string[] {
  return keys.split('\n').filter((line) => /^\s*[^#\s]/.test(line))
}

/** Why this approval can never be given. A certificate authority's line may stand for any number of people. */
export function lackOfSigners({ signers, keys, count }: Approval): string | undefined {
  const entries = entriesOf(keys)
  if (entries.length >= count || entries.some((line) => /\bcert-authority\b/i.test(line))) return undefined
  return `The approval needs ${count} of the keys in ${signers}, which lists ${entries.length}.`
}
