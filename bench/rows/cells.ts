import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { atMost, medians, type Result, type Sample, timed } from '../measure.ts'
import { fence, step, times } from '../texts.ts'
import { Viewer } from '../viewer.ts'
import { type Workplace, ZX } from '../workplace.ts'

/** Less than a person takes to read a step. The runner uses it to start its spare process. */
const READING_MS = 1000

function running(place: Workplace, file: string): Sample {
  return () => timed(() => place.node(place.command, ['run', file, '--yes']))
}

export async function* cells(place: Workplace): AsyncGenerator<Result> {
  for (const [count, rounds, most] of [
    [1, 21, 1],
    [100, 11, 0.9],
  ] as const) {
    const file = place.write(
      `${count}.md`,
      times(count, (n) => `## Part ${n}\n\n${fence('sh', `echo ${n}`)}\n`).join('\n'),
    )
    const work = `\`run --yes\`, ${count} shell cell${count > 1 ? 's' : ''}`
    yield atMost(
      work,
      '`zx doc.md`',
      most,
      await medians(rounds, running(place, file), () => timed(() => place.node(ZX, [file]))),
    )
  }
}

export async function* scale(place: Workplace): AsyncGenerator<Result> {
  const steps = (count: number): string => times(count, (n) => step(`s${n}`, fence('sh', `echo ${n}`))).join('\n')
  const loop = (count: number): string =>
    `${step('list', fence('sh capture=ITEMS', `seq ${count}`))}\n<Each item="ITEM" of="ITEMS">\n\n${step('each', fence('sh', 'echo "$ITEM"'))}\n</Each>\n`
  for (const [work, textOf] of [
    ['1,000 steps', steps],
    ['A loop of 1,000 items', loop],
  ] as const) {
    const sides = [1000, 100].map((count) => running(place, place.write(`${count}.mdx`, textOf(count))))
    yield atMost(work, '100', 11, await medians(3, ...sides))
  }
}

export async function* zx(place: Workplace): AsyncGenerator<Result> {
  const code = "console.log('here')"
  const script = place.write('script.mjs', code)
  const { server, child } = await place.serve(place.write('zx.mdx', step('a', fence('zx', code))))
  const pressed: Sample = async () => {
    const viewer = await Viewer.start(server, '/zx/')
    await sleep(READING_MS)
    const ms = await timed(() => (viewer.press('a'), viewer.until(() => viewer.bytes > 0)))
    await viewer.until(() => !viewer.isBusy)
    viewer.close()
    return ms
  }
  const cold: Sample = () => timed(() => once(place.start(process.execPath, [ZX, script]).stdout ?? child, 'data'))
  yield atMost('Run pressed, to a zx cell’s first output', 'a cold `zx` script', 0.25, await medians(11, pressed, cold))
  child.kill()

  const cells = place.write('zx.md', times(10, (n) => `## Part ${n}\n\n${fence('zx', code)}\n`).join('\n'))
  const scripts: Sample = () =>
    timed(async () => {
      for (let count = 0; count < 10; count++) await place.node(ZX, [script])
    })
  yield atMost(
    '`run --yes`, 10 zx cells',
    '10 cold `zx` scripts',
    0.5,
    await medians(5, running(place, cells), scripts),
  )
}
