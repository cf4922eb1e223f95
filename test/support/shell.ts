// A reader's own interactive shell, in a real terminal, with zx on its PATH and no stepgate.
import { spawn } from 'node-pty'
import fs from 'node:fs'
import path from 'node:path'
import { expect, onTestFinished } from 'vitest'
import { COMPILE_CACHE } from '../../bin/launcher/node.js'
import { quote } from '../../src/shell/quote.ts'
import { NODE, NODE_FLAGS, PROJECT, type Sandbox } from './sandbox.ts'
import { toolPath } from './tools.ts'

export interface ShellKind {
  shell: 'bash' | 'zsh'
  /** Whether the terminal marks a paste as one. If not, each character arrives as if it were typed. */
  isBracketed: boolean
}

const PROMPT = 'reader> '

export async function openShell(box: Sandbox, { shell, isBracketed }: ShellKind, env: Record<string, string> = {}) {
  const bin = fs.mkdtempSync(path.join(box.root, 'bin'))
  const node = `#!/bin/sh\nNODE_COMPILE_CACHE=${quote(COMPILE_CACHE)} exec ${[NODE, ...NODE_FLAGS].map(quote).join(' ')} "$@"`
  fs.writeFileSync(path.join(bin, 'node'), node, { mode: 0o700 })
  fs.symlinkSync(path.join(PROJECT, 'node_modules/zx/build/cli.js'), path.join(bin, 'zx'))
  const folders = (env.PATH ?? '/usr/bin:/bin').split(':').filter((each) => !fs.existsSync(path.join(each, 'stepgate')))
  const [program, ...args] = shell === 'zsh' ? [toolPath('zsh'), '-f'] : ['bash', '--noprofile', '--norc']
  const pty = spawn(program!, [...args, '-i'], {
    cwd: box.work,
    cols: 100,
    env: {
      ...{ HOME: box.root, TMPDIR: box.root, STEPGATE_HOME: box.home, LANG: 'C', TERM: 'xterm', PS1: PROMPT },
      ...env,
      PATH: [bin, ...folders].join(':'),
    },
  })
  onTestFinished(() => pty.kill('SIGHUP'))
  let printed = ''
  pty.onData((text) => (printed += text))

  const sees = (wanted: string | RegExp) => expect.poll(() => printed).toMatch(wanted)
  const send = (text: string) => {
    printed = ''
    const keys = text.replaceAll('\n', '\r')
    pty.write(isBracketed ? `\x1b[200~${keys}\x1b[201~\r` : `${keys}\r`)
  }
  /** Gives all that the terminal has shown since the paste, with the prompts and the echo. */
  const ended = async (end = /\[stepgate \d+ (ends: exit \d+, check \d+|refused)\][^]*reader> /) => {
    await sees(end)
    return printed
  }
  await sees(PROMPT)
  return {
    sees,
    send,
    ended,
    type: (keys: string) => pty.write(keys),
    setUp: (text: string) => (send(text), ended(/\] Ready\. The files of this run are in \/[^]*reader> /)),
    run: (text: string) => (send(text), ended()),
    /** Has the programs that this shell starts inherit these variables. An idle limit would end the shell itself. */
    async passOn(env: Record<string, string> = {}) {
      const words = Object.entries(env).map(([name, value]) => quote(`${name}=${value}`))
      if (!words.length) return
      const script = path.join(bin, 'inheriting-bash')
      fs.writeFileSync(script, `#!/bin/sh\nexec env ${words.join(' ')} bash "$@"`, { mode: 0o700 })
      await this.ask(`__sg_bash=${script} BASH=${script}`)
    },
    /** The output of a command that the reader types. */
    async ask(command: string) {
      send(`echo "<$((6*7))"; ${command}; echo "$((6*7))>"`)
      return /<42\r\n([^]*)42>/.exec(await ended(/42>[^]*reader> /))![1]!.trim()
    },
  }
}

export type Shell = Awaited<ReturnType<typeof openShell>>
