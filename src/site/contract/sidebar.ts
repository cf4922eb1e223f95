/** The list of pages in the sidebar, for the notebook and for a published site. */
import { capitalise } from '../../plan/wording.ts'
import { proceduresOf, type Including } from './procedures.ts'

export interface Link {
  label: string
  href: string
}

export type Branch = Link | { label: string; branches: Branch[] }

/** A folder's group has the title of the folder's own page, so the link to that page does not repeat it. */
const OWN_PAGE = 'Start here'

interface Placed {
  page: string
  link: Link
}

/**
 * Lists each of the pages below `prefix` once: a part under its procedure, and any other page in its folder.
 * A part of several procedures goes under the one whose folder holds it, if there is one.
 */
export function nestPages(prefix: string, entries: (Including & Placed)[]): Branch[] {
  const uses = [...proceduresOf(entries)].flatMap(([procedure, parts]) => parts.map((part) => ({ procedure, part })))
  const usesOf = Map.groupBy(uses, ({ part }) => part)
  const owned = uses.filter((use) => {
    const all = usesOf.get(use.part) ?? []
    const around = all.filter(({ procedure }) => use.part.page.startsWith(procedure.page))
    return use === (all.length === 1 ? use : around.at(-1))
  })
  const moved = new Set(owned.map(({ part }) => part))
  const ownedBy = Map.groupBy(owned, ({ procedure }) => procedure)
  // A part is placed as if it lay in its procedure's folder, under a name that no page can have.
  const partsOf = (entry: Including & Placed): Placed[] =>
    (ownedBy.get(entry) ?? []).map(({ part }, index) => ({ page: `${entry.page}_${index}/`, link: part.link }))
  return nestByFolder(
    prefix,
    entries.flatMap((entry) => (moved.has(entry) ? [] : [entry, ...partsOf(entry)])),
  )
}

/** Nests pages such as `/a/b/`, all below `prefix`, as their folders are nested. A folder's own page comes first. */
function nestByFolder(prefix: string, entries: Placed[]): Branch[] {
  const groups = Map.groupBy(entries, ({ page }) => page.slice(prefix.length).split('/')[0] ?? '')
  const ownPageFirst = [...groups].sort(([a], [b]) => Number(b === '') - Number(a === ''))
  return ownPageFirst.map(([name, group]) => {
    const [first] = group
    const inner = name ? `${prefix}${name}/` : prefix
    // A runbook in a folder of its own is one link, and not a group of one.
    if (group.length === 1 && first?.page === inner) return first.link
    const own = group.find(({ page }) => page === inner)
    const inside = group.map((entry) => (entry === own ? { ...own, link: { ...own.link, label: OWN_PAGE } } : entry))
    const named = own ?? group.find(({ page }) => page.toLowerCase() === `${inner.toLowerCase()}readme/`)
    return {
      label: named ? named.link.label : capitalise(name.replace(/[-_]+/g, ' ')),
      branches: nestByFolder(inner, inside),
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
