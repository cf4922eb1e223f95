// Makes one set of namespaces, which each command then joins. So all the commands share one loopback.
import { execFile, spawn } from 'node:child_process'
import fs from 'node:fs'
import { findBash } from '../system/find-bash.ts'
import { withBubblewrap } from './bubblewrap.ts'
import { type Bounds, CannotConfine, type Command, type Confinement } from './confinement.ts'
import { type Mounts, prepareMounts } from './mounts.ts'
import { systemPath, systemProgram } from './programs.ts'
import { findSockets } from './sockets.ts'
import { withUnshare } from './unshare.ts'

interface Way {
  begin(mounts: Mounts, hasUserNamespace: boolean): Command
  hasUserNamespace: boolean
}

const SET_UP_LIMIT_MS = 30_000
const MOST_TRIES = 30
/** Root keeps its rights over files and low ports, and loses those that would undo a mount or change the kernel. */
const ROOT_KEEPS = '-all,+chown,+dac_override,+fowner,+net_bind_service'
const IS_ROOT = process.geteuid?.() === 0

/** The way that last worked in this process. */
let proven: Way | undefined

/** @throws CannotConfine */
export async function confineOnLinux(bounds: Bounds): Promise<Confinement> {
  // In a user namespace root cannot read other users' private files, so it first tries without one.
  const ways = (IS_ROOT ? [false, true] : [true]).flatMap((hasUserNamespace) =>
    [withBubblewrap, withUnshare].map((begin) => ({ begin, hasUserNamespace })),
  )
  const reasons = new Set<string>()
  for (const way of proven ? [proven, ...ways] : ways) {
    try {
      const confinement = joining(await makeNamespaces(way, bounds))
      if (way !== proven) await tryOut(confinement)
      proven = way
      return confinement
    } catch (error) {
      if (!(error instanceof CannotConfine)) throw error
      reasons.add(error.message)
    }
  }
  throw new CannotConfine([...reasons].join('; '))
}

/** A socket may go between being found and being covered, which is no reason to give up. */
async function makeNamespaces({ begin, hasUserNamespace }: Way, bounds: Bounds): Promise<Map<string, number>> {
  for (let tries = 1; ; tries++) {
    const mounts = prepareMounts(bounds, findSockets())
    try {
      return await openNamespaces(begin(mounts, hasUserNamespace), hasUserNamespace)
    } catch (error) {
      if (tries === MOST_TRIES || mounts.sockets.every((socket) => fs.existsSync(socket))) throw error
    }
  }
}

/** Gives a descriptor for each of `nsenter`'s options. They keep the namespaces alive, so no process has to stay. */
function openNamespaces([program, ...args]: Command, hasUserNamespace: boolean): Promise<Map<string, number>> {
  const names = Object.entries({ ...(hasUserNamespace && { user: 'user' }), mount: 'mnt', net: 'net', ipc: 'ipc' })
  const child = spawn(program, [...args, findBash(), '--noprofile', '--norc', '-c', 'echo $$; read -r'], {
    cwd: '/',
    env: { PATH: systemPath() },
    // Ctrl-C must not look like a system that cannot confine.
    detached: true,
    timeout: SET_UP_LIMIT_MS,
  })
  return new Promise((resolve, reject) => {
    let errors = ''
    const fail = (why: string): void => reject(new CannotConfine(firstLine(why) || `${program} failed`))
    child.stderr.on('data', (text: Buffer) => (errors += text.toString()))
    child.on('error', ({ message }) => fail(message)).on('close', () => fail(errors))
    child.stdin.on('error', () => undefined)
    child.stdout.once('data', (pid: Buffer) => {
      const folder = `/proc/${Number(pid.toString())}/ns`
      try {
        if (names.some(([, name]) => fs.readlinkSync(`${folder}/${name}`) === fs.readlinkSync(`/proc/self/ns/${name}`)))
          fail(`${program} made no namespaces`)
        else resolve(new Map(names.map(([option, name]) => [option, fs.openSync(`${folder}/${name}`, 'r')])))
      } catch (error) {
        fail((error as Error).message)
      }
      child.stdin.end()
    })
  })
}

function joining(namespaces: Map<string, number>): Confinement {
  return {
    wrap(command, cwd) {
      if (!namespaces.size) throw new Error('The confinement is closed.')
      return [
        systemProgram('nsenter'),
        ...[...namespaces].map(([option, fd]) => `--${option}=/proc/${process.pid}/fd/${fd}`),
        ...['--preserve-credentials', '--'],
        ...(IS_ROOT ? [systemProgram('setpriv'), '--inh-caps=-all', `--bounding-set=${ROOT_KEEPS}`, '--'] : []),
        // `nsenter --wd` would open the folder outside, from where `..` leads to all that is writable.
        ...(cwd === undefined ? [] : [findBash(), '--norc', '-pc', 'builtin cd -- "$0" && exec "$@"', cwd]),
        ...command,
      ]
    },
    close() {
      for (const fd of namespaces.values()) fs.closeSync(fd)
      namespaces.clear()
    },
  }
}

/** A system may let namespaces be made, and not let them be joined. */
async function tryOut(confinement: Confinement): Promise<void> {
  try {
    const [program, ...args] = confinement.wrap([findBash(), '--version'])
    await new Promise<void>((resolve, reject) =>
      execFile(program, args, { env: {}, timeout: SET_UP_LIMIT_MS }, (error, _, errors) =>
        error ? reject(new CannotConfine(firstLine(errors) || `${program} failed`)) : resolve(),
      ),
    )
  } catch (error) {
    confinement.close()
    throw error
  }
}

function firstLine(text: string): string {
  return (text.trim().split('\n')[0] ?? '').replace(/\.$/, '')
}
