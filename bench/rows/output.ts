import { hash } from 'node:crypto'
import { once } from 'node:events'
import fs from 'node:fs'
import net from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { WebSocket } from 'ws'
import { getTools } from '../../scripts/tools/install.ts'
import { locate } from '../../scripts/tools/locate.ts'
import { latestClaim } from '../../server/store/claims.ts'
import { formatMs, medians, type Result, type Sample, timed } from '../measure.ts'
import { times, fence, step } from '../texts.ts'
import { Viewer } from '../viewer.ts'
import type { Workplace } from '../workplace.ts'

const MEGABYTE = 1_000_000
const LINE = 'module.cluster.talos_machine_configuration_apply.worker[3]: Still modifying...'
const MOST_RESIDENT_MB = 250
const SLOWEST_STOP_MS = 1000

export async function* throughput(place: Workplace): AsyncGenerator<Result> {
  const size = 50 * MEGABYTE
  const file = place.write('lines.txt', `${LINE}\n`.repeat(Math.ceil(size / (LINE.length + 1))))
  const text = step('a', fence('sh', `cat ${file}`))
  const secrets = times(
    10,
    (n) => `  TOKEN_${n}: { secret: true, default: ${hash('sha1', `${n}`, 'base64url').replace(/^-/, 'a')} }`,
  )
  place.write('cat/plain.mdx', text)
  place.write('cat/masked.mdx', `---\ninputs:\n${secrets.join('\n')}\n---\n\n${text}`)
  const { server, child } = await place.serve('cat')
  const whole = (bytes: number): void => {
    if (bytes < size) throw new Error(`Only ${bytes} bytes arrived.`)
  }
  const ours = (page: string) => async (): Promise<number> => {
    const viewer = await Viewer.start(server, page)
    const ms = await timed(() => (viewer.press('a'), viewer.until(() => !viewer.isBusy)))
    viewer.close()
    whole(viewer.bytes)
    return ms
  }

  getTools(['ttyd'])
  const address = place.path('ttyd.sock')
  const ttyd = place.start(locate('ttyd') ?? 'ttyd', ['-i', address, '-d', '0', 'sh', '-c', `cat ${file}; read _`])
  while (!fs.existsSync(address) && ttyd.exitCode === null) await sleep(20)
  const theirs: Sample = async () => {
    const socket = new WebSocket('ws://localhost/ws', 'tty', {
      createConnection: () => net.connect(address),
      perMessageDeflate: false,
    })
    await once(socket, 'open')
    // The terminal puts a carriage return before each newline.
    let left = fs.statSync(place.path(file)).size * ((LINE.length + 2) / (LINE.length + 1))
    const arrived = new Promise((resolve) => {
      socket.on('message', (frame: Buffer) => frame[0] === 0x30 && (left -= frame.length - 1) < 1 && resolve(undefined))
    })
    const ms = await timed(() => (socket.send(JSON.stringify({ columns: 100, rows: 24 })), arrived))
    socket.terminate()
    return ms
  }

  const [own = NaN, other = NaN, masked = NaN] = await medians(7, ours('/plain/'), theirs, ours('/masked/'))
  const speed = (ms: number): string => `${Math.round(size / MEGABYTE / (ms / 1000))} MB/s`
  const work = '50 MB from a cell to a WebSocket client, recorded'
  yield {
    work,
    ours: speed(own),
    baseline: `ttyd: ${speed(other)}`,
    ratio: (other / own).toFixed(2),
    target: '≥ 1',
    holds: own <= other,
  }
  yield {
    work: 'The same, with ten secrets to mask',
    ours: speed(masked),
    baseline: `none: ${speed(own)}`,
    ratio: (own / masked).toFixed(2),
    target: '≥ 0.7',
    holds: own / masked >= 0.7,
  }
  for (const each of [child, ttyd]) each.kill()
}

export async function* flood(place: Workplace): AsyncGenerator<Result> {
  const code = `yes '${LINE}' | head -c ${1000 * MEGABYTE} || true\ntouch flooded\nyes '${LINE}'`
  const { server, child } = await place.serve(place.write('flood.mdx', step('a', fence('sh', code))))
  const viewer = await Viewer.start(server, '/flood/')
  viewer.press('a')
  while (viewer.isBusy && !fs.existsSync(place.path('flooded'))) await sleep(200)
  const stopMs = await timed(() => (viewer.ask({ type: 'stop' }), viewer.until(() => !viewer.isBusy)))

  const runner = latestClaim<{ pid: number }>(`${place.home}/runs/${viewer.run}/owner`).holder?.pid
  const peaks = [runner, child.pid].map(
    (pid) => Number(/VmHWM:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1000,
  )
  const { text } = await server.call('recording', { run: viewer.run, attempt: 1 })
  const recording = fs.readFileSync(`${place.home}/runs/${viewer.run}/output/1.cast`, 'utf8')
  const isCutSaid = text.includes('[stepgate:') && recording.includes('characters of output are left out')
  viewer.close()
  child.kill()
  const [inRunner, inServer] = peaks.map(Math.round)
  yield {
    work: '1 GB from a cell that is not judged',
    ours: `${inRunner} MB in the runner and ${inServer} MB in the server; Stop in ${formatMs(stopMs)}; the cut is ${isCutSaid ? '' : 'not '}on record`,
    baseline: '',
    ratio: '',
    target: `< ${MOST_RESIDENT_MB} MB; < 1 s`,
    holds: Math.max(...peaks) < MOST_RESIDENT_MB && stopMs < SLOWEST_STOP_MS && isCutSaid,
  }
}
