import fs from 'node:fs'
import type { IncomingMessage, ServerResponse } from 'node:http'
import { json } from 'node:stream/consumers'
import * as z from 'zod'
import { resolveInputs } from '../../src/plan/inputs.ts'
import { errorMessage } from '../../src/plan/wording.ts'
import { isOver, STATUS_FILTERS } from '../../src/report/filter.ts'
import type { RunSummary } from '../../src/report/json.ts'
import { describePreset } from '../../src/report/preset.ts'
import { REPORT_FORMATS } from '../../src/report/record.ts'
import { renderReport } from '../../src/report/report.ts'
import { describeOutcome } from '../../src/report/summary.ts'
import { MAX_MESSAGE_BYTES } from '../../src/run/protocol/frames.ts'
import { API_PREFIX, type Api, type Route } from '../../src/site/contract/routes.ts'
import { readRun } from '../api/stored.ts'
import { readTeamRun } from '../api/team.ts'
import { proposalFor } from '../check/proposal.ts'
import type { Documents } from '../documents/documents.ts'
import { type Runbook, loadRunbook } from '../documents/load.ts'
import { OpenRun } from '../api/open-run.ts'
import { lookAtLock, unlock } from '../runner/connection/unlock.ts'
import { presetIn, startingFolder, createRun } from '../runner/start/create.ts'
import { fetchSecretsAgain, ValueCommands } from '../runner/value-commands.ts'
import { filesFolder } from '../store/home.ts'
import { readShownOutput } from '../store/recording.ts'
import { runNamed } from '../store/run-names.ts'
import { loadRun, requireRun } from '../store/runs.ts'
import { summariseStoredRuns } from '../store/summaries.ts'
import { Refusal } from '../system/refusal.ts'
import { changesOf } from './changes.ts'
import { PageChecks } from './checks.ts'
import { nextVersion } from './edits.ts'
import { type Filling, startFormOf, valuesFor } from './filling.ts'
import { historyOf, runsStamp } from './history.ts'
import { inputsOfRehearsal, type ServerMode } from './mode.ts'
import { sendText } from './reply.ts'
import { RunPages } from './run-pages.ts'
import { Turns } from '../system/turns.ts'

type Answer<Name extends Route> = Api[Name]['reply'] | Promise<Api[Name]['reply']>
/** The signal aborts when the page no longer waits for the answer. */
export type Routes = { [Name in Route]: (body: unknown, signal: AbortSignal) => Answer<Name> }

const FROM_PAGE = { via: 'page', where: 'detached' } as const
const OUTDATED = 'The file has changed since this page was drawn. Reload it.'

const page = z.string()
const team = z.boolean().optional()
/** An id becomes part of a path, so its characters are restricted. */
export const runId = z.string().regex(/^(\.check-)?\w[\w-]{0,99}$/)
const form = { page, version: z.string(), inputs: z.record(z.string(), z.string()), preset: z.string().optional() }
const filter = z
  .strictObject({
    ...{ search: z.string(), runbook: z.string(), from: z.number(), to: z.number() },
    status: z.enum(STATUS_FILTERS),
    value: z.array(z.string()),
  })
  .partial()

