import fs from 'node:fs'
import path from 'node:path'
import type { Cell } from '../../src/plan/plan.ts'
import type { Confinement } from '../confinement/confinement.ts'
import { Execution, type Task } from './execution/execution.ts'
import type { Language } from './execution/language.ts'
import { type ProcessRow, readProcessTable, sessionName } from '../processes/table.ts'
import { sessionMembers } from '../processes/process-tree.ts'
import { shell } from './shell/language.ts'
import { signalAll } from '../processes/stopping.ts'
import { type Size, Terminal } from './terminal/terminal.ts'
import { zx } from './zx/language.ts'

const LANGUAGES: Record<Cell['lang'], Language> = { sh: shell, zx }

/** A line of cells that run one after another. It has a terminal for each language, so that each has a spare. */
export class Lane {
  readonly #folder: string
  readonly #env: NodeJS.ProcessEnv
  readonly #terminals = new Map<Cell['lang'], Terminal>()
  readonly #confinement?: Confinement
  #size: Size

  constructor(folder: string, env: NodeJS.ProcessEnv, size: Size, confinement?: Confinement) {
    this.#confinement = confinement
    this.#folder = folder
    this.#env = env
    this.#size = size
  }

  /** Starts the terminal for a language ahead of its first cell. */
  prepare(lang: Cell['lang']): Terminal {
    const existing = this.#terminals.get(lang)
    if (existing && !existing.isClosed) return existing
    const folder = fs.mkdtempSync(path.join(this.#folder, `${lang}-`))
    const terminal = new Terminal(folder, LANGUAGES[lang].spare(folder), this.#env, this.#size, this.#confinement)
    this.#terminals.set(lang, terminal)
    return terminal
  }

  execute(lang: Cell['lang'], task: Task, language = LANGUAGES[lang]): Execution {
    return new Execution(this.prepare(lang), language, this.#env, task)
  }

  resize(size: Size): void {
    this.#size = size
    for (const terminal of this.#terminals.values()) terminal.resize(size)
  }

  /** What earlier cells left running. Only meaningful between cells. */
  backgroundJobs(): ProcessRow[] {
    const terminals = [...this.#terminals.values()].filter((terminal) => !terminal.isClosed)
    const table = terminals.length ? readProcessTable() : []
    return terminals.flatMap(({ session, watchdogs }) => {
      const members = sessionMembers(table, { leader: session.leader, session: sessionName(session) })
      const spareGroups = members.filter(({ parent }) => parent === session.leader).map(({ group }) => group)
      return members.filter(({ pid, group }) => !spareGroups.includes(group) && !watchdogs.has(pid))
    })
  }

  /** As when a terminal is closed: jobs are hung up on, and one started with `nohup` stays. */
  close(): void {
    signalAll(this.backgroundJobs(), 'SIGHUP')
    for (const terminal of this.#terminals.values()) terminal.close()
  }
}
