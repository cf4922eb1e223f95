/** What a published runbook says about itself: how to run it, and how to follow it with nothing but the page. */
import type { Element } from 'hast'
import { h } from 'hastscript'
import { cellsOf, type Plan } from '../../plan/plan.ts'
import { listedInputs } from '../../plan/variables.ts'
import { quoteIfNeeded } from '../../shell/quote.ts'
import { inputsByHand, setupByHand, type Helpers } from '../article/by-hand.ts'
import { textBlock } from '../article/highlight.ts'
import { describeRequirement } from '../article/wording.ts'

export function waysElement(plan: Plan, file: string, helpers: Helpers): Element {
  return h('div.sg-ways', { dataPagefindIgnore: '' }, [
    h('p', 'To run this with every step checked for you:'),
    h('pre', h('code', `stepgate serve ${asArgument(file)}`)),
    h('label.sg-by-hand-switch', h('input', { type: 'checkbox' }), ' Show it as commands for bash, to follow by hand'),
    h('div.sg-by-hand', byHandSetup(plan, helpers)),
  ])
}

function byHandSetup(plan: Plan, helpers: Helpers): Element[] {
  const node = cellsOf(plan).some(({ lang }) => lang === 'zx') ? ' The zx cells need Node 22.18 or later, and npm.' : ''
  const values = inputsByHand(plan)
  const lead = listedInputs(plan).length ? 'Then fill in the inputs, and paste them:' : 'Then paste these variables:'
  return [
    h(
      'p',
      `Work in one bash, 4.4 or later.${node} Paste this first. It sets up how cells are run, and touches nothing else.`,
    ),
    h('div.sg-by-hand-setup', textBlock(setupByHand(plan, helpers))),
    ...(values ? [h('p', lead), textBlock(values)] : []),
    h('p', [
      'Paste each cell in turn. ',
      h('strong', 'Nothing is checked for you:'),
      ' stop at the first exit code or output that is not as expected. In what is expected, ',
      h('code', '${NAME}'),
      ' and ',
      h('code', 'vars.NAME'),
      ' stand for the value of that variable.',
    ]),
  ]
}

/** Shows the helper files, without which a reader could not see what a zx cell works out. */
export function helpersElement(helpers: Helpers): Element {
  const files = Object.entries(helpers).map(([name, text]) =>
    h('details', h('summary', h('code', name)), textBlock(text)),
  )
  return h('section.sg-helpers', { dataPagefindIgnore: '' }, h('h2', 'Helper files'), files)
}

export function needsOf({ requires, inputs }: Plan): string[] {
  const needs = requires.map((each) => describeRequirement(each, inputs))
  // An included runbook may ask for a program in any version, which says nothing beside a range for it.
  return [...new Set(needs)].filter((need) => !needs.some((other) => other.startsWith(`${need} `)))
}

function asArgument(file: string): string {
  return quoteIfNeeded(file.startsWith('-') ? `./${file}` : file)
}
