import fs from 'node:fs'
import path from 'node:path'
import { installChromium } from './chromium.ts'
import { command } from './command.ts'
import { installFromConda } from './conda.ts'
import { installFromDebian } from './debian.ts'
import { howToGet, locate, TOOLS_FOLDER } from './locate.ts'
import { TOOLS, type RenumberedTool, type Tool, type ToolName } from './table.ts'

/** Gets each of these tools that is not here yet. Returns those that could not be had, having said why. */
export function getTools(names: ToolName[]): ToolName[] {
  for (const name of names.filter((name) => !locate(name))) {
    console.error(`Getting ${name}`)
    try {
      install(name)
    } catch (error) {
      console.error(`Cannot get ${name}. ${(error as Error).message}\nTo try again: ${howToGet(name)}`)
    }
  }
  return names.filter((name) => !locate(name))
}

function install(name: ToolName): void {
  const tool: Tool = TOOLS[name]
  if (tool.from === 'system') return installChromium()
  fs.mkdirSync(TOOLS_FOLDER, { recursive: true })
  // A conda prefix cannot be moved, so a tool is linked into place only once it is whole.
  const prefix = path.join(TOOLS_FOLDER, `${name}.${Date.now()}.${process.pid}`)
  try {
    if (tool.from === 'debian') installFromDebian(tool, prefix)
    else if (tool.from === 'renumbering') renumber(tool, prefix)
    else installFromConda(tool, prefix)
  } catch (error) {
    fs.rmSync(prefix, { recursive: true, force: true })
    throw error
  }
  fs.symlinkSync(path.basename(prefix), `${prefix}.link`)
  fs.renameSync(`${prefix}.link`, path.join(TOOLS_FOLDER, name))
}

function renumber({ original, version }: RenumberedTool, prefix: string): void {
  getTools([original])
  const program = locate(original)
  if (!program) throw new Error(`It is made from ${original}.`)
  const [real = ''] = /\d+\.\d+\.\d+/.exec(command(program, ['--version'])) ?? []
  if (real.length !== version.length)
    throw new Error(`${version} cannot stand in for ${real}. Update scripts/tools/table.ts.`)
  // The whole tree is copied, since its programs may be wrappers that bring their own libc.
  fs.cpSync(fs.realpathSync(path.join(TOOLS_FOLDER, original)), prefix, { recursive: true, verbatimSymlinks: true })
  for (const name of fs.readdirSync(path.join(prefix, 'usr/bin'))) {
    const file = path.join(prefix, 'usr/bin', name)
    fs.writeFileSync(file, fs.readFileSync(file, 'latin1').replaceAll(real, version), 'latin1')
  }
}
