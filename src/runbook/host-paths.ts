// In a value that goes to another host, `~` could mean either machine's home folder, so it is refused there.
import { mayBePath, startsAtHome } from '../plan/home.ts'
import { namesInCode } from '../plan/names.ts'
import { cellsOf, includesIn, type Plan, type Template, variableOf } from '../plan/plan.ts'
import { namesIn } from '../plan/template.ts'
import type { YamlField } from './front-matter/yaml-field.ts'

/** Marks the inputs that a cell on another host may be sent, and reports each entry of `env` that would send it a `~`. */
export function checkHostPaths(plan: Plan, env: YamlField[] = []): void {
  const onHosts = cellsOf(plan).filter(({ host, promptHost }) => (host ?? promptHost) !== undefined)
  if (!onHosts.length) return
  const sent = new Set(onHosts.flatMap(({ code }) => namesInCode(code)))
  // The host has its own of these two.
  for (const name of ['PATH', 'HOME']) sent.delete(name)
  const templates: [string, Template][] = [
    ...env.map((entry): [string, Template] => [entry.key, entry.text() ?? '']),
    ...includesIn(plan.body).flatMap(({ bindings, env = {} }) => [...Object.entries(bindings), ...Object.entries(env)]),
  ]
  // A set's loop also visits what is added to it, so this follows each value back to all that it is made of.
  for (const name of sent) {
    const sources = templates.flatMap(([key, template]) => (key === name ? namesIn(template) : []))
    for (const source of sources) sent.add(source)
  }
  for (const input of plan.inputs) if (mayBePath(input) && sent.has(variableOf(input))) input.isForHost = true
  for (const entry of env.filter((each) => sent.has(each.key) && startsAtHome(each.text() ?? ''))) {
    const reason = `${entry.key} goes to another host, where ~ is another folder.`
    entry.error(reason, 'Write the whole path, or use $HOME in the cell.')
  }
}
