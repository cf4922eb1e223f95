// Works out where the giver's folders are on this machine.
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import type { Move } from '../../src/run/state/events.ts'
import type { RunState } from '../../src/run/state/state.ts'
import { filesFolder } from '../store/home.ts'
import { movedPath } from '../store/moves.ts'
import { isFolder } from '../system/folders.ts'
import { Refusal } from '../system/refusal.ts'
import { textIfReadable } from '../system/user-file.ts'

export interface FolderFlags {
  cwd?: string
  file?: string
}

const isWithin = (inner: string, outer: string): boolean => !path.relative(outer, inner).startsWith('..')

/** @param runDir The giver's `STEPGATE_RUN_DIR`. @throws Refusal */
export function movesFor({ created, cwd: oldCwd, shell }: RunState, runDir: string, flags: FolderFlags): Move[] {
  const oldFile = created.source.path
  const home: Move[] =
    typeof shell?.HOME === 'string' && path.isAbsolute(shell.HOME) ? [[shell.HOME, os.homedir()]] : []
  const given = flags.cwd === undefined ? undefined : path.resolve(flags.cwd)
  const isBeside = isWithin(oldFile, oldCwd) || isWithin(oldCwd, path.dirname(oldFile))
  const fromCwd = (cwd: string): string[] => (isBeside ? [path.resolve(cwd, path.relative(oldCwd, oldFile))] : [])
  const files =
    flags.file === undefined
      ? [...(given ? fromCwd(given) : []), movedPath(oldFile, home), ...fromCwd(process.cwd()), oldFile]
      : [path.resolve(flags.file)]
  const found = files.find((file) => textIfReadable(file) !== undefined)
  if (found === undefined)
    throw new Refusal(
      `The run follows ${oldFile}. ${flags.file ?? 'That'} cannot be read here. Name your own copy with --file.`,
    )
  const [oldFolder, folder] = [path.dirname(oldFile), fs.realpathSync(path.dirname(found))]
  const besideFile = isBeside ? [path.resolve(folder, path.relative(oldFolder, oldCwd))] : []
  const cwd = (given ? [given] : [...besideFile, movedPath(oldCwd, home), oldCwd]).find(isFolder)
  if (cwd === undefined)
    throw new Refusal(`The run began in ${oldCwd}. ${flags.cwd ?? 'That'} is no folder here. Name your own with --cwd.`)
  // Of two moves from one folder the first counts, and a cell's folder matters more than the home that it happens to be.
  return [
    [runDir, filesFolder(created.run)],
    [oldFile, path.join(folder, path.basename(found))],
    [oldCwd, cwd],
    [oldFolder, folder],
    ...home,
  ]
}
