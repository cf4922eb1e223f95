// The runner reads a changed runbook itself, so that no client can hand it code.
import { environmentOf } from '../../src/plan/environment.ts'
import { withOptions } from '../../src/plan/inputs.ts'
import type { Prepared } from '../../src/run/engine/controller.ts'
import { variableOf } from '../../src/plan/plan.ts'
import { refusalOfChange, whyFixed } from '../../src/run/engine/changing-inputs.ts'
import { inputEvents } from '../../src/run/engine/requests.ts'
import { writtenValue } from '../../src/run/engine/kept-values.ts'
import { tryReload, type ReloadRequest } from '../../src/run/engine/reloading.ts'
import { readLatest } from '../documents/changed.ts'
import { provenanceOf } from '../documents/provenance.ts'
import { whileConfined } from '../rehearsal/confine.ts'
import { expandedInputs } from '../system/home-paths.ts'
import { Refusal } from '../system/refusal.ts'
import type { Ledger } from './live/ledger.ts'
import type { LiveValues } from './live/live-values.ts'
import { unmetRequirements } from './requirements.ts'
import { refusalOfSecrets } from './secret-targets.ts'
import { isFolder } from '../system/folders.ts'

/** Does all that takes time, so that the request can then be checked and carried out in one tick. */
export async function prepareReload(ledger: Ledger, live: LiveValues, request: ReloadRequest): Promise<Prepared> {
  const { created, inputs: known, cwd } = ledger.state
  try {
    const { plan, text, version } = readLatest(created)
    if (version !== request.version) throw new Refusal('The file has changed once more. Look at it again first.')
    const values = plan.inputs.map((input) => [
      input.name,
      request.inputs?.[input.name] ??
        known.get(input.name) ??
        live.env[input.name] ??
        writtenValue(plan, created.preset?.name, input),
    ])
    const added = plan.requires.filter((each) => !JSON.stringify(created.plan.requires).includes(JSON.stringify(each)))
    const env: NodeJS.ProcessEnv = { ...live.env, ...expandedInputs(plan, Object.fromEntries(values), live.env) }
    const [unmet, provenance] = await Promise.all([
      whileConfined(created, (confinement) =>
        unmetRequirements(
          added,
          { ...env, ...environmentOf(plan, (name) => env[name]) },
          isFolder(cwd) ? cwd : '/',
          confinement,
        ),
      ),
      provenanceOf(text.source),
    ])
    if (unmet.length) throw new Refusal(unmet.join('\n'))
    const hasCommands = plan.inputs.some(({ from, optionsFrom }) => from ?? optionsFrom)
    const remade = hasCommands
      ? await (await import('./remake.ts')).remake(ledger.state, live.forCommands(), { plan, inputs: request.inputs })
      : {}
    const from = request.from && {
      ...request.from,
      pastIrreversible: live.masker.mask(request.from.pastIrreversible ?? ''),
    }
    return (by) => {
      const changed = { plan: withOptions(plan, remade.options), text: { ...text, ...provenance } }
      const tried = tryReload(
        ledger.events,
        changed,
        { ...request, from, reason: live.masker.mask(request.reason ?? '') },
        by,
      )
      if ('refusal' in tried) return tried.refusal
      const [refusal = refusalOfChange(tried.state, { inputs: tried.inputs, remade })] = plan.inputs.flatMap(
        (input) => {
          const was = ledger.state.fetched.has(input.name) && ledger.state.given.secretCommands.get(variableOf(input))
          const fixed = was && was !== input.from && whyFixed(tried.state, input)
          return fixed ? `The command that gives ${input.name} has changed. ${fixed}` : []
        },
      )
      const moved = refusalOfSecrets(tried.state, { inputs: tried.inputs, remade })
      if (refusal ?? moved) return refusal ?? moved
      for (const event of tried.events) ledger.record(event)
      live.readPlan()
      for (const event of inputEvents({ inputs: tried.inputs, remade: { inputs: remade.inputs } }, by, live))
        ledger.record(event)
      return undefined
    }
  } catch (error) {
    if (error instanceof Refusal) return () => error.message
    throw error
  }
}
