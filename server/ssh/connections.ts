import type { Size } from '../cells/terminal/terminal.ts'
import type { Place } from './config.ts'
import { Connection } from './connection.ts'
import { LoginQueue } from './login-queue.ts'

/** A cell takes two sessions, sshd allows a connection ten by default, and those of the last cell may be closing. */
const MAX_CELLS = 4
/** Each connection holds up to five terminals. macOS has about 500 of them, and a loop may visit more hosts than that. */
const MAX_IDLE = 32

/** A run's connections: one for each host, and more only while many cells run on it at once. */
export class Connections {
  /** The connections are ordered from least to most recently used. */
  readonly #all = new Set<Connection>()
  readonly #queue = new LoginQueue()

  /** `show` gets what ssh prints until it has logged in. The same function identifies the cell to `leave`. */
  join(host: string, place: Place, show: (text: string) => void, mayShare: boolean): Connection {
    for (const each of this.#all) if (each.state === 'closed') this.#all.delete(each)
    const hasRoom = (each: Connection): boolean => each.host === host && !each.isRetired && each.users.size < MAX_CELLS
    const connection = (mayShare && [...this.#all].find(hasRoom)) || new Connection(host, place, this.#queue)
    this.#all.add(connection)
    connection.users.add(show)
    connection.uses++
    if (connection.state === 'opening' && connection.said) show(connection.said)
    return connection
  }

  /** A connection that lost a cell's result may be dead without knowing it, so it is not kept for the next cell. */
  leave(connection: Connection, show: (text: string) => void, isSound: boolean): void {
    connection.users.delete(show)
    if (this.#all.delete(connection)) this.#all.add(connection)
    if (!isSound && connection.state === 'open') connection.isRetired = true
    if ((connection.isRetired || !isSound) && !connection.users.size) connection.close()
    const idle = [...this.#all].filter(({ state, users }) => state === 'open' && !users.size)
    for (const each of idle.slice(0, -MAX_IDLE)) each.close()
  }

  resize(size: Size): void {
    for (const connection of this.#all) connection.resize(size)
  }

  close(): void {
    for (const connection of this.#all) connection.close()
    this.#all.clear()
  }
}
