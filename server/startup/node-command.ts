import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { CACHE } from '../../bin/launcher/node.js'

let command: string[] | undefined

/**
 * How to start this Node again. Some builds, conda-forge's among them, have no start-up snapshot, and so compile their
 * own modules at each start. The snapshot of an empty script gives them that, and holds nothing of ours or the user's.
 */
export function nodeCommand(): string[] {
  if (command) return command
  const hasOwn = (process.config.variables as { node_use_node_snapshot?: boolean }).node_use_node_snapshot
  const snapshot = hasOwn ? undefined : emptySnapshot()
  return (command = [process.execPath, ...(snapshot ? [`--snapshot-blob=${snapshot}`] : [])])
}

function emptySnapshot(): string | undefined {
  const { ino, ctimeMs } = fs.statSync(process.execPath)
  const snapshot = path.join(CACHE, 'snapshots', `${process.version}-${ino}-${ctimeMs}`)
  const draft = `${snapshot}.${process.pid}`
  const node = (...args: string[]): unknown =>
    execFileSync(process.execPath, [`--snapshot-blob=${draft}`, ...args], { env: {}, stdio: 'ignore' })
  if (fs.existsSync(snapshot)) return snapshot
  try {
    fs.mkdirSync(path.dirname(snapshot), { recursive: true, mode: 0o700 })
    fs.writeFileSync(`${snapshot}.cjs`, '')
    node('--build-snapshot', `${snapshot}.cjs`)
    node(`${snapshot}.cjs`)
    // A snapshot is put in place only after it has started once and has been flushed to the disk.
    fs.appendFileSync(draft, '', { flush: true })
    fs.renameSync(draft, snapshot)
    return snapshot
  } catch {
    // Node also starts without a snapshot, only more slowly.
    return undefined
  }
}
