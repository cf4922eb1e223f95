// Starts the detached runner from one script, whose bytecode is kept.
import { CACHE } from '../../bin/launcher/node.js'
import { runBundle } from './bytecode.ts'

runBundle(new URL('runner.cjs', import.meta.url), CACHE)
