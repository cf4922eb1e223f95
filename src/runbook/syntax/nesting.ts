import type { Nodes, Root } from 'mdast'
import { MAX_NESTING, tooDeep } from '../../plan/limits.ts'
import { ValueError } from '../../plan/template.ts'

/** A comment, a script or a style holds no tags. */
const TAG = /<!--[^]*?(?:-->|$)|<(script|style)[\s>][^]*?(?:<\/\1|$)|<(\/?)([a-z][\w-]*)(?:\s[^<>]*)?(?<!\/)>/gi
/** These nest even if they are never closed, which `<br>`, `<li>` or a `<placeholder>` does not. */
const CONTAINERS = ['div', 'span', 'details', 'section', 'blockquote', 'ul', 'ol', 'dl']

/** Measures how deeply pairs of tags or brackets are nested, although some that open may never be closed. */
export class Pairs {
  readonly #open: { name: string; inside: number }[] = []
  readonly #counts = new Map<string, number>()
  #depth = 0

  open(name: string): void {
    this.#open.push({ name, inside: 0 })
    this.#counts.set(name, (this.#counts.get(name) ?? 0) + 1)
  }

  /** Closes `name`, and everything that was opened after it. @throws ValueError */
  close(name: string): void {
    if (!this.#counts.get(name)) return
    while (this.#open.at(-1)?.name !== name) this.#pop(false)
    this.#pop(true)
  }

  /** Notes that something of this depth stands at the present place. @throws ValueError */
  hold(depth: number): void {
    if (depth > MAX_NESTING) throw new ValueError(tooDeep())
    const inner = this.#open.at(-1)
    if (inner) inner.inside = Math.max(inner.inside, depth)
    else this.#depth = Math.max(this.#depth, depth)
  }

  /** Gives the greatest depth. @throws ValueError */
  end(): number {
    while (this.#open.length > 0) this.#pop(false)
    return this.#depth
  }

  #pop(isClosed: boolean): void {
    const { name = '', inside = 0 } = this.#open.pop() ?? {}
    this.#counts.set(name, (this.#counts.get(name) ?? 0) - 1)
    this.hold(inside + (isClosed || CONTAINERS.includes(name) ? 1 : 0))
  }
}

/** Raw HTML is flat in the tree. A tag that is left open ends with the paragraph, cell or item that it is in. */
function depthOfHtml(node: Nodes): number {
  if (!('children' in node)) return 0
  const tags = new Pairs()
  for (const child of node.children) {
    tags.hold(depthOfHtml(child))
    if (child.type !== 'html') continue
    for (const [, , slash, name] of child.value.matchAll(TAG))
      if (name) tags[slash ? 'close' : 'open'](name.toLowerCase())
  }
  return tags.end()
}

/** Each kind of node has its own count, so that a step allows as much nesting as a file does. @throws ValueError */
export function checkNesting(tree: Root, components: string[]): Root {
  const depths = new Map<string, number>()
  const descend = (node: Nodes): void => {
    if (!('children' in node)) return
    const isTag = node.type === 'mdxJsxFlowElement' || node.type === 'mdxJsxTextElement'
    const kind = isTag ? (components.includes(node.name ?? '') ? 'component' : 'tag') : node.type
    const depth = depths.get(kind) ?? 0
    if (depth === MAX_NESTING) throw new ValueError(tooDeep())
    depths.set(kind, depth + 1)
    node.children.forEach(descend)
    depths.set(kind, depth)
  }
  descend(tree)
  depthOfHtml(tree)
  return tree
}
