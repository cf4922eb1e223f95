import { fork } from 'node:child_process'
import net from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { WebSocket } from 'ws'
import type { Actor } from '../../../src/run/state/events.ts'
import { nodeCommand } from '../../startup/node-command.ts'
import { stateHome } from '../../store/home.ts'
import { isElsewhere, liveOwner, ownerFolder } from '../../store/owner.ts'
import { requireRun } from '../../store/runs.ts'
import { viewerPath } from '../../system/actor.ts'
import { Refusal } from '../../system/refusal.ts'

/** A runner that is just starting or leaving does not answer for a moment. */
export const PATIENCE_MS = 30_000

/** A socket to the run's runner, which is started if there is none. It is paused: add listeners, then resume it. */
export function connectRunner(id: string, via: Actor['via']): Promise<WebSocket> {
  return reachRunner(id, via, (path) => openWebSocket(path, via))
}

/** Starts the run's runner if there is none, and tries `open` on its Unix socket until that gives a connection. */
export async function reachRunner<Connection>(
  id: string,
  via: Actor['via'],
  open: (path: string) => Promise<Connection | undefined>,
): Promise<Connection> {
  for (const end = performance.now() + PATIENCE_MS; performance.now() < end;) {
    const owner = liveOwner(id)
    if (!owner) {
      // A check is no stored run, so it can be reached only while it has its runner.
      await startRunner(requireRun(id), via)
      continue
    }
    if (isElsewhere(owner)) {
      throw new Refusal(
        `Run ${id} is in the hands of ${owner.host}. Go on there or, if that machine is gone, remove ${ownerFolder(id)}.`,
      )
    }
    const connection = await open(owner.socket)
    if (connection) return connection
    await sleep(25)
  }
  throw new Refusal(`The runner of ${id} (process ${liveOwner(id)?.pid}) does not answer.`)
}

function openWebSocket(path: string, via: Actor['via']): Promise<WebSocket | undefined> {
  return new Promise((resolve) => {
    const options = { createConnection: () => net.connect(path), handshakeTimeout: PATIENCE_MS, maxPayload: 0 }
    const socket = new WebSocket(`ws://runner${viewerPath(via)}`, options)
    socket.on('error', () => resolve(undefined))
    socket.once('open', () => {
      socket.pause()
      resolve(socket)
    })
  })
}

function startRunner(id: string, via: Actor['via']): Promise<void> {
  const env = { ...process.env }
  // The runner starts in no folder of the user's, so a relative state folder would be another one.
  if (env.STEPGATE_HOME) env.STEPGATE_HOME = stateHome()
  const child = fork(new URL('runner.js', import.meta.url), [id, via], {
    detached: true,
    stdio: 'ignore',
    cwd: '/',
    env,
    execArgv: nodeCommand().slice(1),
  })
  return new Promise((resolve, reject) => {
    child.once('message', ({ refusal }: { refusal?: string }) => {
      if (child.connected) child.disconnect()
      child.unref()
      if (refusal) reject(new Refusal(refusal))
      else resolve()
    })
    child.once('error', reject)
    child.once('close', (code, signal) =>
      reject(new Refusal(`The runner of ${id} ended as it started (${signal ?? `exit ${code}`}).`)),
    )
  })
}
