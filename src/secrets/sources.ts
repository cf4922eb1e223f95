// Finds the variables that a secret is copied or cut from. They hold it before it has its name, so they are secrets too.
import { parse } from 'unbash'
import { walk } from '../bash/tree.ts'
import { readOf, sourceOfOutput, sourceOfWord } from '../bash/words.ts'
import { namesInCode } from '../plan/names.ts'
import { cellsOf, includesIn, planNodesIn, variableOf, type Cell, type Input, type Plan } from '../plan/plan.ts'
import { isSecretName } from './names.ts'

type Extraction = [name: string, source: string | undefined]

/** Matches `process.env.A = …process.env.B…`, where nothing but `JSON.parse` or the like comes before the source. */
const IN_ZX = /\benv\.(\w+)\s*=\s*(?:(?:JSON\.parse|YAML\.parse|new URL|Buffer\.from|atob)\()*process\.env\.(\w+)/g

function extractionsIn({ lang, code, capture }: Cell): Extraction[] {
  if (lang === 'zx') return [...code.matchAll(IN_ZX)].map(([, name = '', source]) => [name, source])
  const script = parse(code)
  const found = walk(script).flatMap(({ node }): Extraction[] => {
    if (node.type === 'Assignment' && node.value.type === 'Word') return [[node.name, sourceOfWord(node.value)]]
    if (node.type !== 'Command' || node.name?.value !== 'read') return []
    return readOf(node).names.map((name) => [name, sourceOfOutput(node)])
  })
  return capture ? [...found, [capture, sourceOfOutput(script)]] : found
}

/** Gives the plan its `secretSources`, and marks the inputs that are to be asked for as secrets are. */
export function markUndeclaredSecrets(plan: Plan): void {
  const includes = includesIn(plan.body)
  const templates = [plan.env, ...includes.flatMap(({ env, bindings }) => [env, bindings])]
  const extractions = templates.flatMap((each = {}) =>
    Object.entries(each).map(([name, template]): Extraction => [name, /^\$\{(\w+)\}$/.exec(template)?.[1]]),
  )
  // A loop's items are on every screen and in the journal.
  const items = planNodesIn(plan.body).flatMap((node) => (node.kind === 'loop' ? node.item : []))
  const isSecret = (name: string): boolean => isSecretName(plan, name)
  const unread = new Set(cellsOf(plan))
  for (let count = -1; count < (plan.secretSources?.length ?? 0);) {
    count = plan.secretSources?.length ?? 0
    for (const cell of unread) {
      if (![cell.capture ?? '', ...new Set(namesInCode(cell.code))].some(isSecret)) continue
      unread.delete(cell)
      try {
        extractions.push(...extractionsIn(cell))
      } catch (error) {
        // Code that is nested too deeply to be read has its output withheld.
        if (!(error instanceof RangeError)) throw error
      }
    }
    for (const [name, source] of extractions) {
      const known = [...items, ...(plan.notSecret ?? [])]
      if (source && isSecret(name) && !isSecret(source) && !known.includes(source))
        plan.secretSources = [...(plan.secretSources ?? []), source]
    }
  }
  const isSpelt = ({ name, default: fallback, options, optionsFrom }: Input): boolean =>
    Boolean(fallback || options || optionsFrom) || Object.values(plan.presets ?? {}).some((values) => name in values)
  plan.inputs = plan.inputs.map((input) =>
    !input.secret && input.type === 'string' && isSecret(variableOf(input)) && !isSpelt(input)
      ? { ...input, mayBeSecret: true }
      : input,
  )
}
