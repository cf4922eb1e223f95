// A server either rehearses or runs for real. This file keeps the two from being mixed up.
import fs from 'node:fs'
import path from 'node:path'
import type { Created } from '../../src/run/state/events.ts'
import type { Api, RehearsalOffer } from '../../src/site/contract/routes.ts'
import { Refusal } from '../system/refusal.ts'
import { inputsOf, readScript, type Script } from '../rehearsal/script.ts'
import { scriptPathOf } from '../rehearsal/script-path.ts'
import { localiseIn } from '../rehearsal/stage.ts'
import { loadRun } from '../store/runs.ts'

export class ServerMode {
  readonly rehearses: boolean
  /** Only the command line can say so, and never a page. */
  readonly unconfined?: boolean

  constructor(rehearses: boolean, unconfined?: boolean) {
    this.unconfined = unconfined
    this.rehearses = rehearses
  }

  /** A server that rehearses neither drives nor shows a real run. */
  admit(run: string): string {
    if (this.rehearses && !loadRun(run).created.rehearsal)
      throw new Refusal(`Run ${run} is real, and this server only rehearses. Serve without --rehearse.`)
    return run
  }

  /** A tab outlives its server, and the next one may be of the other kind. So each start says which kind it means. */
  requireMeant(file: string, rehearse: Api['start']['body']['rehearse']): void {
    if (rehearse && !this.rehearses)
      throw new Refusal('This page offered a rehearsal, but the server now runs for real. Reload the page.')
    if (!rehearse && this.rehearses)
      throw new Refusal('This page offered a real run, but the server now only rehearses. Reload the page.')
    if (rehearse) requireScript(file)
  }

  offerFor(file: string): RehearsalOffer | undefined {
    if (!this.rehearses) return undefined
    try {
      const script = requireScript(file)
      const named = (kind: 'variant' | 'fault', all: Script['variants']): RehearsalOffer['scenarios'] =>
        Object.entries(all).map(([name, { description }]) => ({
          kind,
          name,
          description,
          inputs: inputsOf(script, name),
        }))
      const plain = { kind: 'plain' as const, inputs: inputsOf(script) }
      return { scenarios: [plain, ...named('variant', script.variants), ...named('fault', script.faults)] }
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      return { scenarios: [], problem: error.message }
    }
  }
}

/** What a rehearsal's forms are filled with, should it have to ask for a secret again. */
export function inputsOfRehearsal({ source, rehearsal }: Created): Record<string, string> | undefined {
  try {
    return rehearsal && localiseIn(rehearsal.folder, inputsOf(readScript(source.path), rehearsal.fault))
  } catch (error) {
    if (error instanceof Refusal) return undefined
    throw error
  }
}

/** With no stand-ins there is nothing to practise on, so a trainee is given only the runbooks whose author has prepared one. */
function requireScript(file: string): Script {
  const script = scriptPathOf(file)
  if (fs.existsSync(script)) return readScript(file)
  throw new Refusal(
    `This runbook has no ${path.basename(script)} beside it, so it cannot be rehearsed. ` +
      'To run it for real, serve it without --rehearse.',
  )
}
