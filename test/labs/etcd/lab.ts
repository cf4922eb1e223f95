import { createHash } from 'node:crypto'
import { once } from 'node:events'
import fs from 'node:fs'
import http from 'node:http'
import type { AddressInfo } from 'node:net'
import os from 'node:os'
import path from 'node:path'
import type { ToolName } from '../../../scripts/tools/table.ts'
import { toolPath } from '../../support/tools.ts'
import { Cluster } from './cluster.ts'
import { buildPackage, provision } from './packages.ts'

export const RUNBOOK = path.resolve(import.meta.dirname, '../../../runbooks/bcm-etcd-rolling-update/index.mdx')

/** A pretend BCM head node in front of a real etcd cluster, whose leader is node002. */
export class Lab {
  folder = fs.mkdtempSync(path.join(os.tmpdir(), 'stepgate-etcd-'))
  image = path.join(this.folder, 'images/k8s-image')
  cluster = new Cluster(this.folder)
  /** Each install, start and restart, in order: "install node001", or "restart node001 as leader". */
  changes: string[] = []
  download = Buffer.alloc(0)
  restartsWork = true
  /** Nodes on which installing the package restarts etcd. */
  restartOnInstall: string[] = []
  /** Hears of each change while the cell that asked for it is still waiting. */
  onChange?: (change: string) => void
  oldPackage = ''
  oldVersion = ''
  newVersion = ''
  /** The runbook's inputs, and the variables to start Stepgate with. */
  inputs: Record<string, string> = {}
  env: Record<string, string> = {}

  #server = http.createServer((request, response) => {
    this.#answer(request).then(
      (body) => response.end(body),
      (error) => response.writeHead(500).end(String(error)),
    )
  })

  /** Whether or not this succeeds, call `stop`. */
  async start(newer: ToolName = 'etcd-new') {
    const { folder, cluster } = this
    const old = buildPackage(folder, toolPath('etcd-old'))
    const update = buildPackage(folder, toolPath(newer))
    this.oldPackage = old.file
    this.oldVersion = old.version
    this.newVersion = update.version
    this.download = fs.readFileSync(update.file)
    for (const root of [this.image, ...cluster.members.map((member) => member.root)]) provision(root, old)
    fs.writeFileSync(`${folder}/hosts`, cluster.members.map(({ host, name }) => `${host} ${name}\n`).join(''))
    fs.mkdirSync(`${folder}/kubernetes`)
    for (const label of ['default', 'half-made']) fs.writeFileSync(`${folder}/kubernetes/${label}`, '')

    await once(this.#server.listen(0, '127.0.0.1'), 'listening')
    const url = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`
    await cluster.start()
    // Neither first nor last by name, so that "leader last" cannot come about by chance.
    await cluster.makeLeader(cluster.members[1]!)

    this.env = {
      PATH: [path.join(import.meta.dirname, 'stand-ins'), process.env.PATH].join(path.delimiter),
      LAB: folder,
      LAB_URL: url,
      no_proxy: '*',
      STEPGATE_SHARED_LOCK: '',
      'BASH_FUNC_module%%': this.#moduleFunction(),
    }
    this.inputs = {
      SITUATION: 'live-cluster',
      PACKAGE_URL: `${url}/download/${path.basename(update.file)}`,
      PACKAGE_CHECKSUM: createHash('md5').update(this.download).digest('hex'),
      IMAGES: this.image,
      BACKUP_DIR: path.join(folder, 'backups'),
    }
  }

  async stop() {
    this.#server.close().closeAllConnections()
    await this.cluster.stop()
    fs.rmSync(this.folder, { recursive: true, force: true })
  }

  /** As on a head node, `module` is an exported function, and etcdctl is neither found nor trusted without it. */
  #moduleFunction() {
    const { members, certificate, key } = this.cluster
    const modulefile = [
      `export PATH="${path.dirname(toolPath('etcd-old'))}:$PATH"`,
      `export ETCDCTL_ENDPOINTS=${members.map(({ url }) => url).join(',')}`,
      `export ETCDCTL_CACERT="${certificate}" ETCDCTL_CERT="${certificate}" ETCDCTL_KEY="${key}"`,
    ]
    fs.mkdirSync(`${this.folder}/modules`)
    fs.writeFileSync(`${this.folder}/modules/etcd`, modulefile.join('\n'))
    return '() { [ "$1" = load ] && . "$LAB/modules/$2"\n}'
  }

  /** Serves the download, and hears from the stand-ins. */
  async #answer({ method, url = '' }: http.IncomingMessage) {
    const [, verb = '', name = ''] = url.split('/')
    if (verb === 'download') return this.download
    if (method !== 'POST' || !['install', 'start', 'restart'].includes(verb)) throw new Error('No such request')
    const member = this.cluster.members.find((member) => member.name === name)
    const status = member && (await this.cluster.status(member).catch(() => undefined))
    this.changes.push(`${verb} ${name}${status?.leads ? ' as leader' : ''}`)
    this.onChange?.(`${verb} ${name}`)
    const restarts = verb === 'restart' ? this.restartsWork : this.restartOnInstall.includes(name)
    if (member && (verb === 'start' ? !status : restarts)) await this.cluster.restart(member)
    return ''
  }
}
