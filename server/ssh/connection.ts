import { spawn, type IPty } from 'node-pty'
import fs from 'node:fs'
import path from 'node:path'
import options from '../../src/shell/ssh/options.bash'
import { findBash } from '../system/find-bash.ts'

/** The socket is polled, because making it is the only way in which ssh says that it has logged in. */
const LOOK_EVERY_MS = 15
/** This is enough for a login banner and the warning about a changed host key. */
const KEPT_CHARACTERS = 8000

/** The socket's folder is made first and removed by this script, so that even a killed runner leaves none behind. */
const MAIN = `${options}
trap 'rm -rf -- "\${2%/*}"' EXIT
trap 'kill -HUP $! 2>/dev/null; exit' HUP INT
__sg_choose_options "$1"
echo "\${__sg_options[*]}" >"$2.options"
ssh -N -M -S "$2" "\${__sg_options[@]}" -- "$1" &
wait $!`

/**
 * One login to a host, which cells share. It has a terminal of its own: ssh asks its questions there, no cell's
 * Stop or Ctrl-C can reach it or its jump host, and it is hung up on however the runner ends.
 */
export class Connection {
  readonly host: string
  readonly socket: string
  /** Whether the login succeeded. */
  readonly opened: Promise<boolean>
  /** The cells that use it or wait for it, each with its way to show what ssh says. */
  readonly users = new Set<(text: string) => void>()
  readonly #pty: IPty
  #state: 'opening' | 'open' | 'closed' = 'opening'
  #said = ''

  constructor(host: string, env: NodeJS.ProcessEnv, cwd: string) {
    this.host = host
    this.socket = path.join(fs.mkdtempSync('/tmp/stepgate-'), 'socket')
    const args = ['--noprofile', '--norc', '-c', MAIN, 'stepgate', host, this.socket]
    this.#pty = spawn(findBash(), args, { name: 'xterm-256color', cwd: fs.existsSync(cwd) ? cwd : '/', env })
    this.#pty.onData((text) => {
      this.#said = (this.#said + text).slice(-KEPT_CHARACTERS)
      if (this.#state === 'opening') for (const show of this.users) show(text)
    })
    this.opened = new Promise((resolve) => {
      const timer = setInterval(() => {
        if (this.#state !== 'opening' || !fs.existsSync(this.socket)) return
        this.#state = 'open'
        clearInterval(timer)
        resolve(true)
      }, LOOK_EVERY_MS)
      this.#pty.onExit(() => {
        this.#state = 'closed'
        clearInterval(timer)
        resolve(false)
      })
    })
  }

  get state(): 'opening' | 'open' | 'closed' {
    return this.#state
  }

  get said(): string {
    return this.#said
  }

  get tty(): string {
    return (this.#pty as IPty & { ptsName: string }).ptsName
  }

  type(keys: string): void {
    if (this.#state === 'opening') this.#pty.write(keys)
  }

  close(): void {
    if (this.#state === 'closed') return
    this.#state = 'closed'
    ;(this.#pty as IPty & { destroy(): void }).destroy()
    fs.rmSync(path.dirname(this.socket), { recursive: true, force: true })
  }
}

/** A cell takes two sessions, sshd allows a connection ten by default, and those of the last cell may be closing. */
const MAX_CELLS = 4
/** Each connection holds a terminal. macOS has about 500 of them, and a loop may visit more hosts than that. */
const MAX_IDLE = 32

/** A run's connections: one for each host, and more only while many cells run on it at once. */
export class Connections {
  /** The connections are ordered from least to most recently used. */
  readonly #all = new Set<Connection>()

  /** `show` gets what ssh prints until it has logged in. The same function identifies the cell to `leave`. */
  join(host: string, env: NodeJS.ProcessEnv, cwd: string, show: (text: string) => void): Connection {
    for (const each of this.#all) if (each.state === 'closed') this.#all.delete(each)
    const shared = [...this.#all].find((each) => each.host === host && each.users.size < MAX_CELLS)
    const connection = shared ?? new Connection(host, env, cwd)
    this.#all.add(connection)
    connection.users.add(show)
    if (connection.state === 'opening' && connection.said) show(connection.said)
    return connection
  }

  /** A connection that lost a cell's result may be dead without knowing it, so it is not kept for the next cell. */
  leave(connection: Connection, show: (text: string) => void, isSound: boolean): void {
    connection.users.delete(show)
    if (this.#all.delete(connection)) this.#all.add(connection)
    if (!isSound && !connection.users.size) connection.close()
    const idle = [...this.#all].filter(({ state, users }) => state === 'open' && !users.size)
    for (const each of idle.slice(0, -MAX_IDLE)) each.close()
  }

  close(): void {
    for (const connection of this.#all) connection.close()
    this.#all.clear()
  }
}
