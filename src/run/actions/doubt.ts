// Whether an act's one target is unknown, because its action failed after it had set that target, or it had two.
import type { Use } from '../../contexts/rules.ts'
import { TOOLS } from '../../contexts/tools.ts'
import { assignsFirst, namesAlwaysAssigned } from '../../plan/assignments.ts'
import type { Cell } from '../../plan/plan.ts'
import { mayUseFolder } from '../../plan/scripts.ts'
import { choosesATarget, shellDifferences } from '../../plan/shell.ts'
import { underGiven } from '../state/given.ts'
import { valuesOfAct } from '../state/lookup.ts'
import type { Act, Attempt, RunState } from '../state/state.ts'
import type { Values } from '../state/values.ts'
import { usesOf } from './context-uses.ts'
import { codeRunBy } from './dependencies.ts'
import { actionsOf, NAMES_A_FILE_OF_CONTEXTS, namesTakenBy } from './other-target.ts'

const MOVE = /(?<=^|[\s;&|({.])(?:cd|pushd|popd|chdir)(?![\w=-])[^;&|\n]*/g
const MOVES_BACK = /^(popd|cd +(-|\.\.[./]*|"?\$OLDPWD"?))$/
const MOVES_ANYWHERE = /^(cd|pushd|chdir)[ (]+(-- )?["'`]?[/~$]/

function movesIn({ code }: Pick<Cell, 'code'>): string[] {
  return (code.match(MOVE) ?? []).map((move) => move.trim())
}

/** Whether these cells depend on the folder that they start in, and do not first enter one as the actions did. */
function takesFolder(cells: Cell[], values: Values, actions: Attempt[]): boolean {
  const mayUse = (cell: Cell): boolean => codeRunBy([cell], values).some(({ code, lang }) => mayUseFolder(code, lang))
  const first = cells.find((cell) => (cell.host ?? cell.cwd) === undefined && mayUse(cell))
  const [move] = first ? movesIn(first) : []
  if (!first || move === undefined) return first !== undefined
  const isOwn = MOVES_ANYWHERE.test(move) || actions.some(({ cell }) => movesIn(cell)[0] === move)
  return !isOwn || mayUseFolder(first.code.slice(0, first.code.indexOf(move)), 'sh')
}

/**
 * What a failed action had changed and did not pass on, so that these cells would get the value from before it.
 * A variable that had none counts only if it is among `evenIfUnset`, since a cell may be written to do without it.
 */
export function doubtedNames(state: RunState, act: Act, cells: Cell[], evenIfUnset: string[]): string[] {
  const actions = actionsOf(state, act.stepRun)
  const discarded = actions.flatMap(({ cell, result }) => {
    if (result?.changes || result?.outcome === 'passed' || result?.outcome === 'attested') return []
    const mayHaveMoved = (cell.host ?? cell.cwd) === undefined && cell.lang === 'sh' && movesIn(cell).length > 0
    const names =
      result?.discarded ?? [...namesAlwaysAssigned(cell), cell.capture ?? [], mayHaveMoved ? 'PWD' : []].flat()
    // An action that would have come back leaves no doubt about the folder.
    return names.filter((name) => name !== 'PWD' || !MOVES_BACK.test(movesIn(cell).slice(1).at(-1) ?? ''))
  })
  if (!discarded.length) return []
  const values = underGiven(valuesOfAct(state, act), act.given)
  const run = codeRunBy(cells, values)
  const taken = namesTakenBy(run)
  const isReadByTools = (name: string): boolean => {
    if (run.some(({ lang, code }) => assignsFirst(lang, code, name))) return false
    if (!NAMES_A_FILE_OF_CONTEXTS.test(name)) return choosesATarget(name) || name === 'HOME'
    const reader = TOOLS.find(({ variable }) => variable === name)
    return usesOf(cells, values).some(({ tool, file }) => tool === reader?.name && !file)
  }
  return discarded.filter((name) =>
    name === 'PWD'
      ? takesFolder(cells, values, actions)
      : (taken.includes(name) && (values.variables.get(name) ?? evenIfUnset.includes(name))) || isReadByTools(name),
  )
}

/** Whether some context is known to have had two values during these actions, or nothing is known of one of them. */
function maySwitch(actions: Attempt[]): boolean {
  const seen = actions.flatMap(({ contexts, result }) => [contexts ?? {}, result?.contexts ?? {}])
  return (
    actions.some(({ result }) => result?.exit === undefined) ||
    seen.some((one) => seen.some((other) => shellDifferences(one, other).length))
  )
}

/** A tool that the actions used both before and after they changed its context, and whose context these cells take as it is. */
function toolWithTwoContexts(actions: Attempt[], cells: Cell[], values: Values): string | undefined {
  const uses = actions.flatMap((attempt) => usesOf([attempt.cell], attempt.values))
  const follows = ({ kind }: Use): boolean => kind === 'follow'
  return [...Map.groupBy(uses, ({ tool }) => tool)].find(([tool, own]) => {
    const between = own.slice(own.findIndex(follows), own.findLastIndex(follows))
    if (between.every(follows) || (own[0]?.kind === 'follow' && !maySwitch(actions))) return false
    const first = usesOf(cells, values).find((use) => use.tool === tool)
    return first !== undefined && (follows(first) || !first.isCertain)
  })?.[0]
}

/** Why it is not known on which one target these cells, which undo the act or pay for it, have to run. */
export function refusalOfDoubt(state: RunState, act: Act, cells: Cell[]): string | undefined {
  const step = `${act.isReplaced ? 'An earlier try of step' : 'Step'} "${act.stepRun.key}"`
  const [name] = doubtedNames(state, act, cells, act.isReplaced ? Object.keys(act.doubted ?? {}) : [])
  if (name === 'PWD')
    return `${step} changed folder in an action that did not pass, so it is not known where it acted. Have what undoes it begin with a cd to a whole path and reload, or do it by hand.`
  if (name)
    return `${step} set ${name} in an action that did not pass, so it is not known which value it acted on. Have what undoes it set ${name} first and reload, or do it by hand.`
  const [actions, values] = [actionsOf(state, act.stepRun), valuesOfAct(state, act)]
  const tool = toolWithTwoContexts(actions, cells, values)
  if (tool)
    return `${step} used ${tool} before and after it changed its context. Have what undoes it set each context itself, and reload.`
  const linked = actions.filter(({ realCwd }) => realCwd)
  const repointed = linked.find((one) =>
    linked.some((other) => other.values.cwd === one.values.cwd && other.realCwd !== one.realCwd),
  )
  if (!repointed || !takesFolder(cells, values, [])) return undefined
  return `${step} acted in ${repointed.realCwd}, and again after a link to it was repointed. Have what undoes it cd to each folder by its whole path, and reload.`
}
