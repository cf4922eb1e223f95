import { parseRunbook } from '../../src/runbook/parse.ts'
import { stepsOf, type Cell } from '../../src/plan/plan.ts'

export const fence = (info: string, code = 'true') => `\`\`\`${info}\n${code}\n\`\`\``
export const blocks = (...parts: string[]) => parts.join('\n\n')
export const tag = (name: string, attributes: string, ...parts: string[]) =>
  blocks(`<${name} ${attributes}>`, ...parts, `</${name}>`)
export const step = (...parts: string[]) => tag('Step', 'title="A"', ...parts)
export const stepWith = (attributes: string) => tag('Step', `title="A" ${attributes}`, fence('sh'))
export const front = (yaml: string, body = step(fence('sh'))) => `---\n${yaml}\n---\n\n${body}`
export const parse = (text: string) => parseRunbook(text, 'ops/a.mdx')

/** The steps of a runbook that must have no mistakes. */
export function stepsIn(text: string) {
  const { plan, diagnostics } = parse(text)
  if (diagnostics.length > 0) throw new Error(JSON.stringify(diagnostics))
  return stepsOf(plan.body)
}

export const cellOf = (info: string) => stepsIn(step(fence(info)))[0]!.parts[0] as Cell
