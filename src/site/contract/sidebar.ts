/** The list of pages in the sidebar, for the notebook and for a published site. */
import { capitalise } from '../../plan/wording.ts'

export interface Link {
  label: string
  href: string
}

export type Branch = Link | { label: string; branches: Branch[] }

/** A folder's group has the title of the folder's own page, so the link to that page does not repeat it. */
const OWN_PAGE = 'Start here'

/** Nests pages such as `/a/b/`, all below `prefix`, as their folders are nested. A folder's own page comes first. */
export function nestByFolder<Entry extends { page: string }>(
  prefix: string,
  entries: Entry[],
  linkOf: (entry: Entry) => Link,
): Branch[] {
  const groups = Map.groupBy(entries, ({ page }) => page.slice(prefix.length).split('/')[0] ?? '')
  const ownPageFirst = [...groups].sort(([a], [b]) => Number(b === '') - Number(a === ''))
  return ownPageFirst.map(([name, group]) => {
    const [first] = group
    const inner = name ? `${prefix}${name}/` : prefix
    // A runbook in a folder of its own is one link, and not a group of one.
    if (group.length === 1 && first?.page === inner) return linkOf(first)
    const own = group.find(({ page }) => page === inner)
    const linkInside = (entry: Entry): Link => (entry === own ? { ...linkOf(entry), label: OWN_PAGE } : linkOf(entry))
    const named = own ?? group.find(({ page }) => page.toLowerCase() === `${inner.toLowerCase()}readme/`)
    return {
      label: named ? linkOf(named).label : capitalise(name.replace(/[-_]+/g, ' ')),
      branches: nestByFolder(inner, group, linkInside),
    }
  })
}

/** Entries are made here because Starlight would encode an address again, and then miss the current page. */
export function starlightEntryOf(branch: Branch, currentAddress: string, collapsed = false): unknown {
  if ('branches' in branch) {
    const entries = branch.branches.map((each) => starlightEntryOf(each, currentAddress, true))
    return { type: 'group', label: branch.label, entries, collapsed }
  }
  return { type: 'link', ...branch, isCurrent: withoutEnding(branch.href) === withoutEnding(currentAddress), attrs: {} }
}

function withoutEnding(address: string): string {
  return address.replace(/(\/index\.html|\.html|\/)$/, '')
}
