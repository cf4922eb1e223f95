// Finds the machine's Unix sockets. A read-only mount does not stop a connection to one, so each has to be covered.
import fs from 'node:fs'
import path from 'node:path'

/** How many folders deep /run is searched. */
const RUN_DEPTH = 3

/** Gives their real paths, with the FIFOs that stand beside them. */
export function findSockets(): string[] {
  const bound = columnOf('/proc/net/unix', /^(?:\S+ +){7}(\/.*)$/gm)
  // A socket that a container was given is bound in another network, and shows only as a mount.
  const mounted = columnOf('/proc/self/mountinfo', /^(?:\S+ ){4}(\S+) .* - (?!autofs|nfs|cifs|fuse)/gm).map((point) =>
    point.replace(/\\(\d{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8))),
  )
  // Some programs, ssh among them, rename a socket once it is bound, so the whole of its folder is looked through.
  const beside = [...new Set(bound.map((file) => path.dirname(file)))].flatMap((folder) => socketsIn(folder, 0))
  const candidates = [...bound, ...beside, ...mounted, ...socketsIn('/run', RUN_DEPTH), process.env.SSH_AUTH_SOCK ?? '']
  return [...new Set([...new Set(candidates)].flatMap(realSocket))].sort()
}

function columnOf(file: string, pattern: RegExp): string[] {
  const text = fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : ''
  return [...text.matchAll(pattern)].map(([, found = '']) => found)
}

function socketsIn(folder: string, depth: number): string[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const file = path.join(folder, entry.name)
      if (entry.isSocket() || entry.isFIFO()) return [file]
      // Another file system may be a whole disk or a slow share. The sockets that are bound there are found anyway.
      return depth && entry.isDirectory() && fs.statSync(file).dev === fs.statSync(folder).dev
        ? socketsIn(file, depth - 1)
        : []
    })
  } catch {
    return []
  }
}

function realSocket(file: string): string[] {
  try {
    const stats = fs.statSync(file)
    return stats.isSocket() || stats.isFIFO() ? [fs.realpathSync(file)] : []
  } catch {
    // It has gone, or this user cannot reach it, and then no confined command can.
    return []
  }
}
