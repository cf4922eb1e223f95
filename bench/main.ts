// `npm run bench [-- NAME...]`: measures each row beside its baseline, and prints a Markdown table.
import os from 'node:os'
import { cel } from './rows/cel.ts'
import { cells, scale, zx } from './rows/cells.ts'
import { editor } from './rows/editor.ts'
import { fleet } from './rows/fleet.ts'
import { history } from './rows/history.ts'
import { flood, throughput } from './rows/output.ts'
import { build, serve } from './rows/pages.ts'
import { rehearse } from './rows/rehearse.ts'
import { upkeep } from './rows/upkeep.ts'
import { Workplace } from './workplace.ts'

const ROWS = { cells, scale, zx, throughput, flood, cel, fleet, serve, history, build, editor, upkeep, rehearse }

const asked = process.argv.slice(2)
const unknown = asked.filter((name) => !Object.hasOwn(ROWS, name))
if (unknown.length) {
  console.error(`Expected one of ${Object.keys(ROWS).join(', ')}; found ${unknown.join(', ')}.`)
  process.exit(2)
}

const place = new Workplace()
process.once('exit', () => place.dispose()).once('SIGINT', () => process.exit(130))
console.log(`Node ${process.version}, ${os.type()} ${os.arch()}, ${os.availableParallelism()} cores\n`)
console.log('| Work | Stepgate | Baseline | Ratio | Target | Met |\n| --- | --- | --- | --- | --- | --- |')
for (const [name, rows] of Object.entries(ROWS)) {
  if (asked.length && !asked.includes(name)) continue
  for await (const { work, ours, baseline, ratio, target, holds } of rows(place)) {
    console.log(`| ${[work, ours, baseline, ratio, target, holds ? 'yes' : 'no'].join(' | ')} |`)
  }
}
process.exit(0)
