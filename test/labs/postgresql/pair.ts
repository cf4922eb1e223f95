// A real primary and its streaming standby, on loopback. They belong to the account that the lab's sshd lets in.
import { execFile, execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { promisify } from 'node:util'
import type { Sshd } from '../../remote/sshd.ts'
import { toolPath } from '../../support/tools.ts'
import { freePorts } from '../kubernetes/daemon.ts'
import { relocate } from './relocate.ts'

export interface Server {
  data: string
  conninfo: string
}

export class Pair {
  servers: Server[] = []
  readonly #sshd: Sshd
  readonly #bin: string

  constructor(sshd: Sshd) {
    this.#sshd = sshd
    const prefix = path.join(toolPath('postgresql'), '../..')
    for (const part of ['lib', 'share', 'bin']) sshd.reachable(path.join(prefix, part), `postgresql/${part}`)
    this.#bin = path.join(sshd.root, 'postgresql/bin')
    // A link leads to the tool itself, which is where it was installed and must not be changed.
    if (!fs.lstatSync(this.#bin).isSymbolicLink()) relocate(path.dirname(this.#bin))
  }

  async start() {
    const ports = await freePorts(2)
    const folder = this.#onHost('mktemp -d "$HOME/pair.XXXXXX"').trim()
    this.servers = ports.map((port) => ({
      data: `${folder}/${port}`,
      conninfo: `host=127.0.0.1 port=${port} user=postgres`,
    }))
    const [primary, standby] = this.servers
    const start = ({ data }: Server, port: number) => `
      printf '%s\\n' port=${port} "listen_addresses='127.0.0.1'" "unix_socket_directories=''" fsync=off >> ${data}/postgresql.conf
      pg_ctl start --pgdata ${data} --log ${data}.log`
    this.#onHost(`initdb --pgdata ${primary.data} --username postgres --auth trust --no-sync --no-locale
      ${start(primary, ports[0])}
      pg_basebackup -d '${primary.conninfo}' --pgdata ${standby.data} -R --create-slot --slot standby --checkpoint fast --no-sync
      ${start(standby, ports[1])}`)
    await this.sql(primary, 'CREATE TABLE writes (n int)')
  }

  stop() {
    const running = this.servers.filter(({ data }) => fs.existsSync(`${data}/postmaster.pid`))
    for (const { data } of running) this.#onHost(`pg_ctl stop --pgdata ${data} --mode immediate`)
  }

  /** A superuser whom both servers let in only with this password. */
  async addUser(name: string, password: string) {
    await this.sql(this.servers[0], `CREATE ROLE ${name} SUPERUSER LOGIN PASSWORD '${password}'`)
    for (const { data } of this.servers)
      this.#onHost(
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
      BIN_DIRECTORY: this.#bin,
    }
  }

  async sql({ conninfo }: Pick<Server, 'conninfo'>, query: string) {
    const args = ['-X', '-At', '-d', conninfo, '-c', query]
    return (await promisify(execFile)(`${this.#bin}/psql`, args, { env: {} })).stdout.trim()
  }

  /** A client that writes to whichever server takes writes. The function that this gives stops it, with what was acknowledged. */
  startWriter() {
    const ports = this.servers.map(({ conninfo }) => /port=(\d+)/.exec(conninfo)![1])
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

  #onHost(script: string) {
    const options = {
      input: `PATH=${this.#bin}:$PATH\n${script}`,
      env: { PATH: this.#sshd.PATH },
      encoding: 'utf8',
    } as const
    return execFileSync('ssh', ['database', 'bash -eu'], { ...options, stdio: 'pipe' })
  }
}
