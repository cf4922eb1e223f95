import type { Nodes } from 'mdast'
import { checkClosed, intendedLabel } from '../fences/fence.ts'
import type { At, Source } from '../source/source.ts'
import { nearest, suggest } from '../../plan/suggest.ts'
import { COMPONENT_TAG, COMPONENTS, DISTINCT_COMPONENTS, isElement, type Element } from '../syntax/tree.ts'

/** Too few backticks, or a backtick among the options, turn a fence into a paragraph. */
const BROKEN_FENCE = /^[ \t>]*(?:`{1,2}|~{2}|'{3})([\w-]+)(?: [^`\n]*)?\n|^[ \t>]*`{3,}([\w-]+)/m

export function isComment(node: Nodes): boolean {
  if (node.type !== 'mdxFlowExpression' && node.type !== 'mdxTextExpression') return false
  return node.value.trim() !== '' && node.data?.estree?.body.length === 0
}

function refuseExpression(source: Source, at: At, remedy: string): void {
  source.error(at, 'expression', 'Expected plain text, but found an {expression}, which is never evaluated.', remedy)
}

/** Reports a Stepgate component that is written in the wrong letter case, and returns whether the element is one. */
export function checkCase(source: Source, element: Element): boolean {
  const names = element.attributes.length ? COMPONENTS : DISTINCT_COMPONENTS
  const meant = names.find((name) => name !== element.name && name.toLowerCase() === element.name?.toLowerCase())
  if (meant)
    source.error(element, 'unknown-component', `Expected <${meant}>, but found <${element.name}>.`, `Write <${meant}>.`)
  return meant !== undefined
}

function checkElement(source: Source, element: Element): void {
  for (const attribute of element.attributes) {
    if (attribute.type !== 'mdxJsxAttribute' || (attribute.value && typeof attribute.value !== 'string')) {
      refuseExpression(source, attribute.position ? attribute : element, 'Write the attribute as name="text".')
    }
  }
  const name = element.name ?? ''
  if (COMPONENTS.includes(name) || checkCase(source, element)) return
  if (/^[a-z][a-z\d-]*$/.test(name) && !nearest(name, DISTINCT_COMPONENTS) && name !== 'expect') return
  source.error(element, 'unknown-component', `<${name}> is not a component.`, suggest(name, COMPONENTS))
}

function checkParagraph(source: Source, paragraph: Nodes): void {
  const broken = BROKEN_FENCE.exec(source.written(paragraph))
  const label = broken?.[1] ?? broken?.[2]
  if (!label || !intendedLabel(label)) return
  const remedy = 'Open and close it with three backticks on lines of their own, with no backtick among the options.'
  source.error(paragraph, 'broken-fence', `This looks like a "${label}" fence, but would be read as prose.`, remedy)
}

/** Makes the checks that apply to a node wherever it stands, in a file that has a `<Step>`. */
export function checkMarkup(source: Source, node: Nodes): void {
  if (isElement(node)) checkElement(source, node)
  else if (node.type === 'code') checkClosed(source, node)
  else if (node.type === 'paragraph') checkParagraph(source, node)
  else if (node.type === 'mdxjsEsm') {
    const remedy = 'Remove it: components need no import. If the line is prose, start it with another word.'
    source.error(node, 'import', 'A runbook cannot import or export anything.', remedy)
  } else if (node.type === 'mdxFlowExpression' || node.type === 'mdxTextExpression') {
    if (!isComment(node)) refuseExpression(source, node, 'Put the text in `backticks`, or write "\\{" for a brace.')
    else if (COMPONENT_TAG.test(node.value) || node.value.includes('```')) {
      const reason = 'This comment holds a component or a fence, which will not run.'
      source.warn(node, 'commented-gate', reason, 'Remove it, or end the comment before it.')
    }
  } else if ((node.type === 'definition' || node.type === 'image') && COMPONENT_TAG.test(source.written(node))) {
    const reason = 'A component inside a link or an image is not read.'
    source.error(node, 'misplaced', reason, 'Put it on a line of its own, after a blank line.')
  }
}
