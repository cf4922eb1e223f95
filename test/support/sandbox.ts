// A throwaway folder, with a state folder of its own, in which the built command is run as a user would run it.
import { spawn } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { fileURLToPath } from 'node:url'
import { onTestFinished } from 'vitest'
import { CACHE } from '../../bin/launcher/node.js'
import { nodeCommand } from '../../server/startup/node-command.ts'

export const PROJECT = fileURLToPath(new URL('../..', import.meta.url))
/** Node as the runner starts it, which takes half the time where Node has no start-up snapshot of its own. */
export const [NODE, ...NODE_FLAGS] = nodeCommand() as [string, ...string[]]
const COMMAND = path.join(PROJECT, 'bin/stepgate.js')
/** What follows `NODE` to start the command. */
export const STEPGATE = [...NODE_FLAGS, COMMAND]

export interface Result {
  exit: number | string
  stdout: string
  stderr: string
}

export class Sandbox {
  readonly root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'stepgate-test-')))
  readonly home = path.join(this.root, 'state')
  readonly work = path.join(this.root, 'work')
  readonly env: NodeJS.ProcessEnv = {
    ...process.env,
    STEPGATE_HOME: this.home,
    // The caches stay warm where a test changes HOME.
    XDG_CACHE_HOME: path.dirname(CACHE),
    // Each Node would read it as it starts, and no test calls a public host.
    NODE_EXTRA_CA_CERTS: undefined,
    NO_COLOR: '1',
    FORCE_COLOR: undefined,
    // A developer's own setting would send the tests' locks to a real cluster.
    STEPGATE_SHARED_LOCK: undefined,
    STEPGATE_NOTIFY: undefined,
    STEPGATE_TEAM: undefined,
    STEPGATE_OPERATOR: undefined,
    SUDO_USER: undefined,
  }

  constructor() {
    fs.mkdirSync(this.work)
  }

  path(name: string) {
    return path.join(this.work, name)
  }

  write(name: string, content: string | Uint8Array) {
    fs.mkdirSync(path.dirname(this.path(name)), { recursive: true })
    fs.writeFileSync(this.path(name), content)
  }

  /** Undefined where there is no such file. */
  read(name: string) {
    return fs.existsSync(this.path(name)) ? fs.readFileSync(this.path(name), 'utf8') : undefined
  }

  /** Starts the command with no terminal, as CI does. `seen` grows as it prints. */
  start(args: string[], env?: NodeJS.ProcessEnv) {
    return this.startNode([COMMAND, ...args], env)
  }

  startNode(args: string[], env: NodeJS.ProcessEnv = {}) {
    const child = spawn(NODE, [...NODE_FLAGS, ...args], {
      cwd: this.work,
      env: { ...this.env, ...env },
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe'],
    })
    const seen = { stdout: '', stderr: '' }
    child.stdout.setEncoding('utf8').on('data', (text) => (seen.stdout += text))
    child.stderr.setEncoding('utf8').on('data', (text) => (seen.stderr += text))
    const done = new Promise<Result>((resolve) =>
      child.on('close', (code, signal) => resolve({ ...seen, exit: code ?? signal! })),
    )
    return { child, seen, done }
  }

  run(args: string[], env?: NodeJS.ProcessEnv) {
    return this.start(args, env).done
  }

  /** Runs the command with `--json`. `steps` maps each step's key, such as `boot[n1]`, to its status. */
  async json(args: string[], env?: NodeJS.ProcessEnv) {
    const result = await this.run([...args, '--json'], env)
    const summary = result.stdout ? JSON.parse(result.stdout) : { steps: [] }
    const entries: { key: string; status: string; message?: string }[] = summary.steps ?? []
    return {
      ...result,
      summary,
      id: summary.run as string,
      steps: Object.fromEntries(entries.map(({ key, status }) => [key, status])),
      messages: entries.flatMap(({ message }) => message ?? []).join('\n'),
    }
  }

  /** Writes a runbook and runs it with `--yes --json`. */
  runText(text: string, args: string[] = [], env?: NodeJS.ProcessEnv) {
    this.write('book.mdx', text)
    return this.json(['run', 'book.mdx', '--yes', ...args], env)
  }

  /** The processes started from this sandbox, known by its state folder in their environment. Linux only. */
  processes() {
    const names = fs.existsSync('/proc') ? fs.readdirSync('/proc').filter((name) => /^\d+$/.test(name)) : []
    return names.map(Number).filter((pid) => {
      try {
        return (
          pid > 1 &&
          pid !== process.pid &&
          fs.readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0').includes(`STEPGATE_HOME=${this.home}`)
        )
      } catch {
        return false
      }
    })
  }

  /** All are frozen first, so that none can record another's end. */
  powerCut() {
    // One that is frozen while it starts another program may no longer have the state folder in its environment.
    const found = new Set<number>()
    for (const signal of ['SIGSTOP', 'SIGKILL']) {
      for (const pid of this.processes()) found.add(pid)
      for (const pid of found) {
        try {
          process.kill(pid, signal)
        } catch {
          // Gone already.
        }
      }
    }
  }

  dispose() {
    this.powerCut()
    fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 5 })
  }
}

/** A sandbox that is cleared away when the current test ends. */
export function sandbox() {
  const box = new Sandbox()
  onTestFinished(() => box.dispose())
  return box
}
