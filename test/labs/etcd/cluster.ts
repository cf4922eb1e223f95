import { execFileSync } from 'node:child_process'
import { randomInt } from 'node:crypto'
import { once } from 'node:events'
import fs from 'node:fs'
import https from 'node:https'
import path from 'node:path'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { Member } from './member.ts'

/** etcd is ready within a second or two; this tells "broken" from "a busy machine". */
const READY_LIMIT_MS = 60_000
const CALL_LIMIT_MS = 5_000

/** Three members that demand a client certificate, as BCM's do, each on a loopback address of its own. */
export class Cluster {
  members: Member[]
  certificate: string
  key: string
  /** Set this before `start`. With 0, etcd takes its own default. */
  quotaBytes = 0
  #agent?: https.Agent
  #stopped = false

  constructor(folder: string) {
    const network = `127.0.${randomInt(1, 255)}`
    this.members = [1, 2, 3].map((n) => new Member(`node00${n}`, `${network}.${n}`, `${folder}/nodes/node00${n}`))
    this.certificate = path.join(folder, 'etcd.pem')
    this.key = path.join(folder, 'etcd.key')
  }

  async start() {
    this.#makeCertificate()
    for (const member of this.members) await member.choosePorts()
    for (const member of this.members) {
      member.flags = [
        `--initial-cluster=${this.members.map(({ name, peerUrl }) => `${name}=${peerUrl}`).join(',')}`,
        `--cert-file=${this.certificate}`,
        `--key-file=${this.key}`,
        `--trusted-ca-file=${this.certificate}`,
        '--client-cert-auth',
        `--quota-backend-bytes=${this.quotaBytes}`,
        // A learner can then be added at once, not five seconds after the last restart.
        '--strict-reconfig-check=false',
        // A busy test machine must not look like a dead leader.
        '--election-timeout=3000',
        '--heartbeat-interval=300',
      ]
      member.start()
    }
    await Promise.all(this.members.map((member) => this.#ready(member)))
  }

  async restart(member: Member) {
    await member.stop('SIGTERM')
    if (this.#stopped) return
    member.start()
    await this.#ready(member)
  }

  async stop() {
    this.#stopped = true
    this.#agent?.destroy()
    await Promise.all(this.members.map((member) => member.stop('SIGKILL')))
  }

  /** Calls etcd's JSON gateway, so that what the lab sees does not rest on the helpers under test. */
  async call(member: Member, route: string, body: object = {}) {
    const options = { method: 'POST', agent: this.#agent, signal: AbortSignal.timeout(CALL_LIMIT_MS) }
    const request = https.request(`${member.url}/v3/${route}`, options).end(JSON.stringify(body))
    request.on('error', () => {}) // It also surfaces in one of the two waits below.
    const [response] = await once(request, 'response')
    const answer = await text(response)
    if (response.statusCode !== 200) throw new Error(`${member.name} refused ${route}: ${answer}`)
    return JSON.parse(answer)
  }

  async status(member: Member) {
    const { header, leader, version } = await this.call(member, 'maintenance/status')
    return { id: header.member_id as string, leads: leader === header.member_id, version: version as string }
  }

  versions() {
    return Promise.all(this.members.map(async (member) => (await this.status(member)).version))
  }

  async makeLeader(member: Member) {
    const { id } = await this.status(member)
    for (const other of this.members.filter((other) => other !== member)) {
      if ((await this.status(other)).leads) await this.call(other, 'maintenance/transfer-leadership', { targetID: id })
    }
  }

  async #ready(member: Member) {
    for (const deadline = Date.now() + READY_LIMIT_MS; Date.now() < deadline && !this.#stopped; await sleep(50)) {
      if (await this.call(member, 'kv/range', { key: btoa('ready') }).catch(() => undefined)) return
    }
    throw new Error(`${member.name} did not become ready:\n${fs.readFileSync(member.logFile, 'utf8').slice(-2000)}`)
  }

  /** One throwaway certificate is the authority, the server and the client. */
  #makeCertificate() {
    const names = `subjectAltName=${this.members.map(({ host }) => `IP:${host}`).join(',')}`
    const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /O=lab'.split(' ')
    const files = ['-keyout', this.key, '-out', this.certificate]
    execFileSync('openssl', [...request, '-addext', names, ...files], { stdio: 'pipe' })
    const cert = fs.readFileSync(this.certificate)
    this.#agent = new https.Agent({ ca: cert, cert, key: fs.readFileSync(this.key), keepAlive: true })
  }
}
