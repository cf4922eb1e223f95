/** Pagefind shows the three sections of a page with the most hits, so long ones crowd out the one whose title was typed. */

interface Section {
  title: string
  locations: number[]
  /** What stands before a page's first heading has none. */
  anchor?: unknown
}

interface Result {
  sub_results: Section[]
}

export interface SearchOptions {
  processTerm?: (term: string) => string
  processResult?: (result: Result) => unknown
}

/** Given more, Pagefind would choose among them again. */
const SECTIONS_SHOWN = 3

export function withTitlesFirst(options: SearchOptions): SearchOptions {
  let typed: string[] = []
  return {
    ...options,
    processTerm(term) {
      typed = wordsOf(term)
      return options.processTerm?.(term) ?? term
    },
    processResult(result) {
      const { sub_results: all } = result
      const titled = all.filter(({ anchor, title }) => anchor && hasWords(title, typed))
      if (titled.length) {
        // Of two titles that have the words, the shorter is nearer to what was typed.
        titled.sort((a, b) => wordsOf(a.title).length - wordsOf(b.title).length)
        const others = all.filter((section) => section.anchor && !titled.includes(section))
        others.sort((a, b) => b.locations.length - a.locations.length)
        result.sub_results = [
          ...all.filter(({ anchor }) => !anchor),
          ...[...titled, ...others].slice(0, SECTIONS_SHOWN),
        ]
      }
      return options.processResult?.(result)
    },
  }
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
