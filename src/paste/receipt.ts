/**
 * Finds what the shell said about one cell in whatever the reader selected. Only the receipt counts: it has the
 * streams apart and every byte as it was, while the text around it has prompts, the echoed command and wrapped lines.
 */
import { cleanOutput } from '../expect/clean.ts'
import { checksum } from './checksum.ts'

export interface Try {
  status: number
  /** In whole seconds. */
  began: number
  ended: number
  flags: string[]
  stdout: string
  stderr: string
  both: string
  unread?: string
}

export interface Receipt {
  /** How often this copied text has been run, this time included. */
  attempt: number
  /** Those since the last one that failed in the shell. */
  tries: Try[]
  /** `null` is one that holds a secret, and `undefined` one that is not set. */
  values: Record<string, string | null | undefined>
  /** Those whose value the reader's shell had already. */
  inherited: string[]
}

export type Reading = { receipt: Receipt } | { problem: string; isBare?: boolean }

const MARK = /\[stepgate(\d+)(begins\]|refused\]|receipt\])/g
const RECEIPT = /^([\w+/=]+)\[stepgate\d+ends:exit\d+,check(\d+)\]/
const TRY_FIELDS = 7

export function readReceipt(pasted: string, id: string): Reading {
  // A terminal may break or pad a line anywhere.
  const text = cleanOutput(pasted).replace(/\s+/g, '')
  const marks = [...text.matchAll(MARK)]
  const last = marks.findLast(([, each]) => each === id)
  if (!last) return withoutMark(text, marks.length > 0)
  if (last[2] === 'refused]') {
    const why = text.startsWith('Thecellhasasyntaxerror', last.index + last[0].length) ? ' for a syntax error' : ''
    return { problem: `Your shell refused to run the cell${why}, and said why in the terminal.` }
  }
  const [, payload, sum] = RECEIPT.exec(text.slice(last.index + last[0].length)) ?? []
  if (last[2] === 'begins]' || payload === undefined) {
    return { problem: `This is cut short. Wait for the line “[stepgate ${id} ends: …]”, and select down to it.` }
  }
  const receipt = checksum(payload) === sum ? decode(payload, id) : undefined
  return receipt ? { receipt } : { problem: 'The receipt is damaged or incomplete. Select it again.' }
}

function withoutMark(text: string, hasOthers: boolean): Reading {
  if (/stepgate_cell:(command)?notfound|notfound:stepgate_cell/.test(text)) {
    return { problem: 'This shell is not set up. Paste the first block into it, then the cell again.' }
  }
  if (hasOthers) return { problem: 'This is the output of another cell, or of an earlier copy of this one.' }
  const problem =
    'There is no whole receipt here, so the exit code is unknown and nothing is proven. ' +
    'Select from the line “[stepgate … begins]” to the line “[stepgate … ends: …]”.'
  return { problem, isBare: !/stepgate_cell|\[stepgate/.test(text) }
}

function decode(payload: string, id: string): Receipt | undefined {
  const bytes = Uint8Array.from(atob(payload), (character) => character.charCodeAt(0))
  const fields = new TextDecoder().decode(bytes).split('\0').slice(0, -1)
  if (fields.shift() !== id) return undefined
  const receipt: Receipt = { attempt: Number(fields.shift()), tries: [], values: {}, inherited: [] }
  for (let kind; (kind = fields.shift());) {
    if (kind === 'try') {
      const [status, began, ended, flags = '', stdout = '', stderr = '', both = ''] = fields.splice(0, TRY_FIELDS)
      const times = { began: Number(began), ended: Number(ended) }
      receipt.tries.push({ status: Number(status), ...times, flags: flags.split(' '), stdout, stderr, both })
      continue
    }
    const name = fields.shift() ?? ''
    if (kind === 'unread') {
      Object.assign(receipt.tries.at(-1) ?? {}, { unread: name })
      continue
    }
    receipt.values[name] = kind === 'hidden' ? null : kind === 'unset' ? undefined : fields.shift()
    if (kind === 'inherited') receipt.inherited.push(name)
  }
  return receipt.tries.length ? receipt : undefined
}
