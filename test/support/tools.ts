import path from 'node:path'
import { howToGet, locate } from '../../scripts/tools/locate.ts'
import type { ToolName } from '../../scripts/tools/table.ts'

/** For `describe.skipIf(!hasTool(name))`. Under CI=true a missing tool is an error, never a skip. */
export function hasTool(name: ToolName) {
  if (locate(name)) return true
  if (process.env.CI === 'true') throw new Error(missing(name))
  process.stderr.write(`SKIPPING TESTS: ${missing(name)}\n`)
  return false
}

/** The path of a tool's program. Its other programs are in the same folder. */
export function toolPath(name: ToolName) {
  const program = locate(name)
  if (!program) throw new Error(missing(name))
  return program
}

/** The folders of these tools, as a PATH. */
export function pathOf(...names: ToolName[]) {
  return names.map((name) => path.dirname(toolPath(name))).join(path.delimiter)
}

function missing(name: ToolName) {
  return `${name} is missing. To get it: ${howToGet(name)}`
}
