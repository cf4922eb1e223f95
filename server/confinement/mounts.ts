// Says what is mounted over the machine's files, which are otherwise all there to read and none to write.
import fs from 'node:fs'
import path from 'node:path'
import type { Bounds } from './confinement.ts'

const DEVICES = ['null', 'zero', 'full', 'random', 'urandom', 'tty', 'pts']
const LINKS = {
  fd: '/proc/self/fd',
  stdin: '/proc/self/fd/0',
  stdout: '/proc/self/fd/1',
  stderr: '/proc/self/fd/2',
  ptmx: 'pts/ptmx',
}

export interface Mounts {
  writable: string[]
  /** The folder that takes the place of /dev, since a disk can be written to even on a read-only mount. */
  dev: string
  /** The names in /dev that stay usable. */
  devices: string[]
  /** The names in /dev that stay readable. */
  readable: string[]
  sockets: string[]
  /** The empty file that takes the place of each socket. */
  cover: string
}

/** Also makes the files that the mounts need. */
export function prepareMounts({ writable, scratch, ownSockets }: Bounds, sockets: string[]): Mounts {
  const [dev, cover] = [path.join(scratch, 'dev'), path.join(scratch, 'cover')]
  const present = (names: string[]): string[] => names.filter((name) => fs.existsSync(`/dev/${name}`))
  const [devices, readable] = [present(DEVICES), present(['shm'])]
  if (!fs.existsSync(cover)) {
    fs.rmSync(dev, { recursive: true, force: true })
    fs.mkdirSync(dev, { recursive: true })
    for (const name of [...devices, ...readable]) {
      if (fs.statSync(`/dev/${name}`).isDirectory()) fs.mkdirSync(path.join(dev, name))
      else fs.writeFileSync(path.join(dev, name), '')
    }
    for (const [name, target] of Object.entries(LINKS)) fs.symlinkSync(target, path.join(dev, name))
    fs.writeFileSync(cover, '')
  }
  const isLeft = (socket: string): boolean =>
    /^\/dev\/(?!shm\/)/.test(socket) || [...writable, ownSockets].some((folder) => socket.startsWith(`${folder}/`))
  return { writable, dev, devices, readable, sockets: sockets.filter((socket) => !isLeft(socket)), cover }
}
