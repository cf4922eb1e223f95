import { SIGNALS } from '../../../src/run/protocol/watch.ts'
import { Refusal } from '../../system/refusal.ts'
import { runNamed } from '../../store/run-names.ts'
import { loadRun } from '../../store/runs.ts'
import { EXIT } from '../terminal/exit.ts'
import { OpenRun } from '../../api/open-run.ts'
import { printable } from '../../../src/report/printable.ts'
import { describeProcess } from '../terminal/screen.ts'

/** Without a process id, lists the running cells' processes. */
export async function signal(run: string, pid: string | undefined, flags: { signal: string }): Promise<number> {
  const id = runNamed(run)
  const name = SIGNALS.find((known) => known === `SIG${flags.signal.toUpperCase().replace(/^SIG/, '')}`)
  if (!name) throw new Refusal(`--signal takes one of ${SIGNALS.join(', ')}, not ${flags.signal}.`)
  if (!loadRun(id).running.size) throw new Refusal(`Run ${id} has no running cell.`)

  const link = await OpenRun.open(id, { via: 'terminal', where: 'detached' })
  try {
    const running = (): number[] => [...link.state.running].map((attempt) => attempt.id)
    await link.until(() => running().every((attempt) => link.watches.has(attempt)))
    const processes = running().flatMap(
      (attempt) => link.watches.get(attempt)?.processes.map((process) => ({ attempt, process })) ?? [],
    )
    if (pid === undefined) {
      for (const { process } of processes) console.log(printable(describeProcess(process)))
      return EXIT.done
    }
    const target = processes.find(({ process }) => String(process.pid) === pid)
    if (!target) throw new Refusal(`Process ${pid} is not one of the running cell's. Leave the id out to list them.`)
    const { attempt, process } = target
    await link.requestOrRefuse({
      type: 'signal',
      attempt,
      pid: process.pid,
      started: process.started,
      signal: name,
    })
    console.log(printable(`Sent ${name} to process ${pid} (${process.command}). Its cell will not pass on its own.`))
    return EXIT.done
  } finally {
    await link.close()
  }
}
