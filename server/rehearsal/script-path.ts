import path from 'node:path'

export function scriptPathOf(runbook: string): string {
  const { dir, name } = path.parse(runbook)
  return path.join(dir, name === 'index' ? 'rehearsal.yaml' : `${name}.rehearsal.yaml`)
}
