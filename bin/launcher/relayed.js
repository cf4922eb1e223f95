// Runs a script for a launcher whose own Node is too old, and dies with that launcher.
import net from 'node:net'
import { runHere } from './launch.js'

// A launcher cannot pass on SIGKILL, and a run must not go on acting after it. This pipe closes however the launcher ends.
new net.Socket({ fd: 3, writable: false })
  .on('close', () => process.kill(process.pid, 'SIGKILL'))
  .resume()
  .unref()
const [file = '', ...args] = process.argv.slice(2)
await runHere(file, args)
