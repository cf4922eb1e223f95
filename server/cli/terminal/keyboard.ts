import type { Link } from '../../runner/connection/link.ts'
import { askWhileRunning } from './cell-menu.ts'
import type { Prompts } from './prompts.ts'
import type { Screen } from './screen.ts'
import type { Narrator } from './narrator.ts'
import { Cancelled } from './exit.ts'

const CTRL_C = '\x03'
/** This is Ctrl-], the key with which telnet and others leave a session. */
const MENU_KEY = '\x1d'

interface TerminalSession {
  screen: Screen
  narrator: Narrator
  prompts: Prompts
}

/** The person has left a run that goes on without them. */
export class Detached extends Error {}

/** Hands the keyboard to whichever cell is running, until the wait is over. */
export async function forwardKeyboard(link: Link, session: TerminalSession, isOver: () => boolean): Promise<void> {
  while ((await passKeys(link, session, isOver)) === 'menu') {
    const choice = await session.screen
      .holding(() => askWhileRunning(session.prompts, session.narrator, link))
      .catch((error: unknown) => (error instanceof Cancelled ? undefined : Promise.reject(error)))
    if (choice === 'detach') throw new Detached()
    const refusal = choice && (await link.request(choice))
    if (refusal) session.screen.line(refusal)
  }
}

async function passKeys(
  link: Link,
  { screen: { stream }, narrator }: TerminalSession,
  isOver: () => boolean,
): Promise<'menu' | undefined> {
  const { stdin } = process
  const menu = Promise.withResolvers<'menu'>()
  let interruptions = 0
  const resize = (): void => {
    const [cols, rows] = [Math.min(stream.columns, 1000), Math.min(stream.rows, 1000)]
    if (cols > 1 && rows) link.send({ type: 'resize', cols, rows })
  }
  const onKeys = (data: string): void => {
    if (data === MENU_KEY) return menu.resolve('menu')
    const running = [...link.state.running]
    const isBatch = running.length > 1 && !running.some(({ contingency }) => contingency)
    // In a batch, only the cell whose prompt is at the cursor may hear what is typed.
    const attempt = isBatch ? narrator.batchOutput.prompting : running.at(-1)?.id
    // The first Ctrl-C is the program's to handle. After that, the operator wants it gone.
    const wantsStop = data.includes(CTRL_C) && (interruptions++ > 0 || isBatch || attempt === undefined)
    if (wantsStop) link.stop()
    else if (attempt !== undefined) link.send({ type: 'keys', attempt, data })
  }
  resize()
  stream.on('resize', resize)
  stdin.setRawMode(true).setEncoding('utf8').on('data', onKeys).resume()
  try {
    return await Promise.race([menu.promise, link.until(isOver).then(() => undefined)])
  } finally {
    stream.off('resize', resize)
    stdin.off('data', onKeys).setRawMode(false).pause()
  }
}
