import { expect, test } from 'vitest'
import { SocketViewer } from '../../server/runner/connection/accept.ts'
import { decodeOutput } from '../../src/run/protocol/frames.ts'

const MEGABYTE = 'x'.repeat(1024 * 1024)

async function send(acknowledges: boolean) {
  const received: string[] = []
  const viewer = new SocketViewer({
    bufferedAmount: 0,
    terminate: () => undefined,
    send(frame: unknown) {
      if (typeof frame === 'string') return void received.push(frame)
      const { data } = decodeOutput(frame as Uint8Array)
      received.push(Buffer.from(data).toString())
      if (acknowledges) queueMicrotask(() => viewer.acknowledge(data.length))
    },
  })
  for (let count = 0; count < 40; count++) {
    viewer.output(1, MEGABYTE)
    await new Promise(setImmediate)
  }
  viewer.output(1, 'the end')
  viewer.message({ type: 'busy', busy: false })
  return received.join('')
}

test('a viewer that keeps up gets every byte, before the verdict', async () => {
  expect((await send(true)).replaceAll(MEGABYTE, 'M')).toBe(`${'M'.repeat(40)}the end{"type":"busy","busy":false}`)
})

test('a viewer that never acknowledges is skipped ahead, is told so, and still gets the end', async () => {
  const text = await send(false)
  expect(text.length).toBeLessThan(6 * MEGABYTE.length)
  expect(text.replace(/x{9,}/g, '')).toMatch(/characters of output are left out.*the end\{"type":"busy"/s)
})
