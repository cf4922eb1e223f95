import { spawn } from 'node-pty'
import stripAnsi from 'strip-ansi'
import { expect } from 'vitest'
import { NODE, STEPGATE, type Sandbox } from './sandbox.ts'

export const KEY = { enter: '\r', down: '\x1b[B', ctrlC: '\x03', clearLine: '\x15' }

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
    raw: () => printed,
    sees,
    exit: new Promise<number>((resolve) => pty.onExit(({ exitCode }) => resolve(exitCode))),
    async answer(question: string, keys: string) {
      await sees(question)
      pty.write(keys)
    },
    /** Picks the entry of the next menu that begins with these words. Menus have numbers under NO_COLOR. */
    async choose(words: string) {
      const from = read
      await sees('Choose 1 to')
      const rows = [
        ...text()
          .slice(from, read)
          .matchAll(/^ +(\d+) {2}(.*)/gm),
      ]
      const row = rows.findLast(([, , label]) => label!.startsWith(words))
      expect(row, `"${words}" in ${text().slice(from)}`).toBeDefined()
      pty.write(row![1] + KEY.enter)
      await sees('\n')
    },
  }
}
