// Takes a runbook through copy and paste with a real shell and no page.
import { expect } from 'vitest'
// This lends Node's judge of CEL conditions, where the page has a worker.
import { judgeCel } from '../../server/system/time-limit.ts'
import type { PasteData } from '../../src/paste/data.ts'
import { startRun } from '../../src/paste/open.ts'
import { orderFor } from '../../src/paste/order.ts'
import { judgePasted, type Unproven } from '../../src/paste/outcome.ts'
import { reopenRun } from '../../src/paste/reopen.ts'
import type { PasteRun } from '../../src/paste/run.ts'
import { setupText } from '../../src/paste/setup.ts'
import { currentSteps, hasFailed } from '../../src/run/progress/status.ts'
import type { Request } from '../../src/run/protocol/messages.ts'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { pasteData } from '../../src/site/article/paste-data.ts'
import { sandbox, type Sandbox } from '../support/sandbox.ts'
import { openShell, type Shell, type ShellKind } from '../support/shell.ts'

export function dataOf(text: string, files: Record<string, string> = {}, name = 'book.mdx'): PasteData {
  const path = `/home/author/books/${name}`
  const { plan, diagnostics } = parseRunbook(text, path, (file) => files[file]!)
  expect(diagnostics.filter(({ severity }) => severity === 'error')).toEqual([])
  return JSON.parse(String(pasteData({ plan, text, path, readFile: (file) => files[file] }).properties.dataJson))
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

export async function startReaderOf(
  data: PasteData,
  box: Sandbox,
  options: Options,
  run = startRun(data, '/book/', options.inputs ?? {}),
) {
  const reader = new Reader(box, run, options)
  reader.shell = await reader.newShell()
  return reader
}

export class Reader {
  readonly box: Sandbox
  readonly #options: Options
  run: PasteRun
  shell!: Shell

  constructor(box: Sandbox, run: PasteRun, options: Options) {
    this.box = box
    this.run = run
    this.#options = options
    run.advance(judgeCel)
  }

  get current() {
    const { state, offered } = this.run
    return state.stepRuns.get(offered?.key ?? '') ?? currentSteps(state)[0]
  }

  /** What the browser would have in its storage. */
  get stored() {
    return JSON.stringify(this.run.progress)
  }

  async newShell(env = this.#options.env) {
    const { kind = { shell: 'bash', isBracketed: true } } = this.#options
    const shell = await openShell(this.box, kind, env)
    await shell.setUp(setupText(this.run))
    return shell
  }

  /** As the page does when it is loaded again, perhaps with another text. Returns the refusal, if any. */
  reload(data = this.run.data, reason?: string) {
    const run = reopenRun(data, JSON.parse(this.stored), reason)
    if ('refusal' in run) return run.refusal
    this.run = run
    this.run.advance(judgeCel)
  }

  /** By default about the current step. Returns the refusal, if any. */
  ask(type: Request['type'], more = {}) {
    const refusal = this.run.request({
      type,
      key: this.current?.key,
      pace: 'on',
      seen: this.run.state.seen,
      ...more,
    } as Request)
    this.run.advance(judgeCel)
    return refusal
  }

  #attempt() {
    const attempt = [...this.run.state.running].at(-1) ?? this.run.startOffered()
    if (!attempt)
      throw new Error(`No cell is offered: ${this.current?.message ?? JSON.stringify(this.current?.question)}`)
    return attempt
  }

  copy() {
    return orderFor(this.run, this.#attempt())
  }

  /** The cell's result. It is `open` where the attempt has not ended. */
  async pasteBack(output: string) {
    const attempt = this.#attempt()
    const finding = await judgePasted(this.run, attempt, output)
    const message = 'problem' in finding ? finding.problem : this.run.takeReceipt(attempt, finding)
    this.run.advance(judgeCel)
    return attempt.result ?? { outcome: 'open', message }
  }

  /** Pastes the cell into a shell that refuses it, and accepts that shell. Returns the refusal, if any. */
  async accept(shell: Shell) {
    const attempt = this.#attempt()
    const { otherShell } = (await judgePasted(this.run, attempt, await shell.run(this.copy()))) as Unproven
    const refusal = this.run.acceptShell(attempt, otherShell!, 'It has moved.')
    this.run.advance(judgeCel)
    this.shell = shell
    return refusal
  }

  /** Pastes the cell into a shell that has run no earlier one, and answers that it is for the same target. */
  async runInSameShell() {
    this.shell.send(this.copy())
    await this.shell.sees('as they were? [y/N]')
    this.shell.type('y\r')
    return this.shell.ended()
  }

  async next(shell = this.shell) {
    return this.pasteBack(await shell.run(this.copy()))
  }

  /** Goes on until the run ends, or needs a person. */
  async finish() {
    while (this.run.offered || this.run.state.running.size) {
      const output = await this.shell.run(this.copy())
      expect(await this.pasteBack(output), output.slice(-1500)).toMatchObject({ outcome: 'passed' })
    }
    expect(this.current?.message).toBeUndefined()
  }

  /** Accepts the cell that has failed, or else goes on without the proof of the next. */
  override(values = {}) {
    if (hasFailed(this.current!)) expect(this.ask('override', { reason: 'next' })).toBeUndefined()
    else this.run.goOnWithoutProof(this.#attempt(), 'next', values)
    this.run.advance(judgeCel)
  }
}
