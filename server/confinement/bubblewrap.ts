import type { Command } from './confinement.ts'
import type { Mounts } from './mounts.ts'
import { systemProgram } from './programs.ts'

/** The start of a command that runs the rest of it in new namespaces. @throws CannotConfine */
export function withBubblewrap(mounts: Mounts, hasUserNamespace: boolean): Command {
  const { writable, dev, devices, readable, sockets, cover } = mounts
  return [
    systemProgram('bwrap'),
    ...(hasUserNamespace ? ['--unshare-user'] : []),
    ...['--unshare-net', '--unshare-ipc', '--ro-bind', '/', '/'],
    // With `--dev`, bubblewrap would nest a second user namespace, from which `nsenter` cannot join the others.
    ...['--ro-bind', dev, '/dev'],
    ...devices.flatMap((name) => ['--dev-bind', `/dev/${name}`, `/dev/${name}`]),
    ...readable.flatMap((name) => ['--ro-bind', `/dev/${name}`, `/dev/${name}`]),
    ...writable.flatMap((file) => ['--bind', file, file]),
    ...sockets.flatMap((socket) => ['--ro-bind', cover, socket]),
    '--',
  ]
}
