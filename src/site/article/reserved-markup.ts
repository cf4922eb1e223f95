import type { Element, ElementContent, Root } from 'hast'

type Make = (children: ElementContent[]) => ElementContent

export const RESERVED_PROPERTY = 'dataReserved'

/**
 * Keeps our own markup out of the tree until the author's has been sanitised. Meanwhile a stand-in holds its place,
 * under a key that no author can guess, so nothing in a runbook can pose as a step or a verdict.
 */
export class ReservedMarkup {
  readonly #held = new Map<string, { make: Make; isPlanned: boolean }>()

  /** `make` gets the children back once they are safe. */
  hold(children: ElementContent[], make: Make, isPlanned = false): Element {
    const key = crypto.randomUUID()
    this.#held.set(key, { make, isPlanned })
    return { type: 'element', tagName: 'div', properties: { [RESERVED_PROPERTY]: key }, children }
  }

  /** @throws if the sanitiser took away something that would run: nobody may run what the page does not show. */
  release(tree: Root): void {
    tree.children = tree.children.map((child) => (child.type === 'element' ? this.#released(child) : child))
    if ([...this.#held.values()].some(({ isPlanned }) => isPlanned)) {
      throw new Error('A step or a cell is inside HTML that is never shown, such as <script>. Move it out.')
    }
  }

  #released(element: Element): ElementContent {
    element.children = element.children.map((child) => (child.type === 'element' ? this.#released(child) : child))
    const key = String(element.properties[RESERVED_PROPERTY])
    const held = this.#held.get(key)
    this.#held.delete(key)
    return held ? held.make(element.children) : element
  }
}
