import { spawn } from 'node-pty'
import stripAnsi from 'strip-ansi'
import { expect } from 'vitest'
import { NODE, STEPGATE, type Sandbox } from './sandbox.ts'

export const KEY = { enter: '\r', down: '\x1b[B', ctrlC: '\x03' }

/** The command in a real terminal, with a person at it. */
export function inTerminal(box: Sandbox, args: string[]) {
  // The terminal would pass on a variable that is undefined as that word.
  const env = JSON.parse(JSON.stringify(box.env))
  const pty = spawn(NODE, [...STEPGATE, ...args], { cwd: box.work, env, cols: 120, rows: 40 })
  let printed = ''
  let read = 0
  pty.onData((text) => (printed += text))
  const text = () => stripAnsi(printed)
  /** Waits for text that has not been waited for yet. */
  const sees = async (wanted: string) => {
    await expect.poll(() => text().slice(read)).toContain(wanted)
    read = text().indexOf(wanted, read) + wanted.length
  }
  return {
    pty,
    text,
    sees,
    exit: new Promise<number>((resolve) => pty.onExit(({ exitCode }) => resolve(exitCode))),
    async answer(question: string, keys: string) {
      await sees(question)
      pty.write(keys)
    },
  }
}
