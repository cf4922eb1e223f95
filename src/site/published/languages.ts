/** Starlight's language picker leads to the same path under another prefix, so each page has a copy under each. */

/** The keys of Starlight's `locales` that are a prefix of paths. */
export function prefixesOf(locales: object | undefined): string[] {
  return Object.keys(locales ?? {}).filter((key) => key !== 'root')
}

/** Maps the path of each copy to the page that it shows. A page that a team has put in a language itself is not replaced. */
export function copiesOf(pages: string[], locales: object | undefined): Map<string, string> {
  const prefixes = prefixesOf(locales)
  const starts = Object.keys(locales ?? {}).map((key) => (key === 'root' ? '' : `/${key}`))
  const copies = new Map<string, string>()
  for (const page of pages) {
    const [, first = ''] = page.split('/')
    const rest = prefixes.includes(first) ? page.slice(first.length + 1) : page
    for (const start of starts) copies.set(start + rest, page)
  }
  for (const page of pages) copies.delete(page)
  return copies
}

/** Gives the address of a runbook's page in the reader's language. `base` is the site's base path. */
export function inLanguage(
  address: string,
  base: string,
  locale: string | undefined,
  locales: object | undefined,
): string {
  const start = base.replace(/\/$/, '')
  const rest = address.slice(start.length)
  const [, first = ''] = rest.split('/')
  return !locale || !first || prefixesOf(locales).includes(first) ? address : `${start}/${locale}${rest}`
}

/** Points the links to these pages at their copies. The HTML is our own serialiser's, in which text never has a `<`. */
export function linksInLanguage(
  html: string,
  pages: string[],
  base: string,
  copyOf: (address: string) => string,
): string {
  const start = base.replace(/\/$/, '')
  const addresses = new Set(pages.map((page) => start + encodeURI(page.slice(0, -1))))
  return html.replace(/(?<=<a href=")[^"#?]+/g, (address) =>
    addresses.has(address.replace(/(\.html|\/)$/, '')) ? copyOf(address) : address,
  )
}
