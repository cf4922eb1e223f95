// Looks for the programs and files that a runbook's cells need. It starts none of them.
import fs from 'node:fs'
import { isBuiltin } from 'node:module'
import path from 'node:path'
import type { KnownValues } from '../../src/lint/code/known-values.ts'
import { readLintedFile } from '../../src/lint/code/linted-file.ts'
import { needsOf } from '../../src/lint/code/needs.ts'
import type { Need } from '../../src/lint/code/shell-needs.ts'
import { ignoresIn } from '../../src/lint/ignores.ts'
import { unlistedProgram } from '../../src/lint/rules/unlisted-program.ts'
import { lineOf } from '../../src/plan/plan.ts'
import { parseRunbook } from '../../src/runbook/parse.ts'
import type { Masker } from '../../src/secrets/masker.ts'
import { PROVIDED } from '../cells/zx/modules.ts'
import type { Runbook } from '../documents/load.ts'
import { MACHINE } from '../lint/machine.ts'

export interface Presence {
  missing: string[]
  /** What is not there now, but may come from an earlier cell. */
  doubtful: string[]
  notLookedFor: string[]
}

const ROOTS_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin'
/** Linux reads no more of a script's first line than this. */
const SHEBANG_BYTES = 256
const REMEDY = `If it does, say so with "# stepgate-ignore ${unlistedProgram.name}".`

function allows(file: string, mode: number): boolean {
  try {
    fs.accessSync(file, mode)
    return true
  } catch {
    return false
  }
}

function isFile(file: string): boolean {
  return fs.existsSync(file) && fs.statSync(file).isFile()
}

function isExecutable(file: string, isAsRoot = false): boolean {
  return isFile(file) && (isAsRoot ? (fs.statSync(file).mode & 0o111) > 0 : allows(file, fs.constants.X_OK))
}

function firstLineOf(file: string): string {
  if (!allows(file, fs.constants.R_OK)) return ''
  const [bytes, descriptor] = [Buffer.alloc(SHEBANG_BYTES), fs.openSync(file, 'r')]
  const length = fs.readSync(descriptor, bytes)
  fs.closeSync(descriptor)
  return bytes.toString('utf8', 0, length).split('\n')[0] ?? ''
}

function hasPackage(folder: string, specifier: string): boolean {
  const [name = ''] = /^(@[^/]+\/)?[^/]+/.exec(specifier) ?? []
  if (fs.existsSync(path.join(folder, 'node_modules', name))) return true
  return folder !== path.dirname(folder) && hasPackage(path.dirname(folder), specifier)
}

/** Why a cell could not use it, as the end of a sentence that starts with its name. */
function problemWith(need: Need, target: string, start: KnownValues, masker: Masker): string | undefined {
  const { kind, written, isAsRoot } = need
  const folders = [need.searchPath ?? start.get('PATH'), isAsRoot ? ROOTS_PATH : undefined]
    .flatMap((each) => each?.split(path.delimiter) ?? [])
    .map((folder) => path.resolve(start.get('PWD') ?? '', folder))
  const isOnPath = (name: string): boolean => folders.some((folder) => isExecutable(path.join(folder, name), isAsRoot))
  if (kind === 'program') {
    if (isOnPath(target) || start.has(`BASH_FUNC_${target}%%`)) return undefined
    return written === target ? 'is not on PATH' : `is ${masker.mask(target)}, which is not on PATH`
  }
  if (kind === 'package')
    return isBuiltin(written) || PROVIDED.test(written) || hasPackage(target, written) ? undefined : 'is not installed'
  if (!isFile(target)) {
    // Bash looks on PATH too for a script that it is given by its bare name.
    if (/^[^/$]+$/.test(written) && folders.some((folder) => isFile(path.join(folder, written)))) return undefined
    // Only root can tell what is in a folder that this user may not enter.
    if (isAsRoot && isOutOfSight(target)) return undefined
    const isBeside = !path.isAbsolute(written) && isFile(path.join(path.dirname(need.cell.place.file), written))
    const hint = isBeside ? '. It is beside the runbook, so start its path with "$STEPGATE_RUNBOOK_DIR"' : ''
    return `is not there: ${path.resolve(masker.mask(target))} is no file${hint}`
  }
  if (kind === 'file') return isAsRoot || allows(target, fs.constants.R_OK) ? undefined : 'may not be read by this user'
  if (!need.isMadeExecutable && !isExecutable(target, isAsRoot)) return 'is not executable'
  const line = firstLineOf(target)
  if (/^#!.*\r$/.test(line)) return 'has Windows line ends, so its interpreter would not be found'
  const [, interpreter, program] = /^#!\s*(\S+)(?:(?<=\/env)\s+([^\s=-][^\s=]*)(?!\S))?/.exec(line) ?? []
  if (interpreter && !isExecutable(interpreter)) return `needs ${interpreter}, which is not there`
  return program && !program.includes('/') && !isOnPath(program) ? `needs ${program}, which is not on PATH` : undefined
}

function isOutOfSight(file: string): boolean {
  const folder = path.dirname(file)
  return fs.existsSync(folder) ? !allows(folder, fs.constants.X_OK) : isOutOfSight(folder)
}

function lineOfNeed({ cell, offset }: Need): number {
  return cell.host === undefined ? lineOf(cell, cell.code.slice(0, offset).split('\n').length - 1) : cell.place.line
}

/** Whether a comment tells lint that a run can do without it. */
function isExcused(need: Need): boolean {
  const { file } = need.cell.place
  const text = MACHINE.read(file)
  if (!text.includes(unlistedProgram.name)) return false
  const line = lineOfNeed(need)
  return ignoresIn(readLintedFile(file, text, parseRunbook(text, file, MACHINE.read), MACHINE)).some(
    ({ rules, from, to }) => rules.includes(unlistedProgram.name) && line >= from && line <= to,
  )
}

/** Each program or file is named once, at its first use. */
export function presenceOf({ plan }: Runbook, start: KnownValues, masker: Masker): Presence {
  const presence: Presence = { missing: [], doubtful: [], notLookedFor: [] }
  const needs = needsOf(plan, start, MACHINE)
  const keyOf = ({ kind, written, target, searchPath, isAsRoot }: Need): string =>
    JSON.stringify([kind, written, target, searchPath, isAsRoot])
  const named = new Set<string>()
  for (const [need] of Map.groupBy(needs, keyOf).values()) {
    if (!need || named.has(need.written)) continue
    const { kind, written, target, cell, searchPath, mayComeFrom } = need
    const subject = `${cell.place.file}:${lineOfNeed(need)}: ${written}`
    if (target === undefined) {
      presence.notLookedFor.push(`${subject} was not looked for, since only a run can tell where it is.`)
      continue
    }
    const problem = problemWith(need, target, start, masker)
    if (problem === undefined) continue
    named.add(written)
    const source = mayComeFrom
      ? `the earlier "${mayComeFrom}"`
      : kind === 'program' && searchPath === undefined && 'a PATH that only a run can tell'
    if (isExcused(need)) presence.notLookedFor.push(`${subject} ${problem}. A comment allows that.`)
    else if (source) presence.doubtful.push(`${subject} ${problem}. It may come from ${source}. ${REMEDY}`)
    else presence.missing.push(`${subject} ${problem}.`)
  }
  return presence
}
