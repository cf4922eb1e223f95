// The tests that start no process, and need nothing to be compiled or downloaded.
import { defineConfig } from 'vitest/config'
import whole from '../vitest.config.js'

const include = [
  'test/{expect,run,runbook}/*.test.ts',
  'test/agents/generated.test.ts',
  'test/cells/{marker,process-tree}.test.ts',
  'test/diff/{changes,generated}.test.ts',
  'test/lint/{ignores,properties,rules}.test.ts',
  'test/plain/{doubts,finding,reading}.test.ts',
  'test/runner/socket-viewer.test.ts',
  'test/secrets/{masker,setters}.test.ts',
  'test/site/article.test.ts',
]

// Some tests in these run the command.
const exclude = ['test/expect/{json,versions}.test.ts', 'test/run/batches.test.ts']

export default defineConfig({ ...whole, test: { ...whole.test, include, exclude } })
