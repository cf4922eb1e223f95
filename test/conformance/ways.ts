// The four ways in which a runbook's cells reach a shell, behind one interface.
import fs from 'node:fs'
import path from 'node:path'
import { afterAll, beforeAll, describe } from 'vitest'
import { hasFailed } from '../../src/run/progress/status.ts'
import { startReader } from '../paste/reader.ts'
import { hasSshd, startSshd, type Sshd } from '../remote/sshd.ts'
import { sandbox } from '../support/sandbox.ts'
import { hasTool, toolPath } from '../support/tools.ts'
import { byHand } from './by-hand.ts'

export interface Outcome {
  /** By step id: why it failed. Each failure is overridden, so that one run tries many cases. */
  failures: Record<string, string>
  read(file: string): string | undefined
}

export interface Way {
  /** Whether cells run on this machine, and so pass variables on. */
  isLocal: boolean
  /** Whether anything but the exit code is judged. By hand, the reader does that. */
  isJudged: boolean
  /** What a runbook's text and the runner's environment need, for a run of the test's own to reach the host. */
  onHost?(text: string): string
  env?(): NodeJS.ProcessEnv
  /** `env` is exported in the shell that the cells start from, which over SSH is the host's too. */
  follow(text: string, inputs?: Record<string, string>, env?: Record<string, string>): Promise<Outcome>
}

async function byRunner(text: string, inputs: Record<string, string> = {}, env: NodeJS.ProcessEnv = {}) {
  const box = sandbox()
  box.write('book.mdx', text)
  box.write('inputs.json', JSON.stringify(inputs))
  // It needs a process of its own for its environment, but one is enough for all the failures.
  const { exit, stdout, stderr } = await box.startNode([path.join(import.meta.dirname, 'overriding.js')], env).done
  if (exit !== 0) throw new Error(stderr)
  const failures: Outcome['failures'] = JSON.parse(stdout)
  return { failures, read: (file: string) => box.read(file) }
}

async function byPasting(text: string, inputs?: Record<string, string>, env?: Record<string, string>) {
  const reader = await startReader(text, { inputs })
  await reader.shell.passOn(env)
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
  inEachJudgedWay(define)
  describe('by hand', () => define({ isLocal: true, isJudged: false, follow: byHand }))
}

export function inEachJudgedWay(define: (way: Way) => void) {
  describe('locally', () => define({ isLocal: true, isJudged: true, follow: byRunner }))
  describe('pasted', () => define({ isLocal: true, isJudged: true, follow: byPasting }))

  describe.skipIf(!hasTool('bash-old'))('locally, in the oldest bash that is accepted', () => {
    const PATH = () => `${path.dirname(toolPath('bash-old'))}:${process.env.PATH}`
    define({
      isLocal: true,
      isJudged: true,
      follow: (text, inputs, env) => byRunner(text, inputs, { ...env, PATH: PATH() }),
    })
  })

  describe.skipIf(!hasSshd())('over SSH', () => {
    let sshd: Sshd
    beforeAll(async () => void (sshd = await startSshd()))
    afterAll(() => sshd?.stop())
    const onHost = (text: string) => text.replace(/^```(sh|sql|awk)\b/gm, '$& host=node')
    define({
      isLocal: false,
      isJudged: true,
      onHost,
      env: () => ({ PATH: sshd.PATH }),
      async follow(text, inputs, env = {}) {
        fs.writeFileSync(
          sshd.file('environment'),
          Object.entries(env)
            .map((pair) => pair.join('='))
            .join(' '),
        )
        fs.chmodSync(sshd.file('environment'), 0o644)
        const { failures } = await byRunner(onHost(text), inputs, {
          ...env,
          PATH: sshd.PATH,
        })
        return { failures, read: sshd.read }
      },
    })
  })
}
