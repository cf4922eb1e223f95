// Works out where a link in a runbook leads, for the notebook, the published site and lint alike.

/** Matches an address that has no scheme, and does not start at the site's root or within the page. */
export const RELATIVE_ADDRESS = /^(?![a-z][a-z\d+.-]*:|[/#?]|$)/i
const PAGE_ENDINGS = ['.mdx', '.md', '/index.mdx', '/index.md', '/_index.md', '/README.md']

interface Destination {
  /** The path that was written, joined to the folder of the linking file. */
  file: string
  /** The files that it may mean, the likeliest first. */
  candidates: string[]
  /** The query and the fragment, as they were written. */
  rest: string
}

export function resolveLink(from: string, address: string): Destination {
  const [written = ''] = address.split(/[?#]/)
  const below = (folder: string): string => joinPath(folder, decodeAddress(written)).replace(/\/$/, '') || '.'
  const pagesAt = (stem: string): string[] => PAGE_ENDINGS.map((ending) => stem + ending)
  const file = written ? below(folderOf(from)) : from
  // Site generators serve a page as a folder, so their authors' links to other pages start one level down.
  const candidates = [...pagesAt(file), file, ...pagesAt(below(from.replace(/\.\w+$/, '/')))]
  return { file, candidates, rest: address.slice(written.length) }
}

export function decodeAddress(address: string): string {
  try {
    return decodeURIComponent(address)
  } catch {
    return address
  }
}

/** Paths are handled as text, since the parser also runs where Node's `path` does not. */
export function folderOf(file: string): string {
  return file.slice(0, file.lastIndexOf('/') + 1)
}

/** `folder` is empty or ends with a slash, as `folderOf` gives it. */
export function joinPath(folder: string, relative: string): string {
  const names: string[] = []
  for (const name of (folder + relative).split('/')) {
    if (name === '..' && names.length && !['', '..'].includes(names.at(-1) ?? '')) names.pop()
    else if (name !== '.') names.push(name)
  }
  return names.join('/')
}
