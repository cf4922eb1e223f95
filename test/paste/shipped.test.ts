import fs from 'node:fs'
import path from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { inputsOf, readScript } from '../../server/rehearsal/script.ts'
import { buildStage } from '../../server/rehearsal/stage.ts'
import type { PasteData } from '../../src/paste/data.ts'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { cellsOf } from '../../src/plan/plan.ts'
import { pasteData } from '../../src/site/article/paste-data.ts'
import { PROJECT, sandbox } from '../support/sandbox.ts'
import { startReaderOf } from './reader.ts'

const readFile = (file: string) => fs.readFileSync(file, 'utf8')

/** A shell that has only the rehearsal's stand-ins on its PATH. */
async function startOnStage(file: string) {
  const box = sandbox()
  vi.stubEnv('STEPGATE_HOME', box.home)
  onTestFinished(() => void vi.unstubAllEnvs())
  const script = readScript(file)
  const { rehearsal, work, localise } = buildStage(
    { ...script, tools: [...script.tools, 'cksum', 'fold', 'grep', 'gzip', 'mkfifo', 'od'] },
    undefined,
  )
  const { plan } = parseRunbook(readFile(file), file, readFile)
  const data: PasteData = JSON.parse(
    String(pasteData({ plan, text: readFile(file), path: file, readFile }).properties.dataJson),
  )
  // Stand-ins change with each call, not with the clock.
  for (const cell of cellsOf(data.plan)) if (cell.within) Object.assign(cell, { every: '100ms', stable: undefined })
  const inputs = localise(inputsOf(script))
  return startReaderOf(data, Object.assign(box, { work }), { inputs, env: rehearsal.env })
}

test.for([
  ['talos-upgrade/index.mdx', ['baseline', 'plan-baseline']],
  ['nixos-to-talos-rebuild/freeze.mdx', ['volumes', 'writers', 'database']],
  ['typhoon-cluster/index.mdx', ['image', 'cluster']],
] as const)(
  '%s goes to its end by copy and paste, against its stand-ins',
  { timeout: 300_000 },
  async ([name, steps]) => {
    const file = path.join(PROJECT, 'runbooks', name)
    const reader = await startOnStage(file)
    for (await reader.finish(); reader.current; await reader.finish()) {
      const { kind, ...answer } = reader.current.question!
      expect(reader.ask(kind as 'attest' | 'type', answer)).toBeUndefined()
    }
    expect(reader.run.state.attempts.map(({ step }) => step.id)).toEqual(expect.arrayContaining([...steps]))
  },
)
