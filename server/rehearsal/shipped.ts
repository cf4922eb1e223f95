// Tells the library's runbooks, as they were shipped, from any other file.
import fs from 'node:fs'
import path from 'node:path'
import { fileURLToPath } from 'node:url'
import type { Rehearsed } from './confine.ts'
import { digestOf } from './digest.ts'
import digests from './library-digests.json' with { type: 'json' }
import { inputsOf, readScript } from './script.ts'
import { localiseIn } from './stage.ts'

/** This code runs from dist/cli. */
const LIBRARY = fileURLToPath(new URL('../../runbooks', import.meta.url))

/** Its place does not prove it, since people edit a clone's library and add to it. */
export function isKnownHarmless(run: Rehearsed): boolean {
  try {
    // The rehearsal file is read from beside the path as it was given, so a link to a shipped runbook does not count.
    const folder = path.relative(fs.realpathSync(LIBRARY), fs.realpathSync(path.dirname(run.source.path)))
    return (
      Object.hasOwn(digests, folder) &&
      fs.existsSync(readScript(run.source.path).file) &&
      Object.entries(digests).every(([name, digest]) => digestOf(path.join(LIBRARY, name)) === digest) &&
      hasOwnPaths(run)
    )
  } catch {
    // A library that cannot be read is not the one that was shipped.
    return false
  }
}

/** A shipped runbook would write to a real folder if it were given one. */
function hasOwnPaths({ plan, source, rehearsal, inputs }: Rehearsed): boolean {
  const own = localiseIn(rehearsal?.folder ?? '', inputsOf(readScript(source.path), rehearsal?.fault))
  return plan.inputs.every(
    ({ name, type, default: fallback }) => type !== 'path' || !inputs[name] || inputs[name] === (own[name] ?? fallback),
  )
}
