import { distance } from 'fastest-levenshtein'

/** Up to this length, two edits turn a word into an unrelated one (`host`, `post`, `port`). */
const SHORT_WORD = 5

function letters(word: string): string {
  return [...word].sort().join('')
}

function typosBetween(word: string, known: string): number {
  const edits = distance(word, known)
  // Two swapped letters are one typo, though they take two edits.
  return edits === 2 && letters(word) === letters(known) ? 1 : edits
}

/** The known word that `word` is, or is most likely a misspelling of. */
export function nearest(word: string, known: readonly string[]): string | undefined {
  return known
    .map((name) => ({ name, count: typosBetween(word.toLowerCase(), name.toLowerCase()) }))
    .filter(({ name, count }) => count <= (name.length <= SHORT_WORD ? 1 : 2))
    .sort((a, b) => a.count - b.count)[0]?.name
}

export function suggest(word: string, known: readonly string[]): string {
  const likely = nearest(word, known)
  return likely === undefined ? `Use one of: ${known.join(', ')}.` : `Did you mean "${likely}"?`
}

/** The input that an alert's label, such as `port` or `cache-port`, is most likely meant for. */
export function inputMeantBy(label: string, names: readonly string[]): string | undefined {
  const bare = (name: string): string => name.replace(/^input\.|[^\p{L}\d]/gu, '')
  const likely = nearest(bare(label), names.map(bare))
  return names.find((name) => bare(name) === likely)
}
