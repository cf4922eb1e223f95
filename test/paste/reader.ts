// Takes a runbook through copy and paste with a real shell and no page.
import { expect } from 'vitest'
import { assess } from '../../src/paste/assess.ts'
import { lookupIn } from '../../src/paste/context.ts'
import type { PasteData } from '../../src/paste/data.ts'
import { orderFor } from '../../src/paste/order.ts'
import { newProgress, record } from '../../src/paste/progress.ts'
import { setupText } from '../../src/paste/setup.ts'
import { partKey, Walk } from '../../src/paste/walk.ts'
import { parseRunbook } from '../../src/runbook/parse.ts'
import type { Cell, Step } from '../../src/runbook/plan.ts'
import { pasteData } from '../../src/site/paste-data.ts'
import { type Sandbox, sandbox } from '../support/sandbox.ts'
import { openShell, type ShellKind } from '../support/shell.ts'

export function dataOf(text: string, files: Record<string, string> = {}, name = 'book.mdx'): PasteData {
  const path = `/home/author/books/${name}`
  const { plan, diagnostics } = parseRunbook(text, path, (file) => files[file]!)
  expect(diagnostics.filter(({ severity }) => severity === 'error')).toEqual([])
  return JSON.parse(String(pasteData({ plan, path, readFile: (file) => files[file] }).properties.dataJson))
}

interface Options {
  kind?: ShellKind
  inputs?: Record<string, string>
  files?: Record<string, string>
  env?: Record<string, string>
}

export function startReader(text: string, options: Options = {}) {
  return startReaderOf(dataOf(text, options.files), sandbox(), options)
}

export async function startReaderOf(data: PasteData, box: Sandbox, { kind, inputs, env }: Options) {
  const progress = newProgress(data.plan, 'abc123', inputs)
  const walk = () => new Walk(data, progress)
  const newShell = async () => {
    const opened = await openShell(box, kind ?? { shell: 'bash', isBracketed: true }, env)
    await opened.setUp(setupText(data, progress.run, lookupIn(walk().context)))
    return opened
  }
  const shell = await newShell()
  const here = () => {
    const visit = walk().current!
    const { part } = visit.need as { part: number }
    return { key: partKey(visit, part), cell: (visit.node as Step).parts[part] as Cell, context: visit.context }
  }
  const order = () => orderFor(data, progress, here().cell, here().context)
  /** Moves on if the output proves the cell. */
  const pasteBack = (output: string) => {
    const { id, sent } = order()
    const assessment = assess(data.plan, order(), output, progress.failures?.[id])
    const { outcome, learned, inherited, attempt } = assessment
    if (outcome === 'failed') progress.failures = { [id]: attempt! }
    if (outcome === 'passed') record(progress, here().key, { status: 'passed', at: 0, id, sent, learned, inherited })
    return assessment
  }
  const next = async (where = shell) => pasteBack(await where.run(order().text))
  const finish = async () => {
    while (walk().current) {
      const output = await shell.run(order().text)
      expect(pasteBack(output), output.slice(-1500)).toMatchObject({ outcome: 'passed' })
    }
  }
  const override = () => {
    const { id } = order()
    record(progress, here().key, { status: 'overridden', at: 0, id: progress.failures?.[id] ? undefined : id })
  }
  return { box, data, progress, shell, newShell, walk, order, pasteBack, next, finish, override }
}
