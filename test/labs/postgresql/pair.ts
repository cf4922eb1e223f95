// A real primary and its streaming standby, on loopback. They belong to the account that the lab's sshd lets in.
import { execFile, execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { promisify } from 'node:util'
import { expect } from 'vitest'
import type { Sshd } from '../../remote/sshd.ts'
import { toolPath } from '../../support/tools.ts'
import { freePorts } from '../kubernetes/daemon.ts'
import { relocate } from './relocate.ts'

export interface Server {
  data: string
  port: number
  conninfo: string
}

export const PATIENTLY = { timeout: 90_000, interval: 200 }
/** A standby would otherwise wait five seconds before it tries its primary again. */
const RECONNECT = 'wal_retrieve_retry_interval=100ms'

export class Pair {
  servers: Server[] = []
  readonly #started: Server[] = []
  readonly #sshd: Sshd
  readonly bin: string

  constructor(sshd: Sshd) {
    this.#sshd = sshd
    const prefix = path.join(toolPath('postgresql'), '../..')
    for (const part of ['lib', 'share', 'bin']) sshd.reachable(path.join(prefix, part), `postgresql/${part}`)
    this.bin = path.join(sshd.root, 'postgresql/bin')
    // A link leads to the tool itself, which is where it was installed and must not be changed.
    if (!fs.lstatSync(this.bin).isSymbolicLink()) relocate(path.dirname(this.bin))
  }

  /** `settings` are lines for the configuration of both servers. */
  async start(settings: string[] = []) {
    const primary = await this.addServer([RECONNECT, ...settings])
    this.servers = [primary, await this.addStandby(primary, 'standby')]
    await this.sql(primary, 'CREATE TABLE writes (n int)')
  }

  addServer(settings: string[] = []) {
    return this.#add('initdb --username postgres --auth trust --no-sync --no-locale', settings)
  }

  addStandby({ conninfo }: Server, slot?: string) {
    const through = slot ? `--create-slot --slot ${slot}` : ''
    return this.#add(`pg_basebackup -d '${conninfo} dbname=postgres' -R ${through} --checkpoint fast --no-sync`, [])
  }

  async #add(create: string, settings: string[]): Promise<Server> {
    const [port] = await freePorts(1)
    const data = `${this.onHost('mktemp -d "$HOME/server.XXXXXX"').trim()}/data`
    const server = { data, port, conninfo: `host=127.0.0.1 port=${port} user=postgres` }
    this.#started.push(server)
    const lines = [
      `port=${port}`,
      "listen_addresses='127.0.0.1'",
      "unix_socket_directories=''",
      'fsync=off',
      ...settings,
    ]
    this.onHost(`${create} --pgdata ${data}
      cat >> ${data}/postgresql.conf <<'END'\n${lines.join('\n')}\nEND
      pg_ctl start --pgdata ${data} --log ${data}.log`)
    return server
  }

  stop(servers = this.#started) {
    const running = servers.filter(({ data }) => fs.existsSync(`${data}/postmaster.pid`))
    for (const { data } of running) this.onHost(`pg_ctl stop --pgdata ${data} --mode immediate`)
  }

  /** Starts it afresh with these options of `postgres`, and waits until a standby streams again. */
  async restart({ data }: Server, options = '') {
    this.onHost(`pg_ctl stop --pgdata ${data}; pg_ctl start --pgdata ${data} --log ${data}.log -o '${options}'`)
    await this.inStep()
  }

  /** Waits until the standby streams, and has replayed all that the primary has written. */
  async inStep([primary, standby] = this.servers) {
    const written = await this.sql(primary, 'SELECT pg_current_wal_flush_lsn()')
    const query = `SELECT status, pg_last_wal_replay_lsn() >= '${written}' FROM pg_stat_wal_receiver`
    await expect.poll(() => this.sql(standby, query), PATIENTLY).toBe('streaming|t')
  }

  /** Changes settings with ALTER SYSTEM, and reloads. `undefined` takes one back. */
  async alter(server: Server, settings: Record<string, string | undefined>) {
    const loaded = () => this.sql(server, 'SELECT pg_conf_load_time()')
    const before = await loaded()
    for (const [name, value] of Object.entries(settings))
      await this.sql(server, `ALTER SYSTEM SET ${name} = ${value === undefined ? 'DEFAULT' : `'${value}'`}`)
    await this.sql(server, 'SELECT pg_reload_conf()')
    await expect.poll(loaded, PATIENTLY).not.toBe(before)
  }

  /** What `pg_is_in_recovery()` says on each of the two. */
  inRecovery() {
    return Promise.all(this.servers.map((server) => this.sql(server, 'SELECT pg_is_in_recovery()')))
  }

  /** A superuser whom both servers let in only with this password. */
  async addUser(name: string, password: string) {
    await this.sql(this.servers[0], `CREATE ROLE ${name} SUPERUSER LOGIN PASSWORD '${password}'`)
    for (const { data } of this.servers)
      this.onHost(
        `sed -i '1i host all ${name} 127.0.0.1/32 scram-sha-256' ${data}/pg_hba.conf; pg_ctl reload --pgdata ${data}`,
      )
  }

  inputs(primary: Server, standby: Server) {
    return {
      CLUSTER: 'lab',
      PRIMARY: primary.conninfo,
      STANDBY: standby.conninfo,
      REPLICATION: standby.conninfo,
      PRIMARY_HOST: 'database',
      DATA_DIRECTORY: primary.data,
      BIN_DIRECTORY: this.bin,
    }
  }

  async sql({ conninfo }: Pick<Server, 'conninfo'>, query: string) {
    const args = ['-X', '-At', '-d', conninfo, '-c', query]
    return (await promisify(execFile)(`${this.bin}/psql`, args, { env: {} })).stdout.trim()
  }

  /** A client that writes to whichever server takes writes. The function that this gives stops it, with what was acknowledged. */
  startWriter() {
    const ports = this.servers.map(({ port }) => port)
    const conninfo = `host=127.0.0.1,127.0.0.1 port=${ports} user=postgres target_session_attrs=read-write`
    const acknowledged: string[] = []
    let isWriting = true
    const loop = (async () => {
      for (let n = 0; isWriting; n++) {
        // A write that was refused or cut off was promised nothing.
        await this.sql({ conninfo }, `INSERT INTO writes VALUES (${n})`).then(
          () => acknowledged.push(`${n}`),
          () => {},
        )
      }
    })()
    return async () => {
      isWriting = false
      await loop
      return acknowledged
    }
  }

  /** Runs a script as the account that owns the servers. */
  onHost(script: string) {
    const options = {
      input: `PATH=${this.bin}:$PATH\n${script}`,
      env: { PATH: this.#sshd.PATH },
      encoding: 'utf8',
    } as const
    return execFileSync('ssh', ['database', 'bash -eu'], { ...options, stdio: 'pipe' })
  }
}
