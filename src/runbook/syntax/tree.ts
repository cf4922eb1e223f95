import type { Nodes, Root, RootContent } from 'mdast'
import remarkDirective from 'remark-directive'
import remarkFrontmatter from 'remark-frontmatter'
import remarkGfm from 'remark-gfm'
import remarkMdx from 'remark-mdx'
import remarkParse from 'remark-parse'
import { unified, type Processor } from 'unified'
import { limitEffort, spendOnNote } from './parse-effort.ts'
import { checkNesting } from './nesting.ts'
import { dialectSyntax } from './dialects.ts'
import type { Case, Contingency, Cell, Confirmation, Expectation, PlanNode } from '../../plan/plan.ts'

declare module 'mdast' {
  interface Data {
    /** The object in the plan that this node became. It is the same object, and not a copy. */
    stepgate?: PlanNode | Case | Confirmation | Cell | Expectation | Contingency
  }
}

export type Element = Extract<Nodes, { type: 'mdxJsxFlowElement' | 'mdxJsxTextElement' }>

/** Wherever one of these names stands in angle brackets, the component is meant. */
export const DISTINCT_COMPONENTS = ['Step', 'Each', 'Confirm', 'Approve', 'Trouble', 'Rollback', 'Include']
/** Prose has these too, as in "press <End>", and so has XML. They are surely meant only where they have an attribute. */
const WORDLIKE_COMPONENTS = ['Choose', 'Case', 'Otherwise', 'End', 'Guard']
export const COMPONENTS = [...DISTINCT_COMPONENTS, ...WORDLIKE_COMPONENTS]
/** Matches the start of a tag that is surely a component's, and captures its name. */
export const COMPONENT_TAG = new RegExp(
  String.raw`<((?:${DISTINCT_COMPONENTS.join('|')})(?=[\s>/])|(?:${WORDLIKE_COMPONENTS.join('|')})(?=\s[^<>]*=))`,
)

const COLON = 58

/** Keeps only the `:::note` kind of directive, since the other two kinds would take the `:port` out of `host:port`. */
function onlyContainerDirectives(this: Processor): void {
  const syntax = this.data().micromarkExtensions?.at(-1)
  if (!syntax) return
  syntax.text = {}
  const containers = [syntax.flow?.[COLON] ?? []].flat().filter(({ concrete }) => concrete)
  syntax.flow = { [COLON]: containers.map((construct) => ({ ...construct, resolve: spendOnNote })) }
}

const common = unified()
  .use(remarkParse)
  .use(remarkFrontmatter, ['yaml', 'toml'])
  .use(remarkGfm)
  .use(remarkDirective)
  .use(onlyContainerDirectives)
  .use(limitEffort)
const markdown = common().use(dialectSyntax, { isMdx: false })
const mdx = common().use(remarkMdx)
const plainMdx = mdx().use(dialectSyntax, { isMdx: true })

export function isElement(node: Nodes): node is Element {
  return node.type === 'mdxJsxFlowElement' || node.type === 'mdxJsxTextElement'
}

export function isComponent(node: Nodes): node is Element {
  return isElement(node) && COMPONENTS.includes(node.name ?? '')
}

export function plannedOf(node: Nodes): NonNullable<Nodes['data']>['stepgate'] {
  return node.data?.stepgate
}

export function childrenOf(node: Nodes): RootContent[] {
  return 'children' in node ? node.children : []
}

/** A paragraph of nothing but components, such as `<Confirm>Text</Confirm>`, becomes those components as blocks. */
function asBlocks(node: RootContent): RootContent[] {
  if (node.type !== 'paragraph') return [node]
  const solid = node.children.filter((child) => child.type !== 'text' || child.value.trim() !== '')
  if (solid.length === 0 || !solid.every((child) => child.type === 'mdxJsxTextElement' && isComponent(child))) {
    return [node]
  }
  return solid.map((child) => {
    const children = childrenOf(child)
    const [start, end] = [children[0]?.position?.start, children.at(-1)?.position?.end]
    const inner = start && end ? [{ type: 'paragraph', children, position: { start, end } }] : []
    return { ...child, type: 'mdxJsxFlowElement', children: inner } as RootContent
  })
}

function liftComponents(node: Nodes): void {
  if (!('children' in node)) return
  node.children = childrenOf(node).flatMap(asBlocks) as typeof node.children
  node.children.forEach(liftComponents)
}

export function isMarkdownFile(file: string): boolean {
  return /\.(md|markdown)$/i.test(file)
}

export function readMarkdown(text: string): Root {
  return checkNesting(markdown.parse(text), COMPONENTS)
}

/** Whether the text may have been meant to hold a Stepgate component, in any letter case. */
export function namesComponent(text: string): boolean {
  return new RegExp(COMPONENT_TAG, 'i').test(text.replaceAll('</', '<'))
}

/** @throws where the text is not MDX. */
export function readMdx(text: string): Root {
  const tree = checkNesting((namesComponent(text) ? mdx : plainMdx).parse(text), COMPONENTS)
  liftComponents(tree)
  return tree
}

/** Every node, in the order of the text. */
export function* nodesOf(root: Nodes): Generator<Nodes> {
  const waiting = [root]
  for (let node = waiting.pop(); node; node = waiting.pop()) {
    yield node
    for (const child of childrenOf(node).toReversed()) waiting.push(child)
  }
}
