// Stands first on PATH for one call to a real program: it runs that program, and tells the runner how it answered.
import { spawn } from 'node:child_process'
import net from 'node:net'
import os from 'node:os'

/** An answer that is longer than this is no longer something to keep in a rehearsal file. */
const MOST_KEPT_BYTES = 1024 * 1024

const [socket = '', program = '', real = '', ...args] = process.argv.slice(2)
const { STEPGATE_RECORDING: label, ...env } = process.env
const child = spawn(real, args, { argv0: program, env, stdio: ['inherit', 'pipe', 'pipe'] })
const kept = { stdout: [] as Buffer[], stderr: [] as Buffer[] }
for (const name of ['stdout', 'stderr'] as const) {
  let size = 0
  child[name].on('data', (chunk: Buffer) => (size += chunk.length) <= MOST_KEPT_BYTES && kept[name].push(chunk))
  child[name].pipe(process[name], { end: false })
  // The program has to learn that its reader has gone, as it would without this relay.
  process[name].on('error', () => child.kill('SIGPIPE'))
}
// The terminal sends these two to the program as well.
for (const signal of ['SIGINT', 'SIGQUIT']) process.on(signal, () => undefined)
for (const signal of ['SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal))

child.on('error', (error) => {
  console.error(`${program}: ${error.message}`)
  process.exit(126)
})
child.on('exit', (code, signal) => {
  const exit = code ?? 128 + os.constants.signals[signal ?? 'SIGKILL']
  // A daemon that the program has left behind may hold its output open for ever.
  const patience = setInterval(() => {
    if (!process.stdout.writableNeedDrain) for (const stream of [child.stdout, child.stderr]) stream.destroy()
  }, 1000)
  child.on('close', () => {
    clearInterval(patience)
    const [stdout, stderr] = [kept.stdout, kept.stderr].map((chunks) => Buffer.concat(chunks).toString())
    process.exitCode = exit
    net
      .connect(socket)
      .on('error', () => undefined)
      .end(JSON.stringify({ label, program, args, stdout, stderr, exit }))
      .resume()
  })
})
