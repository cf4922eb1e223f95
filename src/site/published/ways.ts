/** What a published runbook says about itself: how to run it, and how to follow it with nothing but the page. */
import type { Element } from 'hast'
import { h } from 'hastscript'
import { cellsOf, type Plan } from '../../plan/plan.ts'
import { quoteIfNeeded } from '../../shell/quote.ts'
import { textBlock } from '../article/highlight.ts'
import { describeRequirement } from '../article/wording.ts'

const IMPORTS_SEMVER = /\b(from|import|require)\s*\(?\s*['"]semver['"/]/

/** The files that zx cells import: each one's path from the runbook's folder, and its text. */
export type Helpers = Map<string, string>

export function waysElement(plan: Plan, file: string, helperFiles: Helpers): Element {
  const helpers = [...helperFiles.values()]
  const cells = cellsOf(plan)
  const scripts = cells.filter(({ lang }) => lang === 'zx').map(({ code }) => code)
  const needsSemver = [...scripts, ...helpers].some((code) => IMPORTS_SEMVER.test(code))
  const packages = needsSemver ? [' and ', h('code', 'semver'), ' packages'] : [' package']
  const mentions = (text: string): boolean =>
    [JSON.stringify(plan.body), ...helpers].some((each) => each.includes(text))
  const where = helpers.length ? ' beside the helper files at the end of this page' : ''
  const exportAs = (name: string, value: string): (Element | string)[] =>
    mentions(name) ? [' Export ', h('code', name), ` as ${value}.`] : []

  return h('div.sg-ways', { dataPagefindIgnore: '' }, [
    h('p', 'To run this with every step checked for you:'),
    h('pre', h('code', `stepgate serve ${asArgument(file)}`)),
    h('p.sg-note', [
      'To follow it by hand, you also need ',
      h('code', 'bash'),
      ...(scripts.length ? [', and Node with the ', h('code', 'zx'), ...packages] : []),
      '. Work in one shell, ',
      plan.inputs.some(({ variable }) => !variable) ? 'export each input as a variable, ' : '',
      plan.inputs.some(({ variable }) => variable) ? 'replace each <placeholder>, ' : '',
      'and stop at the first command that fails or whose output is not as expected.',
      ...(scripts.length ? [' Save a zx cell as a file', where, ', and run it with ', h('code', 'zx'), '.'] : []),
      ...exportAs('STEPGATE_RUNBOOK_DIR', "the runbook's folder"),
      ...exportAs('STEPGATE_RUN_DIR', 'a new, private folder'),
      ...(mentions('${') ? [' ', h('code', '${NAME}'), ' stands for the value of that variable.'] : []),
    ]),
  ])
}

/** Shows the helper files, without which a reader could neither run a zx cell nor see what it checks. */
export function helpersElement(helpers: Helpers): Element {
  const files = [...helpers].map(([name, text]) => h('details', h('summary', h('code', name)), textBlock(text)))
  return h('section.sg-helpers', { dataPagefindIgnore: '' }, h('h2', 'Helper files'), files)
}

export function needsOf({ requires }: Plan): string[] {
  return requires.map(describeRequirement)
}

function asArgument(file: string): string {
  return quoteIfNeeded(file.startsWith('-') ? `./${file}` : file)
}
