import { DATA_ELEMENT, type PasteData } from '../../paste/data.ts'
import type { RunnersRun } from '../../paste/open.ts'
import { drawing } from '../views/draw.ts'
import type { ShownCell } from '../views/parts.ts'
import { exchangeView, namedValuesView } from './exchange.ts'
import { PastePage } from './page.ts'
import { refusedView } from './refused.ts'
import { openingView } from './setup.ts'
import { keyOf } from './storage.ts'

/** Turns the article in `host` to copy and paste, and says whether it could. From here on, no server is needed. */
export function openPaste(host: HTMLElement, handedOver?: RunnersRun): boolean {
  const json = host.querySelector<HTMLElement>(DATA_ELEMENT)?.dataset.json
  if (!json) return false
  host.dataset.paste = ''
  // Copy and paste has its own form of each cell.
  document.querySelector('.sg-by-hand-switch')?.remove()
  void new DrawnPastePage(host, JSON.parse(json) as PasteData, keyOf(handedOver?.state.created.run)).open(handedOver)
  return true
}

/** Joins the page to its views. */
class DrawnPastePage extends PastePage {
  protected readonly draw = drawing(this)

  setupView(): unknown {
    return this.refused ? refusedView(this, this.refused) : openingView(this)
  }

  cellView(cell: ShownCell): unknown {
    return this.run && namedValuesView(this.run, cell)
  }

  controlsView({ attempt, status, stepRun, cell }: ShownCell): unknown {
    const { run } = this
    if (run && attempt && status === 'running') return exchangeView(this, run, attempt)
    const offered = this.isAborting ? undefined : run?.offered
    return run && offered && offered.cell.place === cell?.place && offered.key === stepRun?.key
      ? exchangeView(this, run, offered)
      : undefined
  }
}
