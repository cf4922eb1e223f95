import { distance } from 'fastest-levenshtein'
import { ALWAYS_SET, SET_BY_LOGIN } from '../../bash/given.ts'
import { namesInExpectation, namesInPart, namesUsedBy } from '../../plan/names.ts'
import {
  type Plan,
  stepsOf,
  type Contingency,
  type Cell,
  type SourcePosition,
  type PlanNode,
  type Step,
} from '../../plan/plan.ts'
import { nearest } from '../../plan/suggest.ts'
import { namesIn } from '../../plan/template.ts'
import { contingenciesOf, codesOf, positionAt, type LintedFile, type Code } from '../code/linted-file.ts'
import { changesOf, usesOf } from '../code/variables.ts'
import { action, blocks, check, fence, front, markdown, nextStep, step, tag, type Finding, type Rule } from './rule.ts'

function variablesOf({ inputs, env = {} }: Pick<Plan, 'inputs' | 'env'>): { name: string; variable?: string }[] {
  return [...inputs.filter(({ inPage }) => !inPage), ...Object.keys(env).map((name) => ({ name }))]
}

/** Goes through the runbook from its top, and tracks which variables are set at each point. */
class Flow {
  readonly findings = new Map<string, Finding>()
  /** Maps the name of each variable that is set to whether it is exported. */
  #known = new Map<string, boolean>()
  #isOpaque = false
  readonly #linted: LintedFile

  constructor(linted: LintedFile) {
    this.#linted = linted
    for (const { plan } of linted.includers) this.#learn(variablesOf(plan), plan.body)
    this.#learn(variablesOf(linted.plan), [])
    this.#follow(linted.plan.body)
    const { troubles: symptoms = [] } = linted.plan
    // A symptom of the whole runbook may be run at any point, even in a loop.
    if (symptoms.length) this.#learn([], linted.plan.body)
    for (const symptom of symptoms) this.#contingency(symptom)
  }

