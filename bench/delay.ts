import { once } from 'node:events'
import net from 'node:net'

/** Relays a port on loopback, and holds what passes either way for half of a round trip. */
export async function startDelay(target: number, roundTripMs: number): Promise<{ port: number; close(): void }> {
  const server = net.createServer({ noDelay: true, allowHalfOpen: true }, (near) => {
    const far = net.connect({ port: target, host: '127.0.0.1', noDelay: true, allowHalfOpen: true })
    for (const [from, to] of [
      [near, far],
      [far, near],
    ] as const) {
      // Timers of one length fire in the order in which they were set.
      from.on('data', (bytes) => setTimeout(() => to.write(bytes), roundTripMs / 2))
      from.on('end', () => setTimeout(() => to.end(), roundTripMs / 2))
      from.on('error', () => to.destroy())
    }
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return { port: (server.address() as net.AddressInfo).port, close: () => void server.close() }
}
