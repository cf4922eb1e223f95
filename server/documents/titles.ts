import fs from 'node:fs'
import { includedFiles } from '../../src/runbook/included-files.ts'
import { parseRunbook } from '../../src/runbook/parse.ts'
import type { Plan } from '../../src/plan/plan.ts'
import { Source } from '../../src/runbook/source/source.ts'
import { readYaml } from '../../src/runbook/front-matter/yaml-field.ts'
import { readIncluded } from '../system/user-file.ts'

type PageTitle = Pick<Plan, 'title' | 'description'> & { includes?: string[] }

/** Names pages by parsing only how they open, so that a large folder need not be parsed to show one page of it. */
export class PageTitles {
  readonly #known = new Map<string, { stamp: string; naming: PageTitle }>()

  at(file: string, name: string): PageTitle {
    const stats = fs.statSync(file, { throwIfNoEntry: false })
    const stamp = `${stats?.size} ${stats?.mtimeMs} ${stats?.ino}`
    const known = this.#known.get(file)
    const naming = known?.stamp === stamp ? known.naming : readPage(file, name)
    this.#known.set(file, { stamp, naming })
    return naming
  }
}

function readPage(file: string, name: string): PageTitle {
  let text
  try {
    text = readIncluded(file)
  } catch {
    // The file cannot be read, and its own page says why.
    return { title: name }
  }
  return { ...readTitle(text, name), includes: includedFiles(text, name) }
}

function readTitle(text: string, name: string): PageTitle {
  const front = text.startsWith('---\n') ? text.slice(4, text.indexOf('\n---\n') + 1) : ''
  const fields = readYaml(new Source(front, name), 'front matter', front, 2).fields()
  const title = fields.get('title')?.text()?.trim()
  if (title) return { title, description: fields.get('description')?.text() }
  // Only the text up to the first line that may be a heading is parsed.
  const heading = /^#+ .*$/m.exec(text.slice(front.length))
  const { plan } = parseRunbook(heading ? text.slice(0, front.length + heading.index + heading[0].length) : text, name)
  return { title: plan.title, description: plan.description }
}