  #learn(inputs: { name: string; variable?: string }[], body: PlanNode[]): void {
    for (const { name, variable = name } of inputs) this.#known.set(variable, true)
    for (const node of body) {
      if (node.kind === 'step') for (const code of codesOf(node)) this.#passOn(code)
      else this.#learn(node.kind === 'loop' ? [{ name: node.item }] : variablesOf(node), node.body)
    }
  }

  #apply({ sets, exports, isOpaque }: ReturnType<typeof changesOf>): void {
    for (const name of sets) this.#known.set(name, this.#known.get(name) ?? false)
    for (const name of exports) this.#known.set(name, true)
    this.#isOpaque ||= isOpaque
  }

  /** A cell on another host passes on only its capture, and evidence nothing. */
  #passOn(code: Code): void {
    if (code.cell.evidence) return
    this.#apply(changesOf(code.cell.host === undefined ? code : { ...code, visits: [] }, this.#linted.host))
  }

  #follow(body: PlanNode[]): void {
    for (const node of body) {
      for (const guard of node.guards ?? []) this.#contingency(guard)
      if (node.kind === 'step') {
        this.#need(namesUsedBy({ ...node, parts: [], confirm: undefined }), node.place)
        this.#cells(node)
        this.#need(namesIn(node.confirm ?? ''), node.place)
        for (const part of node.parts) if (part.kind !== 'cell') this.#need(namesInPart(part), part.place)
        for (const contingency of contingenciesOf(node)) this.#contingency(contingency)
      } else if (node.kind === 'loop') {
        this.#need(namesUsedBy(node), node.place)
        const { item, body, collect = [], place } = node
        const hadItem = this.#known.has(item)
        // What the loop sets stays known here, since a read of it after the loop is for `lost-in-loop` to report.
        this.#known.set(item, true)
        this.#follow(body)
        this.#need(collect, place)
        for (const name of collect) this.#known.set(name, true)
        if (!hadItem) this.#known.delete(item)
      } else {
        const inputs = node.inputs.filter(({ name }) => name in node.bindings)
        this.#need(namesUsedBy({ ...node, inputs }), node.place)
        this.#learn([], stepsOf(node.body))
      }
    }
  }

  #contingency(contingency: Contingency): void {
    const outer = new Map(this.#known)
    this.#cells(contingency)
    this.#known = outer
  }

  #cells(owner: Step | Contingency): void {
    for (const code of codesOf(owner)) {
      const { cell } = code
      this.#need(namesIn(optionsOf(cell)), cell.place)
      const [known, isOpaque] = [new Map(this.#known), this.#isOpaque]
      this.#apply(changesOf(code, this.#linted.host))
      for (const { name, offset } of usesOf(code)) {
        const isRead = !cell.allowsUnset || this.#isRequired(cell, name)
        if (isRead && !this.#known.get(name))
          this.#need([name], positionAt(this.#linted, cell, offset), cell.lang === 'zx')
      }
      if (cell.host !== undefined || cell.evidence) {
        this.#known = known
        this.#isOpaque = isOpaque
        this.#passOn(code)
      }
      for (const expectation of cell.expectations) this.#need(namesInExpectation(expectation), expectation.place)
    }
  }

  /** Plain Markdown may read a variable that it has tested, here or above. */
  #isRequired({ variables }: Cell, name: string): boolean {
    const isOptional = this.#linted.plan.inputs.some((input) => input.name === name && input.inPage === 'optional')
    return !isOptional && [variables?.reads, variables?.readsLoaded].some((names) => names?.includes(name))
  }

  #need(names: Iterable<string>, place: SourcePosition, mustBeExported = false): void {
    for (const name of names) {
      if (ALWAYS_SET.test(name) || SET_BY_LOGIN.test(name) || this.findings.has(name)) continue
      if (!this.#known.has(name)) {
        const likely = nearest(name, [...this.#known.keys()])
        if (this.#isOpaque && !isTypoOf(name, likely)) continue
        const declare = this.#linted.plan.isPlain
          ? 'A run takes it from the environment, or asks for it. To say what it is, declare it under "inputs:".'
          : 'Declare it under "inputs:", or set it in an earlier cell.'
        const remedy = likely ? `Did you mean ${likely}?` : declare
        this.findings.set(name, { place, reason: `Nothing sets ${name} before this.`, remedy })
      } else if (mustBeExported && !this.#isOpaque && !this.#known.get(name)) {
        const reason = `${name} is set but not exported, so a zx cell does not see it.`
        this.findings.set(name, { place, reason, remedy: `Add "export ${name}" where it is set.` })
      }
    }
  }
}

/** NODES or NODE2 beside NODE may well be another variable, but NDOE is not. */
function isTypoOf(name: string, known: string | undefined): boolean {
  if (known === undefined || name.length < 4 || /\d/.test(name + known)) return false
  return distance(name, known) === 1 ? !name.includes(known) && !known.includes(name) : sorted(name) === sorted(known)
}

function sorted(name: string): string {
  return [...name].sort().join('')
}

function optionsOf({ within, every, stable, timeout, exit, host }: Cell): string {
  return [within, every, stable, timeout, exit, host].join(' ')
}

export const unsetVariable: Rule = {
  name: 'unset-variable',
  check: (linted) => new Flow(linted).findings.values(),
  examples: [
    front('inputs:\n  NODE:', step(action('drain "▸$NDOE" "$NODE" "$NDOE"'))),
    blocks(step(action('echo "▸${LATE}"')), nextStep(action('LATE=1'))),
    step(action('cat <<EOF\n▸$NAME\nEOF'), check('true'), `▸${fence('expect', '${VERSION}')}`),
    `▸${tag('Step', 'title="A" when="READY"', action('true'))}`,
    `▸${tag('Step', 'title="A" when="cel: int(vars.SIZE) > 1"', action('true'))}`,
    step(check('true'), `▸${fence('expect cel', 'text == vars.WANTED')}`, fence('expect cel', 'text != "vars.TEXT"')),
    step(fence('zx', 'const { ▸ONE, TWO = 2 } = process.env\necho(▸process.env.THREE, process.env.FOUR ?? 4)')),
    step(`▸${fence('sh host=${NODE} capture=KEPT', 'THERE=1\necho "$THERE"')}`, action('echo "$KEPT ▸$THERE"')),
    step(fence('sh evidence', 'SEEN=1\necho "$SEEN"'), action('echo "▸$SEEN"')),
    `▸${tag('Choose', 'id="c" on="CAUSE"', tag('Case', 'id="a"', step(action('true'))))}`,
    blocks(tag('Guard', 'id="g"', check('SEEN=1\ntest "▸$LATE"')), step(action('LATE=1\necho "▸$SEEN"'))),
    step(action('LOCAL=1'), fence('zx', 'echo(▸process.env.LOCAL)')),
    front(
      'inputs:\n  ALL:',
      tag('Each', 'item="ONE" of="ALL"', step(action('LAST=$ONE'))),
      nextStep(action('echo "▸$ONE $LAST"')),
    ),
    front('inputs:\n  ALL:', `▸${tag('Each', 'item="ONE" of="ALL" collect="STAET"', step(action('STATE=$ONE')))}`),
    step(action('read -r a b\nfor c in 1; do :; done\n((d = 1))\nprintf -v e x\necho "$a$b$c$d$e$HOME$1$?${F:-}"')),
    step(action("awk '{ print $NF }' <<'EOF'\n$TEXT\nEOF")),
    step(fence('sh capture=ID', 'create'), fence('zx', 'process.env.URL = process.env.ID'), action('curl "$URL"')),
    step(action('NODE=1\n. ./settings'), action('echo "$ANY $NODES $NODE2 ▸$NDOE"')),
    step('▸<Confirm>I saw `${LAMP}` turn green.</Confirm>'),
    step(action('rm -r "▸${FOLDER:?}"')),
    {
      'a.mdx': step(
        fence('zx', "import { load } from './load.mjs'\nload(▸process.env.FROM)"),
        action('echo "$LOADED ▸$OTHER"'),
      ),
      'load.mjs': 'export const load = () => Object.assign(process.env, { LOADED: 1 })',
    },
    {
      'a.mdx': blocks(step(action('OUTER=1')), '<Include src="b.mdx" id="b" />', nextStep(action('echo "$INNER"'))),
      'b.mdx': step(action('INNER=$OUTER▸$NEITHER')),
    },
    markdown(fence('console', '$ drain <node name>\ndrained $SAMPLE\n$ echo ▸$MISSING')),
    markdown('!!! note', '    ~~~sh\n    echo ▸$IN_NOTE\n    ~~~', '> ~~~sh\n> echo ▸$IN_QUOTE\n> ~~~'),
    markdown('=== "One"', '    ~~~sh\n    A=1\n    ~~~', '=== "Two"', '    ~~~sh\n    A=2\n    ~~~', action('echo $A')),
  ],
}
