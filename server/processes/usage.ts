import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'

export interface Usage {
  command: string
  elapsedSeconds: number
  /** On Linux, with that of the children that it has waited for. */
  cpuSeconds: number
}

/** The unit of the times in /proc, which is the same on every Linux that Node supports. */
const TICKS_A_SECOND = 100

/** Nothing if the process has gone. */
export function usageOf(pid: number): Usage | undefined {
  try {
    return process.platform === 'linux' ? fromProc(pid) : fromPs(pid)
  } catch {
    return undefined
  }
}

function fromProc(pid: number): Usage {
  const stat = fs.readFileSync(`/proc/${pid}/stat`, 'utf8')
  const fields = stat
    .slice(stat.lastIndexOf(')') + 2)
    .split(' ')
    .map(Number)
  return {
    command: fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ').trim(),
    elapsedSeconds: Math.max(0, os.uptime() - (fields[19] ?? 0) / TICKS_A_SECOND),
    cpuSeconds: fields.slice(11, 15).reduce((sum, ticks) => sum + ticks) / TICKS_A_SECOND,
  }
}

function fromPs(pid: number): Usage {
  const line = execFileSync('/bin/ps', ['-ww', '-o', 'etime=', '-o', 'time=', '-o', 'command=', '-p', String(pid)], {
    encoding: 'utf8',
  })
  const [elapsed = '', cpu = '', ...command] = line.trim().split(/\s+/)
  return { command: command.join(' '), elapsedSeconds: secondsIn(elapsed), cpuSeconds: secondsIn(cpu) }
}

/** Reads `[[days-]hours:]minutes:seconds`. */
function secondsIn(text: string): number {
  const units = [1, 60, 3600, 86_400]
  return text
    .split(/[-:]/)
    .reverse()
    .reduce((sum, piece, index) => sum + Number(piece) * (units[index] ?? 0), 0)
}
