import path from 'node:path'
import { printable } from '../../../src/report/printable.ts'
import { jsonSchema } from '../../../src/runbook/front-matter/schema.ts'
import { quoteIfNeeded } from '../../../src/shell/quote.ts'
import { ENTRANCE, libraryFiles } from '../../init/library.ts'
import starter from '../../init/starter.mdx'
import { writeNew, type NewFile } from '../../init/write.ts'
import { EXIT } from '../terminal/exit.ts'

export interface InitFlags {
  from?: string
  schema?: boolean
}

const STARTER = 'first-runbook.mdx'

function filesFor(flags: InitFlags): NewFile[] {
  if (flags.from !== undefined) return libraryFiles(flags.from)
  if (!flags.schema) return [{ name: STARTER, content: Buffer.from(starter) }]
  return [{ name: 'stepgate.schema.json', content: Buffer.from(`${JSON.stringify(jsonSchema(), undefined, 2)}\n`) }]
}

function nextSteps(folder: string, { from }: InitFlags): string[] {
  const file = path.join(folder, from === undefined ? STARTER : path.join(from, ENTRANCE))
  const word = quoteIfNeeded(file.startsWith('-') ? `./${file}` : file)
  // A library runbook acts on real systems, so the first try is a rehearsal.
  const commands = from === undefined ? [`serve ${word}`, `run ${word}`] : [`plan ${word}`, `serve ${word} --rehearse`]
  return ['', 'Next:', ...[...commands, `lint ${word}`].map((command) => `  stepgate ${command}`)]
}

export function init(folder: string, flags: InitFlags): number {
  const files = filesFor(flags)
  const written = writeNew(folder, files)
  const tops = (some: NewFile[]): string =>
    [...new Set(some.map(({ name }) => path.join(folder, name.replace(/\/.*/, '/'))))].join(' and ')
  const outcome = written.length ? `Wrote ${tops(written)}` : `Already there, and unchanged: ${tops(files)}`
  console.log(printable([outcome, ...(flags.schema ? [] : nextSteps(folder, flags))].join('\n')))
  return EXIT.done
}
