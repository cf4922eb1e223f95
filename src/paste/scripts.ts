import cell from '../shell/paste/cell.bash'
import prelude from '../shell/prelude.bash'
import { quote } from '../shell/quote.ts'
import { RUN_CELL } from '../shell/script.ts'
import { NOT_CARRIED } from '../shell/snapshot.ts'

/** The files, by name, with which a cell runs where there is no runner: pasted, or by hand. */
export const CELL_FILES = {
  'cell.bash': `${prelude}__sg_not_carried=${quote(NOT_CARRIED)}\n${cell}`,
  run: `${RUN_CELL}\n`,
}
