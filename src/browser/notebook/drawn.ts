import type { ApprovalQuestion } from '../../report/request.ts'
import type { StepRun, RunState } from '../../run/state/state.ts'
import { drawing } from '../views/draw.ts'
import type { BarParts, ShownCell } from '../views/parts.ts'
import { approvalView } from './approval.ts'
import { barPartsOf } from './bar.ts'
import { changesView } from './changes.ts'
import { notifyDesktop } from './desktop.ts'
import { Notebook } from './notebook.ts'
import { outputView } from './output.ts'
import { proposalView } from './proposal.ts'
import { setupView } from './setup.ts'
import { shellView } from './shell.ts'

/** Joins the notebook to its views. */
export class DrawnNotebook extends Notebook {
  readonly #draw = drawing(this)

  setupView(state: RunState): unknown {
    return setupView(this, state)
  }

  cellView(cell: ShownCell): unknown {
    return this.link && outputView(this, this.link, cell, proposalView(this, cell))
  }

  controlsView(): undefined {
    // The notebook needs no controls here, because the operator answers a cell in its terminal.
  }

  override obstaclesView(state: RunState): unknown {
    return [shellView(this), changesView(this, state)]
  }

  override approvalView(state: RunState, stepRun: StepRun, question: ApprovalQuestion): unknown {
    return approvalView(this, state, stepRun, question)
  }

  barParts(): BarParts {
    return barPartsOf(this)
  }

  protected draw(): void {
    this.#draw()
    this.link?.outputs.sweep()
    this.check?.offerKeyboard()
    notifyDesktop(this)
  }
}