export function routesFor(documents: Documents, mode: ServerMode, filling: Filling): Routes {
  /** Starts go one at a time, so that the second of two sees the run that the first made. */
  const starts = new Turns()
  const checks = new PageChecks()

  function fileOf(page: string): string {
    const file = documents.folder.fileOf(page)
    if (!file) throw new Refusal(`There is no runbook at ${page}.`)
    return file
  }

  /** A real server ignores rehearsals, and the reverse: a page does not open on one, and one does not block a start. */
  function runsAt(page: string): RunSummary[] {
    const belongs = new RunPages(documents).belongsOn(page)
    return summariseStoredRuns().runs.filter((run) => Boolean(run.rehearsal) === mode.rehearses && belongs(run))
  }

  /** The runbook whose start form this is, with the values that a start would take. */
  function realRunbookOf(body: Api['check']['body']): { runbook: Runbook; inputs: Record<string, string> } {
    const file = fileOf(body.page)
    mode.requireMeant(file, undefined)
    if (documents.read(file).version !== body.version) throw new Refusal(OUTDATED)
    const runbook = loadRunbook(file)
    const { plan } = runbook
    return { runbook, inputs: { ...presetIn(plan, body.preset)?.values, ...valuesFor(plan, filling), ...body.inputs } }
  }

  async function start(body: Api['start']['body']): Promise<Api['start']['reply']> {
    const { page, version, preset, after, rehearse } = body
    const file = fileOf(page)
    mode.requireMeant(file, rehearse)
    const newest = runsAt(page)[0]?.run
    if (newest !== undefined && newest !== after) return { run: newest, joined: true }
    const document = documents.read(file)
    if (document.version !== version) throw new Refusal(OUTDATED)
    await documents.articleOf(document)
    if (!document.sound) throw new Refusal('This file has mistakes. Reload the page to see them.')
    const inputs = rehearse ? body.inputs : { ...valuesFor(document.sound.plan, filling), ...body.inputs }
    const { id, secrets } = await createRun({
      file,
      inputs,
      preset,
      via: 'page',
      rehearse: rehearse && { ...rehearse, unconfined: mode.unconfined },
    })
    // The run exists either way, and one that lacks its secrets asks for them.
    if (Object.keys(secrets).length) {
      await OpenRun.requestOnce(id, FROM_PAGE, { type: 'inputs', inputs: secrets }).catch((error: unknown) =>
        console.error(`stepgate: ${errorMessage(error)}`),
      )
    }
    return { run: id, joined: false }
  }

  return {
    version: route({ page, unless: z.string().optional() }, async ({ page, unless }) => ({
      version: await nextVersion(documents, page, unless),
      runs: runsStamp(),
    })),

    runbook: route({ page }, (body) => {
      const file = fileOf(body.page)
      const runs = runsAt(body.page)
      const unfinished = runs.find((run) => !isOver(run) && !run.handOff)
      const plan = documents.read(file).sound?.plan
      return {
        plan,
        ...(plan && !mode.rehearses ? startFormOf(plan, filling) : { secretsAtHand: [] }),
        newest: runs[0]?.run,
        unfinished: unfinished?.run,
        ending: runs[0] && describeEnding(runs[0]),
        rehearsal: mode.offerFor(file),
      }
    }),

    start: route(
      {
        ...form,
        after: runId.optional(),
        rehearse: z.strictObject({ fault: z.string().optional() }).optional(),
      },
      (body) => starts.run(() => start(body)),
    ),

    article: route({ page, run: runId }, async (body) => {
      const file = fileOf(body.page)
      const { created } = loadRun(mode.admit(runNamed(body.run)))
      const { run, source } = created
      if (!new RunPages(documents).belongsOn(body.page)({ run, file: source.path }))
        throw new Refusal(`Run ${run} belongs to ${source.path}.`)
      const document = documents.parse(file, source.text, created)
      const { html } = await documents.articleOf(document)
      if (!document.sound) throw new Refusal(`Run ${run} cannot be shown. Go on with \`stepgate resume\`.`)
      const formerFile = fs.existsSync(source.path) ? undefined : source.path
      return {
        run,
        formerFile,
        version: document.version,
        html,
        isReadOtherwise: html !== (await documents.articleOf(documents.read(file))).html,
        inputs: inputsOfRehearsal(created),
        folder: filesFolder(run),
      }
    }),

    changes: route({ run: runId }, ({ run }) => changesOf(mode.admit(run))),

    check: route(form, async (body) => ({ run: await checks.prepare({ ...realRunbookOf(body), via: 'page' }) })),

    checked: route({ run: runId }, ({ run }, signal) => checks.run(run, signal)),

    options: route({ ...form, name: z.string() }, async (body) => {
      const { runbook, inputs } = realRunbookOf(body)
      const { plan, source } = runbook
      const at = plan.inputs.findIndex(({ name, optionsFrom }) => name === body.name && optionsFrom)
      const input = plan.inputs[at]
      if (!input) throw new Refusal(`${body.name} has no options-from.`)
      const place = { file: source.path, cwd: startingFolder(runbook), env: process.env, via: 'page' as const }
      const commands = new ValueCommands(plan, resolveInputs(plan.inputs, inputs).values, place)
      for (const earlier of plan.inputs.slice(0, at)) await commands.fetch(earlier)
      return { options: await commands.optionsOf(input) }
    }),

    secrets: route({ run: runId, names: z.array(z.string()) }, async ({ run, names }) => {
      const state = loadRun(mode.admit(run))
      const inputs = await fetchSecretsAgain(state, names, {}, 'page')
      await OpenRun.requestOnce(run, FROM_PAGE, { type: 'inputs', inputs })
      return { fetched: Object.keys(inputs) }
    }),

    proposal: route({ run: runId, attempt: z.int().positive() }, ({ run, attempt }) =>
      proposalFor(loadRun(mode.admit(run)), attempt),
    ),

    recording: route({ run: runId, attempt: z.int().positive() }, (body) => ({
      text: readShownOutput(mode.admit(requireRun(body.run)), body.attempt),
    })),

    unlock: route({ run: runId, holder: z.string(), reason: z.string() }, async ({ run, holder, reason }) => {
      const { lock, sharedLock, rehearsal } = loadRun(mode.admit(run)).created
      if (lock === undefined || rehearsal) throw new Refusal(`Run ${run} shares no lock with another.`)
      return { note: await unlock(await lookAtLock(lock, sharedLock), holder, reason, 'page') }
    }),

    history: route({ filter: filter.optional(), limit: z.int().positive().optional(), team }, (body) =>
      historyOf(new RunPages(documents), mode, body),
    ),

    report: route({ run: runId, format: z.enum(REPORT_FORMATS), team }, async ({ run, format, team }) => ({
      text: renderReport(team && !mode.rehearses ? await readTeamRun(run) : readRun(mode.admit(run)), format),
    })),
  }
}

