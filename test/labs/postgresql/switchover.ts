// The switchover runbook, in a sandbox whose ssh leads to the lab's host.
import path from 'node:path'
import type { ToolName } from '../../../scripts/tools/table.ts'
import type { Sshd } from '../../remote/sshd.ts'
import { bench } from '../bench.ts'

export const RUNBOOK = 'postgresql-switchover/index.mdx'

export function switchover(sshd: Sshd, tools: ToolName[] = []) {
  const { box, run, sh } = bench(['postgresql', ...tools])
  box.env.PATH = [path.join(sshd.root, 'bin'), box.env.PATH].join(path.delimiter)
  return {
    box,
    sh,
    run: (inputs: Record<string, string>, answers?: string[]) => run(RUNBOOK, inputs, answers),
    rollBack: (id: string) => box.run(['abort', id, '--rollback', '--yes', '--reason', 'A check has failed.']),
  }
}

/** The step at which a run has failed, with its message and the titles of the remedies that came forward. */
export function failure({ summary }: { summary: { steps: { status: string }[] } }) {
  return summary.steps.find(({ status }) => status === 'failed')
}
