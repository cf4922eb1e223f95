// An open run as a program has it: plain data, and nothing of the engine's own state.
import { Readable } from 'node:stream'
import { summariseChoice, summariseWith } from '../../src/choices/json.ts'
import { request as requestSchema } from '../../src/run/protocol/messages.ts'
import { readLatest } from '../documents/changed.ts'
import { loadRunbook } from '../documents/load.ts'
import { requireConfinement } from '../rehearsal/confine.ts'
import type { LinkObserver } from '../runner/connection/link.ts'
import { narrow, stepsToTake } from '../runner/start/plain.ts'
import { runNamed } from '../store/run-names.ts'
import { loadRun } from '../store/runs.ts'
import { Refusal } from '../system/refusal.ts'
import type * as Declared from './declared.d.ts'
import { OpenRun } from './open-run.ts'

/** These bound the memory that an unread stream takes: the larger the pieces of output, the fewer may wait. */
const MOST_UNREAD = { events: 1000, characters: 64 * 1024 * 1024 }

export const create: typeof Declared.create = (file, options = {}) => createFor(file, options, false)

export const run: typeof Declared.run = async (file, { confirmAll, signal, ...options } = {}) => {
  const opened = await createFor(file, options, true)
  return { id: opened.id, events: opened.events, result: opened.goOn({ confirmAll, signal }).finally(opened.close) }
}

export const open: typeof Declared.open = async (name, { inputs = {} } = {}) => {
  const id = runNamed(name)
  await requireConfinement(loadRun(id).created)
  return forProgram(async (observer) => {
    const opened = await OpenRun.open(id, { via: 'api', where: 'here', observer })
    try {
      await opened.giveInputs(inputs)
      await opened.giveInputs(await opened.fetchSecrets(inputs))
      return opened
    } catch (error) {
      await opened.close()
      throw error
    }
  })
}

async function createFor(
  file: string,
  { inputs = {}, preset, cwd, doubtful, only: names, rehearse }: Declared.CreateOptions,
  isUnattended: boolean,
): Promise<Declared.OpenRun> {
  const { runbook, only } = narrow(loadRunbook(file), names)
  if (isUnattended || doubtful === 'refuse') stepsToTake(runbook.plan, { only, doubtful, inputs })
  const wanted = { file, runbook, inputs, preset, cwd, only, doubtful, rehearse, via: 'api' } as const
  return forProgram((observer) => OpenRun.create(wanted, { where: 'here', observer }))
}

async function forProgram(opening: (observer: LinkObserver) => Promise<OpenRun>): Promise<Declared.OpenRun> {
  const events = new Readable({ objectMode: true, read: () => undefined })
  let isOpen = false
  let closing: Promise<void> | undefined
  const run = await opening({
    event: (event) => isOpen && events.push(event),
    // As with any viewer, a reader that has fallen behind misses output, and never an event.
    output: (attempt, text) =>
      isOpen &&
      events.readableLength < Math.min(MOST_UNREAD.events, MOST_UNREAD.characters / text.length) &&
      events.push({ type: 'output', attempt, text }),
  })
  for (const event of run.events) events.push(event)
  isOpen = true
  const choices = (key?: string): Declared.Choice[] => {
    const stepRun = key === undefined ? undefined : run.state.stepRuns.get(key)
    if (key !== undefined && !stepRun) throw new Refusal(`This run has no step "${key}".`)
    return run.choices(stepRun).map((choice) => ({
      ...summariseChoice(choice),
      ...{ request: choice.request, needs: choice.needs === 'version' ? undefined : choice.needs },
    }))
  }
  const state = (): Declared.RunSummary => summariseWith(run.state, run.choices())
  const afterwards = async (work: () => Promise<void>): Promise<Declared.RunSummary> => {
    if (closing) throw new Refusal('This run has been closed. Open it again.')
    await work()
    return state()
  }
  return {
    id: run.state.created.run,
    events,
    state,
    choices,
    request: (asked) =>
      afterwards(async () => {
        const version = asked.type === 'reload' && { version: readLatest(run.state.created).version }
        const { data: request, error } = requestSchema.safeParse({ ...asked, ...version })
        if (!request)
          throw new Refusal(`That is no request: ${error.issues[0]?.path.join('.')}: ${error.issues[0]?.message}.`)
        await run.requestOrRefuse(request)
        if (request.type !== 'note') await run.rested()
        if (request.type === 'roll-back-all' && run.obstacle) throw new Refusal(run.obstacle)
      }),
    goOn: ({ confirmAll = false, signal } = {}) =>
      afterwards(() => {
        // This is a new wish to go on, whoever has stopped the run before.
        if (run.isAtRest) run.wasHeld = false
        return run.goOn({ yes: true, answers: { all: confirmAll, given: [] }, signal })
      }),
    close: () =>
      (closing ??= run.close().finally(() => {
        isOpen = false
        events.push(null)
      })),
  }
}
