import { once } from 'node:events'
import fs from 'node:fs'
import { expect, test } from 'vitest'
import { book, log, sh, step } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { serve, type Server } from '../support/serve.ts'

const page = '/book/'

async function served(text: string) {
  const box = sandbox()
  box.write('book.mdx', text)
  return { box, server: await serve(box) }
}

async function tab(server: Server, run: string) {
  const socket = server.socket(run)
  const messages = []
  socket.on('message', (data, isBinary) => isBinary || messages.push(JSON.parse(String(data))))
  await expect.poll(() => messages.some(({ type }) => type === 'busy')).toBe(true)
  const events = () => messages.flatMap((message) => message.events ?? [])
  const seen = events().length
  async function runStep(key: string) {
    socket.send(JSON.stringify({ type: 'request', id: 1, request: { type: 'run', key, pace: 'step', seen } }))
    await expect.poll(() => messages.some(({ type }) => type === 'reply')).toBe(true)
    return messages.find(({ type }) => type === 'reply').refusal
  }
  return { runStep, count: (wanted: string) => events().filter(({ type }) => type === wanted).length }
}

test('a locked step is refused over the socket', async () => {
  const { box, server } = await served(book('', step('one', log('one')), step('two', log('two'))))
  const { runStep, count } = await tab(server, (await server.startRun(page)).run)
  expect(await runStep('two')).toContain('locked')
  expect([count('step-started'), box.read('log')]).toEqual([0, undefined])
})

test('a tab that stops reading holds up no cell, and then gets every byte in order', async () => {
  // The event with this value is larger than the sockets hold, so the server has to wait in the middle of it.
  const { server } = await served(book('', step('one', sh('numbers=$(seq -s, 2000000)'))))
  const { run } = await server.startRun(page)
  const socket = server.socket(run)
  const events = []
  socket.on('message', (frame, isBinary) => isBinary || events.push(...(JSON.parse(String(frame)).events ?? [])))
  await once(socket, 'open')
  socket.pause()
  const other = await tab(server, run)
  await other.runStep('one')
  await expect.poll(() => other.count('cell-ended')).toBe(1)
  socket.resume()
  await expect.poll(() => events.at(-1)?.type).toBe('cell-ended')
  const wanted = Array.from({ length: 2_000_000 }, (_, index) => index + 1).join()
  expect(events.at(-1).changes.variables.numbers.value === wanted).toBe(true)
})

test('the history of a running server follows a journal that changes or goes', async () => {
  const { box, server } = await served('')
  const { id } = await box.runText(book('inputs:\n  NODE: { default: web-1 }', step('a', log('a'))))
  const nodes = async (search: string) =>
    (await server.call('history', { filter: { search } })).runs.map(({ inputs }) => inputs.NODE)
  expect(await nodes('web-1')).toEqual(['web-1'])
  const journal = `${box.home}/runs/${id}/journal.jsonl`
  fs.writeFileSync(journal, fs.readFileSync(journal, 'utf8').replaceAll('web-1', 'web-2'))
  expect([await nodes('web-1'), await nodes('web-2')]).toEqual([[], ['web-2']])
  await box.run(['prune', '--older-than', '0d'])
  expect(await nodes('web')).toEqual([])
})

test('two tabs that press Start make one run, and pressing Run start one process', async () => {
  const { box, server } = await served(book('requires:\n  bash: "*"', step('one', log('one')), step('two', log('two'))))
  const starts = await Promise.all([server.startRun(page), server.startRun(page)])
  expect(starts.map(({ joined }) => joined).sort()).toEqual([false, true])
  expect((await box.json(['runs'])).summary.map(({ run }) => run)).toEqual([starts[0].run])

  const tabs = await Promise.all(starts.map(({ run }) => tab(server, run)))
  const refusals = await Promise.all(tabs.map(({ runStep }) => runStep('one')))
  expect(refusals.filter(Boolean)).toHaveLength(1)
  await expect.poll(() => tabs.map(({ count }) => count('cell-ended'))).toEqual([1, 1])
  expect(box.read('log')).toBe('one\n')
})

test('no run starts from text that the page has not shown, or with a bad input', async () => {
  const { box, server } = await served(book('inputs:\n  N: { type: number }', step('one', log('one'))))
  await expect(server.startRun(page, { N: 'many' })).rejects.toThrow('N must be a number')
  const { version } = await server.call('version', { page })
  box.write('book.mdx', book('', step('one', log('other'))))
  await expect(server.call('start', { page, version, inputs: {} })).rejects.toThrow('has changed')
  expect((await box.json(['runs'])).summary).toEqual([])
})

test('the front page leads to the tour, and a broken file spoils only its own page', async () => {
  const { box, server } = await served(book('', step('one', sh('true', 'verfy'))))
  box.write('tour/index.mdx', book('', '[Notes](../my%20notes.md#end)', step('one', log('one'))))
  box.write('my notes.md', '# Notes\n\nPlain prose.')
  box.write('binary.md', new Uint8Array([0xc3, 0x28]))
  const get = async (path: string) => (await server.get(path)).text
  expect(await get('/')).toContain('<a href="/tour/">New here?')
  expect(await get(page)).toMatch(/book\.mdx:\d+:\d+.*verfy/)
  expect(await get('/binary/')).toContain('not valid UTF-8')
  expect(await get('/tour/')).toContain('<a href="/my%20notes/#end">Notes</a>')
  expect(await get('/my%20notes/')).toContain('Plain prose.')
  await expect(server.startRun(page)).rejects.toThrow('mistakes')
})

test('serving one file serves none of its neighbours', async () => {
  const box = sandbox()
  box.write('book.mdx', book('', step('one', log('one'))))
  box.write('private.md', 'Private')
  const server = await serve(box, 'book.mdx')
  expect(server.address).toBe(server.addressOf(page))
  expect((await server.get('/private/')).status).toBe(404)
})

test('a missing path and a port in use are refused with exit 2', async () => {
  const { box, server } = await served('Prose')
  expect(await box.run(['serve', 'absent'])).toMatchObject({ exit: 2, stderr: expect.stringContaining('absent') })
  const taken = await box.run(['serve', '--no-open', '--port', new URL(server.origin).port])
  expect(taken).toMatchObject({ exit: 2, stderr: expect.stringContaining('in use') })
})
