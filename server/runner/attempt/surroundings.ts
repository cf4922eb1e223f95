// What the reader of a cell's text needs to know beside that text.
import fs from 'node:fs'
import path from 'node:path'
import type { Cell, Plan } from '../../../src/plan/plan.ts'
import type { Lookup } from '../../../src/plan/template.ts'
import type { OpenChanges, Snapshot } from '../../../src/run/state/values.ts'
import type { Surroundings } from '../../../src/secrets/bash-reader.ts'
import { textOf } from '../../cells/shell/snapshot.ts'

const LONGEST_CODE_BYTES = 1024 * 1024

export function surroundingsOf(cell: Cell, plan: Plan, snapshot: Snapshot, env: NodeJS.ProcessEnv): Surroundings {
  const isInValues = (word: string): boolean =>
    [...snapshot.variables.values()].some((each) => each && textOf(each).includes(word))
  return { plan, definitions: definitionsFor(cell, snapshot, env), isInValues }
}

/** The code that defines each function and alias that a cell starts with. A cell on another host has none. */
function definitionsFor(cell: Cell, { functions, settings }: Snapshot, env: NodeJS.ProcessEnv): Map<string, string> {
  if (cell.host !== undefined) return new Map()
  const inherited = Object.entries(env).flatMap(([key, body]): [string, string][] => {
    const name = /^BASH_FUNC_(.+)%%$/.exec(key)?.[1]
    return name ? [[name, `${name} ${body}`]] : []
  })
  const aliases = [...(settings ?? [])].filter(([key]) => key.startsWith('alias '))
  const left = [...functions, ...aliases].map(([key, thing]): [string, string] => [
    key.replace(/^alias /, ''),
    thing?.text ?? '',
  ])
  return new Map([...inherited, ...left])
}

/** Reads a file that a cell has sourced, unless there is any doubt which file that was. */
export function sourcedFileReader(
  cell: Cell,
  { cwd }: Snapshot,
  before: Lookup,
  changes: OpenChanges,
): (word: string) => string | undefined {
  const mayHaveMoved = cell.cwd !== undefined || changes.variables.has('OLDPWD') || /\b(cd|pushd)\b/.test(cell.code)
  const isAssigned = (name: string): boolean =>
    changes.variables.has(name) || new RegExp(`(?<![\\w$\{])${name}\\b`).test(cell.code)
  const valueOf = (written: string, name: string): string => (isAssigned(name) ? undefined : before(name)) ?? written
  return (word) => {
    const file = word
      .replace(/^~(?=\/)/, '$HOME')
      .replace(/\$\{(\w+)\}|\$(\w+)/g, (written, braced?: string, bare: string = '') =>
        valueOf(written, braced ?? bare),
      )
    if (cell.host !== undefined || /[$`]/.test(file) || (mayHaveMoved && !path.isAbsolute(file))) return undefined
    // A path such as /dev/stdin would name the runner's own, and not the cell's.
    return /^\/(dev|proc)\/(?!shm\/)/.test(file) ? undefined : readCode(path.resolve(cwd, file))
  }
}

/** A zx cell's code, and that of the helper files which it imports, directly or not. */
export function withHelpers(code: string, file: string, seen = new Set<string>()): string {
  const helpers = [...code.matchAll(/['"](\.\.?\/[^'"]+\.[cm]?[jt]s)['"]/g)].map(([, name = '']) => {
    const helper = path.resolve(path.dirname(file), name)
    return seen.has(helper) ? '' : withHelpers(readCode(helper) ?? '', helper, seen.add(helper))
  })
  return [code, ...helpers].join('\n')
}

function readCode(file: string): string | undefined {
  try {
    const stats = fs.statSync(file)
    return stats.isFile() && stats.size <= LONGEST_CODE_BYTES ? fs.readFileSync(file, 'utf8') : undefined
  } catch {
    // The cell fails at such an import, and what a deleted file has set counts as unknown.
    return undefined
  }
}
