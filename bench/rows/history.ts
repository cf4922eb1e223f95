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

export async function* history(): AsyncGenerator<Result> {
  const places = [await withRuns(5000), await withRuns(50)]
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
