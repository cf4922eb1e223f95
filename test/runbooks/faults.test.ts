// Every variant and fault of the library. LIBRARY=runbooks/NAME picks one folder.
import path from 'node:path'
import { expect, test } from 'vitest'
import { PROJECT, sandbox } from '../support/sandbox.ts'

const LIBRARY = path.resolve(PROJECT, process.env.LIBRARY ?? 'runbooks')

test(
  'every rehearsal passes, every fault is caught, and every check has a fault',
  { timeout: 15 * 60_000 },
  async () => {
    const { exit, stdout, stderr } = await sandbox().run(['rehearse', LIBRARY])
    expect(exit, stdout + stderr).toBe(0)
    expect(stdout).not.toContain('No fault exercises')
  },
)
