import fs from 'node:fs'
import net from 'node:net'
import path from 'node:path'
import type { Actor } from '../../../src/run/state/events.ts'
import { runFolder } from '../../store/home.ts'
import { takeOwnership } from '../../store/owner.ts'
import { Runner } from '../runner.ts'

/** macOS allows a Unix socket's path 104 bytes, and Linux 108. */
const MAX_SOCKET_PATH_BYTES = 100

export interface OwnedRun {
  runner: Runner
  close(): Promise<void>
}

/** Makes this process the run's runner, and lets viewers in. Returns nothing if another process already is. */
export async function ownRun(id: string, via: Actor['via'], isCommand: boolean): Promise<OwnedRun | undefined> {
  const beside = path.join(runFolder(id), 'socket')
  const shortFolder = Buffer.byteLength(beside) > MAX_SOCKET_PATH_BYTES ? fs.mkdtempSync('/tmp/stepgate-') : undefined
  const socket = shortFolder ? path.join(shortFolder, 'socket') : beside
  const giveUp = takeOwnership(id, { socket, isCommand })
  const release = (): void => {
    if (shortFolder) fs.rmSync(shortFolder, { recursive: true, force: true })
    giveUp?.()
  }
  if (!giveUp) return void release()
  try {
    const runner = new Runner(id, via)
    await runner.prepare()
    const stopListening = await listenForViewers(socket, runner)
    return {
      runner,
      async close() {
        await runner.close()
        stopListening()
        release()
      },
    }
  } catch (error) {
    release()
    throw error
  }
}

async function listenForViewers(socket: string, runner: Runner): Promise<() => void> {
  const connections = new Set<net.Socket>()
  // Most runs in CI never have a viewer, so the code for one is loaded on the first connection.
  const server = net.createServer({ pauseOnConnect: true }, (connection) => {
    connections.add(
      connection.on('close', () => connections.delete(connection)).on('error', () => connection.destroy()),
    )
    void import('./accept.ts').then(({ acceptViewer }) => acceptViewer(connection, runner))
  })
  fs.rmSync(socket, { force: true })
  await new Promise<void>((resolve, reject) => server.once('error', reject).listen(socket, resolve))
  return () => {
    server.close()
    for (const connection of connections) connection.destroySoon()
  }
}
