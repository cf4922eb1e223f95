// Lists the programs and files that a runbook's cells need on this machine, and that the runbook does not supply itself.
import { parse } from 'unbash'
import { chainOf, evaluate, namesInCondition } from '../../plan/condition.ts'
import { folderOf, joinPath } from '../../plan/paths.ts'
import { doubtIn } from '../../plan/plain.ts'
import { type Contingency, type Include, type Plan, type PlanNode, type Step, variableOf } from '../../plan/plan.ts'
import { fillIfKnown, ValueError } from '../../plan/template.ts'
import { forgetChanges, type KnownValues } from './known-values.ts'
import { type Code, codesOf, contingenciesOf, type LintMachine, textIfReadable } from './linted-file.ts'
import { type Context, type Need, ShellNeeds } from './shell-needs.ts'
import { changesOf } from './variables.ts'
import { commandsInZx, importsIn, isRelative, withoutComments } from './zx.ts'

const FOLDER = 'STEPGATE_RUNBOOK_DIR'
const WRITTEN_BY_ZX = /\b(?:writeFile|outputFile|copyFile|copy|move|rename)(?:Sync)?\(.*/g

/** `start` is what the first cell starts with. The needs come in the order of a run, each as often as it is met. */
export function needsOf(plan: Plan, start: KnownValues, host: LintMachine): Need[] {
  const reader = new PlanNeeds(plan, start, host)
  reader.readBody(plan, new Map(start))
  return reader.shell.needs
}

class PlanNeeds {
  readonly shell: ShellNeeds
  readonly #plan: Plan
  readonly #folder: string
  readonly #host: LintMachine

  constructor(plan: Plan, start: KnownValues, host: LintMachine) {
    this.shell = new ShellNeeds(host)
    this.#plan = plan
    this.#folder = start.get(FOLDER) ?? '.'
    this.#host = host
  }

  readBody({ body, troubles: symptoms = [] }: Pick<Plan, 'body' | 'troubles'>, values: KnownValues): void {
    const throughout = new Map(values)
    for (const node of body) {
      for (const guard of node.guards ?? []) this.#readAside(guard, values)
      const isTaken = this.#isTaken(node, values)
      if (isTaken === false) continue
      const inner = isTaken && node.kind !== 'loop' ? values : new Map(values)
      if (node.kind === 'include') this.#readInclude(node, inner)
      else if (node.kind === 'loop') this.readBody(node, inner.set(node.item, undefined))
      else {
        this.#readCells(node, inner)
        for (const contingency of contingenciesOf(node)) this.#readAside(contingency, inner)
      }
      forgetChanges(values, inner)
    }
    // These symptoms may come up at any step.
    forgetChanges(throughout, values)
    for (const symptom of symptoms) this.#readAside(symptom, throughout)
  }

  /** It is undefined where only a run can tell. A tab of plain Markdown counts only once it has been chosen. */
  #isTaken({ when }: PlanNode, values: KnownValues): boolean | undefined {
    const answers = chainOf(when).map((condition) => {
      if (condition.test === 'case') return undefined
      if (namesInCondition(condition).some((name) => values.get(name) === undefined))
        return this.#plan.isPlain ? false : undefined
      try {
        return evaluate(condition, (name) => values.get(name))
      } catch (error) {
        if (error instanceof ValueError) return undefined
        throw error
      }
    })
    return answers.includes(false) ? false : answers.includes(undefined) ? undefined : true
  }

  #readInclude(include: Include, values: KnownValues): void {
    const { inputs, bindings, env = {}, src } = include
    const outer = new Map(values)
    for (const input of inputs) {
      const [name, binding] = [variableOf(input), bindings[input.name]]
      if (binding !== undefined)
        values.set(
          name,
          fillIfKnown(binding, (each) => outer.get(each)),
        )
      else if (!outer.has(name)) values.set(name, input.default)
    }
    const bound = new Map(values)
    for (const [name, template] of Object.entries(env))
      values.set(
        name,
        fillIfKnown(template, (each) => bound.get(each)),
      )
    values.set(FOLDER, `${this.#folder}/${folderOf(src)}.`)
    this.readBody(include, values)
    for (const name of [FOLDER, ...inputs.map(variableOf), ...Object.keys(env)])
      if (outer.has(name)) values.set(name, outer.get(name))
      else values.delete(name)
  }

  /** A run need not come to a symptom or a rollback, so no later step can count on what one sets or installs. */
  #readAside(contingency: Contingency, values: KnownValues): void {
    const { supplies } = this.shell
    this.shell.supplies = supplies.copy()
    this.#readCells(contingency, new Map(values))
    this.shell.supplies = supplies
  }

  #readCells(owner: Step | Contingency, shared: KnownValues): void {
    for (const code of codesOf(owner)) {
      const { cell, visits } = code
      if (doubtIn(cell)) continue
      const values = cell.evidence || cell.cwd !== undefined ? new Map(shared) : shared
      if (cell.cwd !== undefined)
        values.set('PWD', cell.cwd.startsWith('/') ? cell.cwd : `${values.get(FOLDER)}/${cell.cwd}`)
      this.shell.beginCell()
      if (cell.host !== undefined) {
        const searchPath = values.get('PATH')
        this.shell.needs.push({ kind: 'program', written: 'ssh', target: 'ssh', cell, offset: 0, searchPath })
      } else if (cell.lang === 'zx') this.#readZx(code, values)
      else if (visits[0]) this.shell.read(visits[0].node, { cell, values })
      if (cell.capture) shared.set(cell.capture, undefined)
    }
  }

  #readZx(code: Code, values: KnownValues): void {
    const { cell } = code
    const text = withoutComments(cell.code)
    const folder = values.get(FOLDER)
    this.#readImports(cell.code, `${folder}/`, { cell }, new Set())
    for (const name of changesOf(code, this.#host).exports) values.set(name, undefined)
    if (/\b(cd|chdir)\(/.test(text)) values.set('PWD', undefined)
    for (const [, name = ''] of text.matchAll(/\bwhich(?:\.sync)?\(\s*['"`]([^'"`]+)[^)]*nothrow/g))
      this.shell.probed.add(name)
    for (const [line] of text.matchAll(WRITTEN_BY_ZX))
      for (const [, path = ''] of line.matchAll(/['"`]([^'"`]+)['"`]/g))
        this.shell.supplies.noteFile({ written: path, value: undefined }, values)
    for (const command of commandsInZx(cell.code)) {
      const own = new Map(values).set('__dirname', folder)
      if (/\bcwd\b/.test(text)) own.set('PWD', undefined)
      // Each `${…}` is one quoted word to zx. Its padding moves to the end of the word, which keeps the offsets.
      const bash = command.replace(/[^\s;|&()<>]*%%[^\s;|&()<>]*/g, (word) =>
        word.replace(/\$(\w+)%{2,}/g, '"$$$1"').padEnd(word.length),
      )
      this.shell.read(parse(bash), { cell, values: own })
    }
  }

  #readImports(code: string, folder: string, at: Pick<Context, 'cell' | 'offset'>, seen: Set<string>): void {
    for (const { path: written, offset: own } of importsIn(code)) {
      const place = { cell: at.cell, offset: at.offset ?? own }
      if (!isRelative(written)) {
        if (/^[@\w][\w@./-]*$/.test(written))
          this.shell.needs.push({ kind: 'package', written, target: folder, ...place })
        continue
      }
      const target = joinPath(folder, written)
      if (seen.has(target) || this.shell.supplies.hasFile(written, target)) continue
      this.shell.needs.push({ kind: 'file', written, target, ...place })
      this.#readImports(textIfReadable(this.#host, target) ?? '', folderOf(target), place, seen.add(target))
    }
  }
}
