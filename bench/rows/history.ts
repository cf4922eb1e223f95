import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { HISTORY_PAGE } from '../../src/site/contract/routes.ts'
import { launchChromium } from '../../test/support/chromium.ts'
import { atMost, medians, type Result, type Sample, timed } from '../measure.ts'
import { fence, step, times } from '../texts.ts'
import { Workplace } from '../workplace.ts'

const MOST = 2

/** Fills a state folder with copies of one real run, each with an id and an input of its own. */
async function withRuns(count: number): Promise<Workplace> {
  const place = new Workplace()
  process.once('exit', () => place.dispose())
  const steps = times(8, (n) =>
    step(`s${n}`, fence('sh', 'echo "$NODE"'), fence('sh verify', 'echo up'), fence('expect', 'up')),
  )
  const file = place.write('book.mdx', `---\ninputs:\n  NODE: {}\n---\n\n${steps.join('\n')}`)
  await place.node(place.command, ['run', file, '--yes', '--input', 'NODE=node-0-a'])
  const [id = ''] = fs.readdirSync(place.path('state/runs'))
  const journal = fs.readFileSync(place.path(`state/runs/${id}/journal.jsonl`), 'utf8')
  times(count - 1, (n) => {
    const copy = `20200101-000000-${n.toString(16).padStart(6, '0')}`
    place.write(`state/runs/${copy}/journal.jsonl`, journal.replaceAll(id, copy).replaceAll('node-0-', `node-${n}-`))
  })
  return place
}

/** Gives the team each run of this state folder, as the end of a run would. */
function pushAll(place: Workplace): string {
  const repository = place.path('team.git')
  const commits = fs.readdirSync(place.path('state/runs')).map((id) => {
    const journal = fs.readFileSync(place.path(`state/runs/${id}/journal.jsonl`), 'utf8')
    const file = `M 100644 inline journal.jsonl\ndata ${Buffer.byteLength(journal)}\n${journal}`
    return `commit refs/stepgate/runs/${id}\ncommitter Stepgate <> 0 +0000\ndata 0\n${file}\n`
  })
  execFileSync('git', ['init', '--quiet', '--bare', repository])
  execFileSync('git', ['-C', repository, 'fast-import', '--quiet'], { input: commits.join('') })
  execFileSync('git', ['-C', repository, 'pack-refs', '--all'])
  return repository
}

export async function* history(): AsyncGenerator<Result> {
  const many = await withRuns(5000)
  const places = [many, await withRuns(50)]
  many.env.STEPGATE_TEAM = pushAll(many)
  await many.node(many.command, ['runs', '--team'])
  const lists = [['runs', '--team'], ['runs']].map((args) => () => timed(() => many.node(many.command, args)))
  yield atMost('`runs --team`, 5,000 runs, after the first fetch', 'local', 1, await medians(11, ...lists))
  delete many.env.STEPGATE_TEAM
  for (const args of [['runs'], ['runs', 'node-7-'], ['runs', '--json']]) {
    const sides = places.map((place) => () => timed(() => place.node(place.command, args)))
    yield atMost(`\`${args.join(' ')}\`, 5,000 stored runs`, '50', MOST, await medians(11, ...sides))
  }
  const browser = await launchChromium()
  const page = await browser.newPage()
  const served = await Promise.all(places.map((place) => place.serve('book.mdx')))
  const opening = served.map(({ server }): Sample => {
    return async () => {
      await page.goto('about:blank')
      return timed(() => page.goto(server.addressOf(HISTORY_PAGE)).then(() => page.waitForSelector('[data-run]')))
    }
  })
  yield atMost('The history page in Chromium, 5,000 stored runs', '50', MOST, await medians(7, ...opening))
  const searching = opening.map((open): Sample => {
    return async () => {
      await open()
      // This looks at each frame. A locator looks ever more rarely, and would add up to 100 ms.
      const isNarrowed = (): boolean => document.querySelectorAll('li[data-run]').length === 1
      return timed(() => page.fill('input[name=search]', 'node-7-').then(() => page.waitForFunction(isNarrowed)))
    }
  })
  yield atMost('A search in it', '50', MOST, await medians(7, ...searching))
  await browser.close()
}
