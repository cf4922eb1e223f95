// Finds what the shell said about one cell in whatever the reader selected. Only the receipt counts: it has the streams
// apart and every byte as it was, while the text around it has prompts, the echoed command and wrapped lines.
import { cleanOutput } from '../expect/output/text.ts'
import type { Output } from '../expect/output/verdict.ts'
import type { Contexts, Shell, ShellValue } from '../plan/plan.ts'
import { checksum } from '../plan/checksum.ts'

export interface Try {
  status: number
  /** Both times are in whole seconds. */
  began: number
  ended: number
  /** When it ended by the shell's clock, in seconds since 1970. A shell that a release set up does not say. */
  clock?: number
  /** Words with which the shell, or `near.bash`, described this try, such as `late` or `interrupted`. */
  flags: string[]
  output: Output
}

/** A variable that the cell changed. Its value is given only where the page asked for it, and is masked. */
export interface Change {
  name: string
  value: string
  flags: string[]
}

export interface Receipt {
  /** How often this copied text has been run, this time included. */
  runs: number
  /** The tries since the last one that failed in the shell. */
  tries: Try[]
  changes: Change[]
  /** What a zx cell ran in its last try. */
  commands: string[]
  /** The values that the reader's own environment has for the variables that the page needs. */
  environment: Record<string, string>
  /** The remembered variables that the page did not know, as the run's first cell found them. */
  was: Shell
  /** Those that differ in this shell. If there is one, the cell has not run, and there is no try. */
  is: Shell
  /**
   * The contexts, if the shell has read any: as the run's folder `first` saw them, as the cell `followed` and `left` them,
   * and as something else has `switched` them meanwhile. Where one `was` another than it `is`, the cell has not run.
   */
  contexts: Partial<Record<'first' | 'followed' | 'left' | 'switched' | 'was' | 'is', Contexts>>
  /** Where an action's folders lead, if that is through a link. The one that it began in has no name. */
  links: Record<string, string>
  /** The new working folder, if the cell has moved. */
  cwd?: string
  /** What bash said, where it found a syntax error. */
  complaint?: string
}

/** `isBare` is output with no trace of a receipt, and `isInFile` a receipt that was too long for the screen. */
export type Reading = { receipt: Receipt } | { problem: string; isBare?: boolean; isInFile?: boolean }

const MARK = /\[stepgate(\d+)(begins|refused|receipt|saved)\]/g
const RECEIPT = /^([\w+/=]+)\[stepgate\d+ends:exit\d+,check(\d+)\]/

export async function readReceipt(pasted: string, ticket: string): Promise<Reading> {
  // A terminal may break or pad a line anywhere.
  const text = cleanOutput(pasted).replace(/\s+/g, '')
  const marks = [...text.matchAll(MARK)]
  const last = marks.findLast(([, each]) => each === ticket)
  if (!last) return withoutMark(text, marks.length > 0)
  if (last[2] === 'refused') return { problem: 'Your shell refused to run the cell, and said why in the terminal.' }
  if (last[2] === 'saved') {
    const problem = 'The receipt is in the file that the terminal names. Choose that file, or paste its text.'
    return { problem, isInFile: true }
  }
  const [, payload, sum] = RECEIPT.exec(text.slice(last.index + last[0].length)) ?? []
  if (last[2] === 'begins' || payload === undefined) {
    return { problem: `This is cut short. Wait for the line “[stepgate ${ticket} ends: …]”, and select down to it.` }
  }
  const receipt = checksum(payload) === sum ? decode(await unpack(payload), ticket) : undefined
  return receipt ? { receipt } : { problem: 'The receipt is damaged or incomplete. Select it again.' }
}

function withoutMark(text: string, hasOthers: boolean): Reading {
  if (/stepgate_cell:(command)?notfound|notfound:stepgate_cell|setupforanotherrun/.test(text)) {
    return { problem: 'This shell is not set up. Paste the first block into it, then the cell again.' }
  }
  if (hasOthers) return { problem: 'This is the output of another cell, or of an earlier attempt at this one.' }
  const problem =
    'There is no whole receipt here, so the exit code is unknown and nothing is proven. ' +
    'Select from the line “[stepgate … begins]” to the line “[stepgate … ends: …]”.'
  return { problem, isBare: !/stepgate_cell|\[stepgate/.test(text) }
}

function unpack(payload: string): Promise<string> {
  const bytes = Uint8Array.from(atob(payload), (character) => character.charCodeAt(0))
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).text()
}

/** After the ticket and the count of runs come entries of three fields: words, a name and a text. */
function decode(text: string, ticket: string): Receipt | undefined {
  const [named, runs, ...fields] = text.split('\0').slice(0, -1)
  const receipt: Receipt = {
    runs: Number(runs),
    tries: [],
    changes: [],
    commands: [],
    environment: {},
    was: {},
    is: {},
    contexts: {},
    links: {},
  }
  while (fields.length) {
    const [words = '', name = '', value = ''] = fields.splice(0, 3)
    const [kind, ...flags] = words.split(' ')
    // A try gives only the streams that differ from those of the one before.
    const output = receipt.tries.at(-1)?.output ?? { stdout: '', stderr: '', both: '' }
    const [status = NaN, began = 0, ended = 0, clock] = kind === 'try' ? value.split(' ').map(Number) : []
    if (kind === 'try') receipt.tries.push({ status, began, ended, clock, flags, output: { ...output } })
    else if (kind === 'stream') Object.assign(output, { [name]: value })
    else if (kind === 'changed') receipt.changes.push({ name, value, flags })
    else if (kind === 'link') receipt.links[name] = value
    else if (kind === 'command') receipt.commands.push(value)
    else if (kind === 'was' || kind === 'is') receipt[kind][name] = shellValueOf(value)
    else if (kind === 'context')
      Object.assign((receipt.contexts[flags[0] as keyof Receipt['contexts']] ??= {}), name && { [name]: value })
    else if (flags.includes('masked')) continue
    else if (kind === 'environment') receipt.environment[name] = value
    else if (kind === 'cwd' || kind === 'complaint') receipt[kind] = value
  }
  return named === ticket && (receipt.tries.length || Object.keys({ ...receipt.is, ...receipt.contexts.is }).length)
    ? receipt
    : undefined
}

/** A value is in quotes, so that an empty one differs from none. */
function shellValueOf(quoted: string): ShellValue {
  const text = quoted.slice(1, -1)
  return quoted ? (/\[secret[\],]/.test(text) ? { masked: text } : text) : null
}
