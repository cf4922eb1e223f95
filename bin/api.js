// The API for programs, compiled first where it did not come so.
import path from 'node:path'
import { pathToFileURL } from 'node:url'
import { isNewEnough } from './launcher/node.js'
import { setUp } from './launcher/setup.js'

if (!isNewEnough(process.version)) {
  throw new Error(`stepgate/api runs in your own process, and Node ${process.version} is too old for it. Use Node 24.`)
}
const root = await setUp(process.execPath, ['cli'])
/** @type {{ default: typeof import('../server/api/declared.d.ts') }} */
const compiled = await import(pathToFileURL(path.join(root, 'dist/cli/api.js')).href)
export const { Refusal, parse, lint, create, open, run, readRun, listRuns } = compiled.default
