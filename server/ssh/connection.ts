import { spawn, type IPty } from 'node-pty'
import fs from 'node:fs'
import path from 'node:path'
import type { Size } from '../cells/terminal/terminal.ts'
import { findBash } from '../system/find-bash.ts'
import { type HostConfig, type Place, readConfig } from './config.ts'
import type { LoginQueue } from './login-queue.ts'
import { Sessions } from './sessions.ts'

/** The socket is polled, because making it is the only way in which ssh says that it has logged in. */
const LOOK_EVERY_MS = 10
/** This is enough for a login banner and the warning about a changed host key. */
const KEPT_CHARACTERS = 8000
/** sshd allows a connection ten sessions by default, and counts those that are still closing. */
const MAX_PAIRS = 5

/** The socket's folder is made first and removed by this script, so that even a killed runner leaves none behind. */
const MAIN = `trap '[[ ! -e \${1%/*} ]] || rm -rf -- "\${1%/*}"' EXIT
trap 'kill -HUP $! 2>/dev/null; wait; exit' HUP INT
ssh -N -M -S "$@" &
wait $!`

/**
 * One login to a host, which cells share. It has a terminal of its own: ssh asks its questions there, no cell's
 * Stop or Ctrl-C can reach it or its jump host, and it is hung up on however the runner ends.
 */
export class Connection {
  readonly host: string
  /** Whether the login succeeded. */
  readonly opened: Promise<boolean>
  /** The cells that use it or wait for it, each with its way to show what ssh says. */
  readonly users = new Set<(text: string) => void>()
  /** How many cells have joined it. */
  uses = 0
  /** Whether it is to take no further cell. */
  isRetired = false
  readonly #sessions = new Set<Sessions>()
  #login?: { pty: IPty; socket: string; config: HostConfig }
  #state: 'opening' | 'open' | 'closed' = 'opening'
  #said = ''
  #groups?: string

  constructor(host: string, place: Place, queue: LoginQueue) {
    this.host = host
    this.opened = readConfig(host, place).then((config) => queue.run(config.firstHop, () => this.#logIn(config, place)))
  }

  get state(): 'opening' | 'open' | 'closed' {
    return this.#state
  }

  get said(): string {
    return this.#said
  }

  /** There is none until the login has its turn. */
  get tty(): string | undefined {
    return (this.#login?.pty as (IPty & { ptsName: string }) | undefined)?.ptsName
  }

  type(keys: string): void {
    if (this.#state === 'opening') this.#login?.pty.write(keys)
  }

  /** Claims the sessions that an earlier cell has left fit for this one, if there are any. */
  takeSessions({ env }: Place): Sessions | undefined {
    const sentEnv = this.#sentEnv(env)
    return [...this.#sessions].find((sessions) => sessions.take(sentEnv))
  }

  /** Gives nothing if the login has ended. */
  async openSessions(place: Place, size: Size): Promise<Sessions | undefined> {
    while (this.#sessions.size >= MAX_PAIRS) await Promise.race([...this.#sessions].map(({ ended }) => ended))
    if (!this.#login) return undefined
    const { socket, config } = this.#login
    const options = [...config.options, '-S', socket, '-o', 'ClearAllForwardings=yes', '-o', 'ControlMaster=no']
    const sessions = new Sessions({ host: this.host, options, place, size, sentEnv: this.#sentEnv(place.env) })
    this.#sessions.add(sessions)
    void sessions.ended.then(() => this.#sessions.delete(sessions))
    return sessions
  }

  /** A session has the groups of its login, so it is stale if the account's groups are no longer those that the first one saw. */
  hasGroups(groups: string): boolean {
    return (this.#groups ??= groups) === groups
  }

  resize(size: Size): void {
    for (const sessions of this.#sessions) sessions.resize(size)
  }

  close(): void {
    this.#state = 'closed'
    for (const sessions of this.#sessions) sessions.destroy()
    if (!this.#login) return
    const { pty, socket } = this.#login
    this.#login = undefined
    fs.rmSync(path.dirname(socket), { recursive: true, force: true })
    ;(pty as IPty & { destroy(): void }).destroy()
  }

  #sentEnv(env: NodeJS.ProcessEnv): string {
    const isSent = (name: string): boolean => this.#login?.config.sentNames.some((sent) => sent.test(name)) ?? false
    return JSON.stringify(
      Object.entries(env)
        .filter(([name]) => isSent(name))
        .sort(),
    )
  }

  async #logIn(config: HostConfig, place: Place): Promise<boolean> {
    if (this.#state === 'closed') return false
    const socket = path.join(fs.mkdtempSync('/tmp/stepgate-'), 'socket')
    const args = ['--noprofile', '--norc', '-c', MAIN, 'stepgate', socket, ...config.options, '--', this.host]
    const pty = spawn(findBash(), args, { ...place, name: 'xterm-256color' })
    this.#login = { pty, socket, config }
    pty.onData((text) => {
      this.#said = (this.#said + text).slice(-KEPT_CHARACTERS)
      if (this.#state === 'opening') for (const show of this.users) show(text)
    })
    return new Promise((resolve) => {
      const timer = setInterval(() => {
        if (this.#state !== 'opening' || !fs.existsSync(socket)) return
        this.#state = 'open'
        clearInterval(timer)
        resolve(true)
      }, LOOK_EVERY_MS)
      pty.onExit(() => {
        this.#state = 'closed'
        this.#login = undefined
        clearInterval(timer)
        resolve(false)
      })
    })
  }
}
