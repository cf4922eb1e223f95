// A machine with Node 20 and no compiler, on which one person installs and another, who cannot write there, runs.
import { execFileSync, spawn, spawnSync, type SpawnOptions } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { onPath } from '../../bin/launcher/node.js'
import { installFromConda } from '../../scripts/tools/conda.ts'

const COMPILERS = ['cc', 'c++', 'gcc', 'g++', 'clang', 'make', 'python', 'python3']
/** Root can write anywhere, so it runs the command as `nobody`. Anyone else loses the right to write. */
const GUEST = process.getuid!() === 0 ? { uid: 65534, gid: 65534 } : undefined
/** `npm run` exports these, and they would point npm back at the checkout. */
const OF_THE_CHECKOUT = /^(npm_(package|lifecycle)_|npm_config_\w*prefix$|INIT_CWD$|NODE_ENV$|VITEST|GIT_)/i

export class Person {
  readonly options: SpawnOptions & { cwd: string; env: NodeJS.ProcessEnv }

  constructor(options: Person['options']) {
    this.options = options
  }

  with(env: NodeJS.ProcessEnv, cwd = this.options.cwd) {
    return new Person({ ...this.options, cwd, env: { ...this.options.env, ...env } })
  }

  in(cwd: string) {
    return this.with({}, cwd)
  }

  start(program: string, ...args: string[]) {
    const child = spawn(program, args, { ...this.options, stdio: ['ignore', 'pipe', 'pipe'] })
    const seen = { stdout: '', stderr: '' }
    child.stdout.setEncoding('utf8').on('data', (text) => (seen.stdout += text))
    child.stderr.setEncoding('utf8').on('data', (text) => (seen.stderr += text))
    const done = new Promise<typeof seen & { exit: number | null }>((resolve, reject) =>
      child.on('error', reject).on('close', (exit) => resolve({ ...seen, exit })),
    )
    return { child, seen, done }
  }

  /** Throws unless it exits 0. */
  async run(program: string, ...args: string[]) {
    const { exit, stdout, stderr } = await this.start(program, ...args).done
    if (exit !== 0) throw new Error(`${program} ${args.join(' ')} ended with ${exit}:\n${stdout}\n${stderr}`)
    return { stdout, stderr }
  }
}

export class Machine {
  readonly root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'stepgate-install-')))
  /** Holds Node 20, and stand-ins for the compilers, which fail and leave a note in `compiled`. */
  readonly bin = path.join(this.root, 'bin')
  readonly compiled = path.join(this.root, 'notes/compiled')
  readonly newNode: string
  readonly installer: Person

  constructor() {
    // The guest has to read what the installer writes, whatever the umask of the person who runs the tests.
    process.umask(0o022)
    fs.chmodSync(this.root, 0o755)
    fs.chmodSync(this.folder('notes'), 0o777)
    this.folder('bin')
    for (const name of COMPILERS) {
      fs.writeFileSync(path.join(this.bin, name), `#!/bin/sh\necho $0 >> '${this.compiled}'\nexit 1\n`, { mode: 0o755 })
    }
    fs.symlinkSync(this.#node(20), path.join(this.bin, 'node'))
    this.newNode = this.#node(24)
    const inherited = Object.entries(process.env).filter(([name]) => !OF_THE_CHECKOUT.test(name))
    const env = {
      ...Object.fromEntries(inherited),
      PATH: [this.bin, process.env.PATH, path.dirname(this.newNode)].join(':'),
      XDG_CACHE_HOME: this.folder('cache'),
      ASTRO_TELEMETRY_DISABLED: '1',
      // A prefix of our own would otherwise hide the machine's settings, such as its registry.
      npm_config_globalconfig: execFileSync('npm', ['config', 'get', 'globalconfig'], { encoding: 'utf8' }).trim(),
      npm_config_prefix: this.folder('unused-prefix'),
      npm_config_prefer_offline: 'true',
      npm_config_audit: 'false',
    }
    this.installer = new Person({ cwd: this.root, env })
  }

  folder(name: string) {
    fs.mkdirSync(path.join(this.root, name), { recursive: true })
    return path.join(this.root, name)
  }

  /** Someone with an empty home, who finds the command in `bin`. */
  guest(name: string, bin: string) {
    const [HOME, TMPDIR, cwd] = ['', '/tmp', '/my work'].map((inner) => this.folder(`${name}${inner}`))
    if (GUEST) for (const each of [HOME, TMPDIR, cwd]) fs.chownSync(each!, GUEST.uid, GUEST.gid)
    const PATH = [bin, this.bin, '/usr/bin', '/bin', path.dirname(this.newNode)].join(':')
    return new Person({ ...GUEST, cwd: cwd!, env: { HOME, TMPDIR, PATH, NO_COLOR: '1' } })
  }

  dispose() {
    execFileSync('find', [this.root, '-type', 'd', '-exec', 'chmod', 'u+w', '{}', '+'])
    fs.rmSync(this.root, { recursive: true, maxRetries: 5 })
  }

  /** One in root's home is out of the guest's reach. */
  #node(major: number) {
    const versionOf = (node: string) =>
      String(spawnSync(node, ['-p', 'process.version'], { ...GUEST, cwd: '/' }).stdout)
    const found = [process.execPath, ...onPath('node')].find((node) => versionOf(node).startsWith(`v${major}.`))
    if (found) return found
    const prefix = path.join(this.root, `node-${major}`)
    installFromConda({ from: 'conda-forge', packages: [`nodejs=${major}`], program: 'node' }, prefix)
    return path.join(prefix, 'bin/node')
  }
}
