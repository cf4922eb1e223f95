import type { IncomingMessage, ServerResponse } from 'node:http'
import { json } from 'node:stream/consumers'
import { z } from 'zod'
import { errorMessage } from '../../src/plan/wording.ts'
import { REPORT_FORMATS } from '../../src/report/record.ts'
import { renderReport } from '../../src/report/report.ts'
import { MAX_MESSAGE_BYTES } from '../../src/run/protocol/messages.ts'
import type { RunState } from '../../src/run/state/state.ts'
import { isFinished } from '../../src/run/progress/status.ts'
import { API_PREFIX, type Api, type Route } from '../../src/site/contract/routes.ts'
import { readRun } from '../api/stored.ts'
import type { Documents } from '../documents/documents.ts'
import { requestOnce } from '../runner/connection/link.ts'
import { lookAtLock, unlock } from '../runner/connection/unlock.ts'
import { createRun } from '../runner/start/create.ts'
import { filesFolder } from '../store/home.ts'
import { readRecording } from '../store/recording.ts'
import { loadRun, loadRuns } from '../store/runs.ts'
import { Refusal } from '../system/refusal.ts'
import { nextVersion } from './edits.ts'
import { historyOf, realPathOf, runsStamp } from './history.ts'
import { inputsOfRehearsal, type ServerMode } from './mode.ts'
import { sendText } from './reply.ts'

type Answer<Name extends Route> = Api[Name]['reply'] | Promise<Api[Name]['reply']>
export type Routes = { [Name in Route]: (body: unknown) => Answer<Name> }

const page = z.string()
/** An id becomes part of a path, so its characters are restricted. */
export const runId = z.string().regex(/^\w[\w-]{0,99}$/)

export function routesFor(documents: Documents, mode: ServerMode): Routes {
  /** Starts go one at a time, so that the second of two sees the run that the first made. */
  let starting: Promise<unknown> = Promise.resolve()

  function fileOf(page: string): string {
    const file = documents.folder.fileOf(page)
    if (!file) throw new Refusal(`There is no runbook at ${page}.`)
    return file
  }

  async function start(body: Api['start']['body']): Promise<Api['start']['reply']> {
    const { page, version, inputs, after, rehearse } = body
    const file = fileOf(page)
    mode.requireMeant(file, rehearse)
    const newest = runsOf(file, mode)[0]?.created.run
    if (newest !== undefined && newest !== after) return { run: newest, joined: true }
    const document = documents.read(file)
    if (document.version !== version) throw new Refusal('The file has changed since this page was drawn. Reload it.')
    await documents.articleOf(document)
    if (!document.sound) throw new Refusal('This file has mistakes. Reload the page to see them.')
    const { id, secrets } = await createRun({ file, inputs, via: 'page', rehearse })
    // The run exists either way, and one that lacks its secrets asks for them.
    if (Object.keys(secrets).length) {
      await requestOnce(id, 'detached', 'page', { type: 'inputs', inputs: secrets }).catch((error: unknown) =>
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
      const runs = runsOf(file, mode)
      const unfinished = runs.find((run) => !isFinished(run))
      return {
        plan: documents.read(file).sound?.plan,
        newest: runs[0]?.created.run,
        unfinished: unfinished?.created.run,
        rehearsal: mode.offerFor(file),
      }
    }),

    start: route(
      {
        page,
        version: z.string(),
        inputs: z.record(z.string(), z.string()),
        after: runId.optional(),
        rehearse: z.strictObject({ fault: z.string().optional() }).optional(),
      },
      (body) => {
        const started = starting.then(() => start(body))
        starting = started.catch(() => undefined)
        return started
      },
    ),

    article: route({ page, run: runId }, async (body) => {
      const file = fileOf(body.page)
      const { created } = loadRun(mode.admit(body.run))
      const { source, includes } = created
      if (!isSameFile(source.path, file)) throw new Refusal(`Run ${body.run} belongs to ${source.path}.`)
      const document = documents.parse(file, source.text, includes)
      const { html } = await documents.articleOf(document)
      if (!document.sound) throw new Refusal(`Run ${body.run} cannot be shown. Go on with \`stepgate resume\`.`)
      return { version: document.version, html, inputs: inputsOfRehearsal(created), folder: filesFolder(body.run) }
    }),

    recording: route({ run: runId, attempt: z.int().positive() }, (body) => ({
      text: readRecording(mode.admit(body.run), body.attempt),
    })),

    unlock: route({ run: runId, holder: z.string(), reason: z.string() }, async ({ run, holder, reason }) => {
      const { lock, sharedLock, rehearsal } = loadRun(mode.admit(run)).created
      if (lock === undefined || rehearsal) throw new Refusal(`Run ${run} shares no lock with another.`)
      return { note: await unlock(await lookAtLock(lock, sharedLock), holder, reason, 'page') }
    }),

    history: route({}, () => historyOf(documents.folder, mode)),

    report: route({ run: runId, format: z.enum(REPORT_FORMATS) }, ({ run, format }) => ({
      text: renderReport(readRun(mode.admit(run)), format),
    })),
  }
}

function route<Shape extends z.ZodRawShape, Reply>(
  shape: Shape,
  answer: (body: z.infer<z.ZodObject<Shape>>) => Reply,
): (body: unknown) => Reply {
  const schema = z.strictObject(shape)
  return (body) => {
    const parsed = schema.safeParse(body)
    if (!parsed.success) throw new Refusal(z.prettifyError(parsed.error))
    return answer(parsed.data)
  }
}

/** A real server ignores rehearsals, and the reverse: a page does not open on one, and one does not block a start. */
function runsOf(file: string, { rehearses }: ServerMode): RunState[] {
  return loadRuns(({ rehearsal, source }) => Boolean(rehearsal) === rehearses && isSameFile(source.path, file)).runs
}

function isSameFile(one: string, other: string): boolean {
  return realPathOf(one) === realPathOf(other)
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
  const body = await json(request).catch(() => undefined)
  const reply = await routes[name as Route](body)
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(reply))
}
