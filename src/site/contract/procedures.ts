/** Tells the procedures of a folder from their parts, for the front page and the sidebar. */

export interface Including {
  file: string
  /** The files that it includes itself, named as `file` is. */
  includes?: string[]
}

/** Maps each page that no other includes to its parts, nested ones too, in the order in which a run meets them. */
export function proceduresOf<Page extends Including>(pages: Page[]): Map<Page, Page[]> {
  const byFile = new Map(pages.map((page) => [page.file, page]))
  const partsOf = (procedure: Page): Page[] => {
    const met = new Set<Page>()
    const meet = (page: Page | undefined): void => {
      if (!page || met.has(page)) return
      met.add(page)
      for (const file of page.includes ?? []) meet(byFile.get(file))
    }
    meet(procedure)
    return [...met].slice(1)
  }
  const included = new Set(pages.flatMap(({ includes = [] }) => includes))
  const outermost = new Map(pages.filter(({ file }) => !included.has(file)).map((page) => [page, partsOf(page)]))
  const parts = new Set([...outermost.values()].flat())
  // Runbooks that include each other belong to no procedure, and are listed so that their mistake can be found.
  return new Map(pages.filter((page) => !parts.has(page)).map((page) => [page, outermost.get(page) ?? []]))
}
