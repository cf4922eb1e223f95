// Parses MDX a section at a time, so that a key costs the parsing of one step and not of the whole file.
import type { Root, RootContent } from 'mdast'
import { memoise } from '../lint/code/memoise.ts'
import { isComponent, namesComponent, nodesOf, readMdx } from '../runbook/syntax/tree.ts'

const BOUNDARY = /^<(?:Each|Choose)\b|^<\/(Step|Each|Choose)>\n(?=\n)/gm
/** A link's or a footnote's definition changes how other sections read. */
const DEFINITION = /^[ >*-]*\[[^\]]+\]:/m

/** The tree is kept as JSON, since the parser of runbooks changes the one that it is given. */
const readSection = memoise((text) => ({ json: JSON.stringify(readMdx(text)) }))

/** Where each step, loop or `<Choose>` at the top level ends. The last section takes the rest of the text. */
function endsOf(text: string): number[] {
  let depth = 0
  const ends = [...text.matchAll(BOUNDARY)].flatMap(({ 0: tag, 1: closed, index }) => {
    if (closed !== 'Step') depth += closed ? -1 : 1
    return closed && !depth ? index + tag.length : []
  })
  return [...ends.slice(0, -1), text.length]
}

/** Gives undefined where a section does not stand by itself, as when a closing tag turns out to be in a fence. */
function joinSections(text: string): Root | undefined {
  const children: RootContent[] = []
  let [offset, lines] = [0, 0]
  let root: Root | undefined
  for (const end of endsOf(text)) {
    const section = text.slice(offset, end)
    root = JSON.parse(readSection(section).json) as Root
    const last = root.children.at(-1)
    if (!namesComponent(section) || (end < text.length && !(last && isComponent(last)))) return undefined
    for (const node of nodesOf(root)) {
      const attributes = 'attributes' in node && Array.isArray(node.attributes) ? node.attributes : []
      for (const { position } of [node, ...attributes]) {
        for (const point of position ? [position.start, position.end] : [])
          Object.assign(point, { line: point.line + lines, offset: (point.offset ?? 0) + offset })
      }
    }
    children.push(...root.children)
    offset = end
    lines += section.split('\n').length - 1
  }
  return root && { ...root, children }
}

/** @throws as `readMdx` does. */
export function readMdxInSections(text: string): Root {
  try {
    const joined = DEFINITION.test(text) ? undefined : joinSections(text)
    if (joined) return joined
  } catch {
    // Only the whole text tells where a mistake is, or whether it is one.
  }
  return readMdx(text)
}
