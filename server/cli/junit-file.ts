import fs from 'node:fs'
import path from 'node:path'
import { errorCode, Refusal } from '../refusal.ts'

/** Emptied before anything runs: a bad path is refused in time, and an earlier run's results are never left. */
export function prepareJunit(file: string): void {
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true })
    fs.writeFileSync(file, '')
  } catch (error) {
    throw new Refusal(`--junit cannot write to ${file} (${errorCode(error)}).`)
  }
}

export async function writeJunit(file: string, id: string): Promise<void> {
  const [{ junitReport }, { readRecord }] = await Promise.all([
    import('../../src/report/junit.ts'),
    import('../store/record.ts'),
  ])
  fs.writeFileSync(file, junitReport(readRecord(id)))
}
