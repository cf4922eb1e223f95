/**
 * Stands between the search dialog and Pagefind, which ranks pages and their sections by how often they have each word.
 * Left to itself, it lets long ones crowd out the step whose title was typed.
 */
import * as pagefind from 'virtual:pagefind'
import type { Found, PageData } from 'virtual:pagefind'

export * from 'virtual:pagefind'

/** Given more, the dialog would choose among them again. */
const SECTIONS_SHOWN = 3

export const search: typeof pagefind.search = async (term, options) => {
  const found = await pagefind.search(term, options)
  const length = term.split(/\s+/).filter((word) => wordsOf(word).length).length
  const together = new Set(found.results.filter((result) => hasPhrase(result, length)))
  const apart = found.results.filter((result) => !together.has(result))
  const results = [...together, ...apart].map((result) => ({
    ...result,
    data: async () => withTitlesFirst(await result.data(), wordsOf(term)),
  }))
  return { ...found, results }
}

/** Whether the page has this many hits in a row. */
function hasPhrase({ words }: Found, length: number): boolean {
  const hits = [...new Set(words)].sort((a, b) => a - b)
  return hits.some((position, index) => hits[index + length - 1] === position + length - 1)
}

function withTitlesFirst(page: PageData, typed: string[]): PageData {
  const opening = page.sub_results.filter(({ anchor }) => !anchor)
  const sections = page.sub_results.filter(({ anchor }) => anchor)
  const titled = sections.filter(({ title }) => hasWords(title, typed))
  if (!titled.length) return page
  // Of two titles that have the words, the shorter is nearer to what was typed.
  titled.sort((a, b) => wordsOf(a.title).length - wordsOf(b.title).length)
  const others = sections.filter((section) => !titled.includes(section))
  others.sort((a, b) => b.locations.length - a.locations.length)
  return { ...page, sub_results: [...opening, ...[...titled, ...others].slice(0, SECTIONS_SHOWN)] }
}

/** The last word may be half typed. */
function hasWords(title: string, typed: string[]): boolean {
  const words = wordsOf(title)
  return typed.every((word, index) =>
    words.some((each) => (index < typed.length - 1 ? each === word : each.startsWith(word))),
  )
}

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []
}
