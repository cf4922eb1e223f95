#!/usr/bin/env node
// Plain JavaScript, because it has to start on a Node that is too old for the rest.
import { launch } from './launcher/launch.js'

/** @type {Map<string | undefined, import('./launcher/setup.js').Part[]>} */
const PAGE_PARTS = new Map([
  ['serve', ['browser', 'app']],
  ['build', ['browser', 'site']],
])
const QUICK = ['run', 'resume', 'abort', 'runs', 'report', 'request', 'note', 'plan']
const args = process.argv.slice(2)
const entry = QUICK.includes(args[0] ?? '') ? 'quick' : 'main'
await launch(`dist/cli/${entry}.js`, args, ['cli', ...(PAGE_PARTS.get(args[0]) ?? [])])
