import fs from 'node:fs'
import path from 'node:path'
import { ROOT } from '../../bin/launcher/setup.js'
import { openEditor } from '../../test/support/editor.ts'
import { formatMs, medians, type Result, timed } from '../measure.ts'
import type { Workplace } from '../workplace.ts'

const MOST_MS = 100

export async function* editor(place: Workplace): AsyncGenerator<Result> {
  const files = fs.globSync(path.join(ROOT, 'runbooks/**/*.mdx'))
  const [file = ''] = files.sort((a, b) => fs.statSync(b).size - fs.statSync(a).size)
  const text = fs.readFileSync(file, 'utf8')
  const lines = text.split('\n').length
  const server = await openEditor([process.execPath, place.command], process.env)
  let keys = 0
  const position = { line: lines, character: 1 }
  const [typed = NaN, completed = NaN] = await medians(
    21,
    () => timed(() => server.type(file, `${text}\n$${'a'.repeat(++keys)}`)),
    () => timed(() => server.ask('completion', file, { position })),
  )
  server.close()
  yield {
    work: `\`lsp\`, on the library’s longest runbook (${lines} lines)`,
    ours: `diagnostics ${formatMs(typed)} after a key; completion in ${formatMs(completed)}`,
    ...{ baseline: '', ratio: '', target: `≤ ${MOST_MS} ms`, holds: Math.max(typed, completed) <= MOST_MS },
  }
}
