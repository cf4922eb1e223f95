// Builds the pretend machine that a rehearsal runs on.
import fs from 'node:fs'
import path from 'node:path'
import { parseTimestamp } from '../../src/expect/cel/time.ts'
import { parseDuration } from '../../src/plan/cell-options.ts'
import type { Rehearsal } from '../../src/run/state/events.ts'
import { makePrivateFolder, stateHome } from '../store/home.ts'
import { findBash } from '../system/find-bash.ts'
import { Refusal } from '../system/refusal.ts'
import { controlFilesOf } from './progress.ts'
import { scenarioOf, type Row, type Script } from './script.ts'
import { missingProgramHandler, standInFor } from './stand-in.ts'
import { HARMLESS, mktempInTmpdir } from './tools.ts'

const INHERITED = ['LANG', 'LC_ALL', 'LC_CTYPE', 'TZ', 'USER', 'LOGNAME', 'NO_COLOR', 'STEPGATE_HOME']

export interface Stage {
  rehearsal: Rehearsal
  work: string
  /** Replaces `${WORK}` and `${HOME}`. */
  localise(values: Record<string, string>): Record<string, string>
}

export function buildStage(script: Script, name: string | undefined): Stage {
  const scenario = name === undefined ? undefined : scenarioOf(script, name)
  const folder = fs.mkdtempSync(path.join(makePrivateFolder(path.join(stateHome(), 'rehearsals')), 'stage-'))
  try {
    const [bin = '', home = '', work = '', tmp = ''] = ['bin', 'home', 'work', 'tmp', 'state', 'table'].map((each) =>
      makePrivateFolder(path.join(folder, each)),
    )
    const beside = (file: string): string => {
      const found = path.resolve(path.dirname(script.file), file)
      if (!fs.existsSync(found)) throw new Refusal(`${script.file} names ${file}, which does not exist.`)
      return found
    }
    for (const files of [script.files, scenario?.files]) if (files !== undefined) copyInto(work, beside(files))

    const settings = { ...controlFilesOf(folder), bash: findBash(), fault: name ?? '', stage: folder }
    const programs = new Set(Object.keys({ ...script.programs, ...scenario?.programs }))
    for (const program of programs) {
      const located = (rows: Row[] = []): Row[] =>
        rows.map((row) => ({ ...row, script: row.script && beside(row.script) }))
      const standIn = standInFor(
        program,
        located(script.programs[program]),
        located(scenario?.programs[program]),
        settings,
      )
      fs.writeFileSync(path.join(bin, program), standIn, { mode: 0o700 })
    }
    for (const tool of new Set([...HARMLESS, ...script.tools, 'node']).difference(programs)) {
      const real = tool === 'node' ? process.execPath : tool === 'bash' ? findBash() : realProgram(tool)
      if (real && tool === 'mktemp' && process.platform === 'darwin')
        fs.writeFileSync(path.join(bin, tool), mktempInTmpdir(real), { mode: 0o700 })
      else if (real) fs.symlinkSync(real, path.join(bin, tool))
      else if (script.tools.includes(tool))
        throw new Refusal(`${script.file} allows the real ${tool}, which is not on PATH.`)
    }

    const localise: Stage['localise'] = (values) => localiseIn(folder, values)
    const env = {
      ...Object.fromEntries(
        INHERITED.flatMap((key) => (process.env[key] === undefined ? [] : [[key, process.env[key]]])),
      ),
      ...localise({ ...script.env, ...scenario?.env }),
      ...{
        PATH: bin,
        HOME: home,
        TMPDIR: tmp,
        'BASH_FUNC_command_not_found_handle%%': missingProgramHandler(settings.misses),
      },
    }
    const { stops, from, timeout } = script.faults[name ?? ''] ?? {}
    if (from !== undefined) fs.writeFileSync(settings.dormant, '')
    const hurry = timeout ? { step: stops ?? from ?? '', ms: parseDuration('timeout', timeout) } : undefined
    const keepsTime = script.polling === 'real' || undefined
    const time = scenario?.now ?? script.now
    const now = time === undefined ? undefined : Number(parseTimestamp(time).inZone())
    return { rehearsal: { fault: name, folder, env, hurry, from, keepsTime, now }, work, localise }
  } catch (error) {
    fs.rmSync(folder, { recursive: true, force: true })
    throw error
  }
}

export function localiseIn(stage: string, values: Record<string, string>): Record<string, string> {
  const localise = (value: string): string =>
    value.replace(/\$\{(WORK|HOME)\}/g, (_, which: string) => path.join(stage, which.toLowerCase()))
  return Object.fromEntries(Object.entries(values).map(([key, value]) => [key, localise(value)]))
}

/** The copies are writable even where the originals, in an install, are not. */
function copyInto(target: string, from: string): void {
  for (const name of fs.readdirSync(from)) {
    const [source, copy] = [path.join(from, name), path.join(target, name)]
    const stats = fs.statSync(source)
    if (stats.isDirectory()) copyInto(makePrivateFolder(copy), source)
    else fs.writeFileSync(copy, fs.readFileSync(source), { mode: stats.mode & 0o100 ? 0o700 : 0o600 })
  }
}

function realProgram(name: string): string | undefined {
  const folders = [...(process.env.PATH ?? '').split(path.delimiter), '/usr/bin', '/bin'].filter((folder) =>
    path.isAbsolute(folder),
  )
  return folders
    .map((folder) => path.join(folder, name))
    .find((file) => fs.statSync(file, { throwIfNoEntry: false })?.isFile())
}
