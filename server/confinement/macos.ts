import { spawnSync } from 'node:child_process'
import { type Bounds, CannotConfine, type Command, type Confinement } from './confinement.ts'
import { systemProgram } from './programs.ts'

/** @throws CannotConfine */
export function confineOnMacos({ writable }: Bounds): Confinement {
  // The paths are parameters, so that none is ever read as part of the profile.
  const parameters = writable.flatMap((file, index) => ['-D', `OWN_${index}=${file}`])
  const start: Command = [systemProgram('sandbox-exec'), ...parameters, '-p', profileFor(writable.length)]
  // This fails inside another sandbox, for one.
  const { status, stderr } = spawnSync(start[0], [...start.slice(1), '/usr/bin/true'], { encoding: 'utf8' })
  if (status !== 0) throw new CannotConfine(stderr?.trim() || 'sandbox-exec failed')
  return { wrap: (command) => [...start, ...command], close: () => undefined }
}

/** A later rule wins. macOS has only the machine's own loopback, where real servers listen, so that is denied too. */
function profileFor(count: number): string {
  const own = Array.from({ length: count }, (_, index) => `(subpath (param "OWN_${index}"))`)
  return [
    '(version 1)',
    '(allow default)',
    '(deny file-write*)',
    `(allow file-write* ${own.join(' ')})`,
    '(allow file-write-data (regex #"^/dev/(null|zero|tty|ttys[0-9]+|ptmx|stdout|stderr|fd/[0-9]+|dtracehelper)$"))',
    '(deny network*)',
    ...own.map((folder) => `(allow network* (local unix-socket ${folder}) (remote unix-socket ${folder}))`),
  ].join('\n')
}