function describeEnding(summary: RunSummary): Api['runbook']['reply']['ending'] {
  const { updated } = summary
  const outcome = describeOutcome(summary).replace(/^passed/, 'complete')
  return isOver(summary) ? { outcome, at: Date.parse(updated), preset: describePreset(summary) } : undefined
}

function route<Shape extends z.ZodRawShape, Reply>(
  shape: Shape,
  answer: (body: z.infer<z.ZodObject<Shape>>, signal: AbortSignal) => Reply,
): (body: unknown, signal: AbortSignal) => Reply {
  const schema = z.strictObject(shape)
  return (body, signal) => {
    const parsed = schema.safeParse(body)
    if (!parsed.success) throw new Refusal(z.prettifyError(parsed.error))
    return answer(parsed.data, signal)
  }
}

/** Answers a request that has passed the access check. */
export async function answerApi(routes: Routes, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const name = request.url?.startsWith(API_PREFIX) ? request.url.slice(API_PREFIX.length) : ''
  if (!Object.hasOwn(routes, name)) return sendText(response, 404, 'There is no such route.')
  if (request.method !== 'POST') return sendText(response, 405, 'Expected POST.')
  // Node reads no more than the declared length, and a missing one is NaN.
  if (!(Number(request.headers['content-length']) <= MAX_MESSAGE_BYTES)) {
    return sendText(response, 413, `Expected a Content-Length of at most ${MAX_MESSAGE_BYTES}.`)
  }
  const waiting = new AbortController()
  response.on('close', () => waiting.abort())
  const body = await json(request).catch(() => undefined)
  const reply = await routes[name as Route](body, waiting.signal)
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(reply))
}
