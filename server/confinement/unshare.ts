import fs from 'node:fs'
import path from 'node:path'
import { findBash } from '../system/find-bash.ts'
import type { Command } from './confinement.ts'
import type { Mounts } from './mounts.ts'
import { systemProgram } from './programs.ts'
import setUp from './unshare.bash'

/** The start of a command that runs the rest of it in new namespaces. @throws CannotConfine */
export function withUnshare(mounts: Mounts, hasUserNamespace: boolean): Command {
  const { writable, dev, devices, readable, sockets, cover } = mounts
  const table = path.join(path.dirname(dev), 'fstab')
  const rows = [
    ...writable.map((file) => row(file, file, 'bind')),
    row(dev, dev, 'bind'),
    ...[...devices, ...readable].map((name) => row(`/dev/${name}`, path.join(dev, name), 'rbind')),
  ]
  fs.writeFileSync(table, rows.join(''))
  fs.writeFileSync(`${table}-sockets`, sockets.map((socket) => row(cover, socket, 'bind')).join(''))
  const kept = [...writable, ...sockets, ...devices.map((name) => `/dev/${name}`)]
  return [
    systemProgram('unshare'),
    ...(hasUserNamespace ? ['--map-current-user', '--keep-caps'] : []),
    ...['--mount', '--net', '--ipc', '--propagation', 'private', '--'],
    ...[findBash(), '--noprofile', '--norc', '-c', setUp, 'unshare', table, dev, String(kept.length), ...kept],
  ]
}

function row(from: string, to: string, how: 'bind' | 'rbind'): string {
  const escaped = (file: string): string =>
    file.replace(/[ \t\n\\]/g, (character) => `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`)
  return `${escaped(from)} ${escaped(to)} none ${how} 0 0\n`
}
