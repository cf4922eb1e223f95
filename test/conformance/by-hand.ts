// Follows a runbook as a reader does who pastes the blocks of the by-hand view into bash.
import fs from 'node:fs'
import { expect } from 'vitest'
import { parseRunbook } from '../../src/runbook/parse.ts'
import type { PlanNode } from '../../src/plan/plan.ts'
import { quote } from '../../src/shell/quote.ts'
import { cellByHand, includeByHand, inputsByHand, loopByHand, setupByHand } from '../../src/site/article/by-hand.ts'
import { sandbox } from '../support/sandbox.ts'
import { openShell } from '../support/shell.ts'

export async function byHand(
  text: string,
  inputs: Record<string, string> = {},
  env?: Record<string, string>,
  files: Record<string, string> = {},
) {
  const box = sandbox()
  const { plan, diagnostics } = parseRunbook(text, 'book.mdx', (file) => files[file]!)
  expect(diagnostics.filter(({ severity }) => severity === 'error')).toEqual([])
  // The shell has zx already, so nothing has to be installed.
  box.write('bin/npm', '#!/bin/sh\n')
  fs.chmodSync(box.path('bin/npm'), 0o700)
  const shell = await openShell(box, { shell: 'bash', isBracketed: true }, { PATH: `${box.path('bin')}:/usr/bin:/bin` })
  const failures: Record<string, string> = {}

  async function paste(block: string, answer?: string) {
    shell.send(`${block}\necho "done $((6*7)) with $?"`)
    if (answer !== undefined) await shell.sees(/for this pass: $/).then(() => shell.type(`${answer}\r`))
    const shown = await shell.ended(/done 42 with \d+[^]*reader> /)
    return shown.includes('done 42 with 0') ? undefined : shown
  }

  async function follow(body: PlanNode[]) {
    for (const node of body) {
      if (node.kind === 'loop') {
        const [before, start, end] = loopByHand(node)
        await paste(before)
        for (const item of inputs[node.of]!.split('\n')) {
          await paste(start, item)
          await follow(node.body)
          await paste(end)
        }
      }
      if (node.kind === 'include') {
        const [before, after] = includeByHand(node)
        await paste(before)
        await follow(node.body)
        await paste(after)
      }
      for (const part of node.kind === 'step' ? node.parts : []) {
        const failure = part.kind === 'cell' && (await paste(cellByHand(part, '', plan)))
        if (!failure) continue
        failures[node.id] = failure
        break
      }
    }
  }

  const given = Object.entries(inputs).map(([name, value]) => `export ${name}=${quote(value)}`)
  const filled = inputsByHand(plan).replace(
    /^export (\w+)=''$/gm,
    (line, name) => given.find((each) => each.startsWith(`export ${name}=`)) ?? line,
  )
  await paste(setupByHand(plan, {}))
  await paste(filled || ':')
  await shell.passOn(env)
  await follow(plan.body)
  return { failures, read: (file: string) => box.read(file) }
}
