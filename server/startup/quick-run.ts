// Starts a command from one script, whose bytecode is kept.
import { CACHE } from '../../bin/launcher/node.js'
import { runBundle } from './bytecode.ts'

runBundle(new URL('quick.cjs', import.meta.url), CACHE, process.argv[2])
