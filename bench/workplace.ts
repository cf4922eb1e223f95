import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { ROOT } from '../bin/launcher/setup.js'
import { Server } from '../test/support/serve.ts'

export const ZX = path.join(ROOT, 'node_modules/zx/build/cli.js')

/** A throwaway folder, with the compiled package laid out as an install has it. A clone also looks for stale output. */
export class Workplace {
  readonly root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'stepgate-bench-')))
  readonly home = this.path('state')
  readonly command = this.path('package/bin/stepgate.js')
  readonly #children = new Set<ChildProcess>()
  readonly env: NodeJS.ProcessEnv = {
    ...process.env,
    PATH: [path.dirname(process.execPath), process.env.PATH].join(path.delimiter),
    STEPGATE_HOME: this.home,
    XDG_CACHE_HOME: this.path('cache'),
    ASTRO_TELEMETRY_DISABLED: '1',
    // Reading it adds the same time to every start of Node, on both sides, and so flatters each ratio.
    NODE_EXTRA_CA_CERTS: undefined,
  }

  constructor() {
    for (const name of ['bin', 'dist', 'package.json']) {
      fs.cpSync(path.join(ROOT, name), this.path(`package/${name}`), { recursive: true })
    }
    fs.symlinkSync(path.join(ROOT, 'node_modules'), this.path('package/node_modules'))
  }

  path(name: string): string {
    return path.join(this.root, name)
  }

  write(name: string, text: string): string {
    fs.mkdirSync(path.dirname(this.path(name)), { recursive: true })
    fs.writeFileSync(this.path(name), text)
    return name
  }

  start(program: string, args: string[], cwd = '.', env: NodeJS.ProcessEnv = {}): ChildProcess {
    const child = spawn(program, args, {
      cwd: this.path(cwd),
      env: { ...this.env, ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
    })
    this.#children.add(child.once('exit', () => this.#children.delete(child)))
    return child
  }

  node(script: string, args: string[], cwd?: string): Promise<void> {
    return this.run(process.execPath, [script, ...args], cwd)
  }

  /** @throws unless the program succeeds, since a failure would be quick. */
  async run(program: string, args: string[], cwd?: string, env?: NodeJS.ProcessEnv): Promise<void> {
    const child = this.start(program, args, cwd, env)
    let said = ''
    for (const stream of [child.stdout, child.stderr]) stream?.on('data', (text) => (said = (said + text).slice(-2000)))
    const [code] = await once(child, 'close')
    if (code !== 0) throw new Error(`${program} ${args.join(' ')} ended with ${code}:\n${said}`)
  }

  async serve(folder: string): Promise<{ server: Server; child: ChildProcess }> {
    const child = this.start(process.execPath, [this.command, 'serve', folder, '--port', '0', '--no-open'])
    const [address] = await Promise.race([
      once(child.stdout ?? child, 'data'),
      once(child, 'exit').then(([code]) => Promise.reject(new Error(`serve ended with ${code}`))),
    ])
    return { server: new Server(String(address).trim()), child }
  }

  dispose(): void {
    for (const child of this.#children) child.kill()
    fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 5 })
  }
}
