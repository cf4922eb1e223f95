// The three ways in which a runbook's cells reach a shell, behind one interface.
import path from 'node:path'
import { afterAll, beforeAll, describe } from 'vitest'
import { hasFailed } from '../../src/run/progress/status.ts'
import { startReader } from '../paste/reader.ts'
import { hasSshd, startSshd, type Sshd } from '../remote/sshd.ts'
import { sandbox } from '../support/sandbox.ts'
import { hasTool, toolPath } from '../support/tools.ts'

export interface Outcome {
  /** By step id: why it failed. Each failure is overridden, so that one run tries many cases. */
  failures: Record<string, string>
  read(file: string): string | undefined
}

export interface Way {
  /** Whether cells run on this machine, and so pass variables on. */
  isLocal: boolean
  follow(text: string, inputs?: Record<string, string>): Promise<Outcome>
}

async function byRunner(text: string, inputs: Record<string, string> = {}, env: NodeJS.ProcessEnv = {}) {
  const box = sandbox()
  const failures: Outcome['failures'] = {}
  box.write('inputs.json', JSON.stringify(inputs))
  let result = await box.runText(text, ['--inputs', 'inputs.json', '--confirm-all'], env)
  while (result.exit === 1) {
    const { id, key, message } = result.summary.steps.find(({ status }) => status === 'failed')
    failures[id] = message
    result = await box.json(['resume', result.id, '--yes', '--confirm-all', '--step', key, '--override', 'next'], env)
  }
  if (result.exit !== 0) throw new Error(result.stderr)
  return { failures, read: (file: string) => box.read(file) }
}

async function byPasting(text: string, inputs?: Record<string, string>, env?: Record<string, string>) {
  const reader = await startReader(text, { inputs, env })
  const failures: Outcome['failures'] = {}
  for (let stepRun; (stepRun = reader.current);) {
    if (stepRun.question) reader.ask(stepRun.question.kind as 'attest' | 'type', stepRun.question)
    else if (!hasFailed(stepRun)) await reader.next()
    else {
      failures[stepRun.step.id] = stepRun.message!
      reader.override()
    }
  }
  return { failures, read: (file: string) => reader.box.read(file) }
}

export function inEachWay(define: (way: Way) => void) {
  describe('locally', () => define({ isLocal: true, follow: byRunner }))
  describe('pasted', () => define({ isLocal: true, follow: byPasting }))

  describe.skipIf(!hasTool('bash-old'))('locally, in the oldest bash that is accepted', () => {
    const PATH = () => `${path.dirname(toolPath('bash-old'))}:${process.env.PATH}`
    define({ isLocal: true, follow: (text, inputs) => byRunner(text, inputs, { PATH: PATH() }) })
  })

  describe.skipIf(!hasSshd())('over SSH', () => {
    let sshd: Sshd
    beforeAll(async () => void (sshd = await startSshd()))
    afterAll(() => sshd?.stop())
    define({
      isLocal: false,
      async follow(text, inputs) {
        const { failures } = await byRunner(text.replace(/^```(sh|sql|awk)\b/gm, '$& host=node'), inputs, {
          PATH: sshd.PATH,
        })
        return { failures, read: sshd.read }
      },
    })
  })
}
