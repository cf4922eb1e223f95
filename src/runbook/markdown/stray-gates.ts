import type { Root } from 'mdast'
import type { Source } from '../source/source.ts'
import { COMPONENT_TAG, isComponent, nodesOf } from '../syntax/tree.ts'

/** Reports components in a plain file, where they do nothing, so that its fences would run without their gates. */
export function checkStrayGates(source: Source, tree: Root, hasSteps: boolean): void {
  const report = hasSteps ? 'error' : 'warn'
  for (const node of nodesOf(tree)) {
    const html = node.type === 'html' ? node.value.replace(/<!--[^]*?(-->|$)/g, '') : ''
    const [, name] = COMPONENT_TAG.exec(html) ?? []
    const [, label] = /^\s*(?:`{3,}|~{3,})(\w+)/m.exec(html) ?? []
    if (label) {
      const reason = `This HTML takes in the "${label}" fence below it, which is then only text.`
      source[label === 'expect' ? report : 'warn'](node, 'broken-fence', reason, 'Put a blank line before the fence.')
    }
    if (name)
      source[report](node, 'misplaced', `<${name}> is not read in a .md file.`, 'Rename the file to end in .mdx.')
    else if (isComponent(node) && COMPONENT_TAG.test(source.written(node)) && !node.data?.stepgate) {
      source[report](node, 'misplaced', `<${node.name}> does nothing in a file with no <Step>.`, 'Add a <Step>.')
    }
  }
}
