import type { ElementContent, Root } from 'hast'
import { visit } from 'unist-util-visit'

/** A browser starts a new line after each of these, but Pagefind joins the last word in one to the next word. */
const RUN_TOGETHER = /^(dt|dd|summary|details|th|caption|br|hr|sg-.*)$/

/** Keeps the words apart in the search index, and makes a step's title count for more than any text. */
export function prepareForSearch(article: Root): void {
  const spaced = (child: ElementContent): ElementContent[] =>
    child.type === 'element' && RUN_TOGETHER.test(child.tagName) ? [child, { type: 'text', value: '\n' }] : [child]
  visit(article, 'element', (element) => {
    if (element.tagName === 'pre') return 'skip'
    element.children = element.children.flatMap(spaced)
    if (String(element.properties.className).includes('sg-step-title')) element.properties.dataPagefindWeight = 10
  })
}
