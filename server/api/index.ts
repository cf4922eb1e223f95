// The API for programs. Each command imports the one file that it needs, so that none loads the others.
import { Refusal } from '../system/refusal.ts'
import type * as Declared from './declared.d.ts'
import { lint } from './lint.ts'
import { parse } from './parse.ts'
import { create, open, run } from './run.ts'
import { listRuns, readRun } from './stored.ts'
import { limitPatterns } from '../system/time-limit.ts'

limitPatterns()

export default { Refusal, parse, lint, create, open, run, readRun, listRuns } satisfies typeof Declared
