import { once } from 'node:events'
import fs from 'node:fs'
import net from 'node:net'
import { expect, onTestFinished, test } from 'vitest'
import { WebSocket } from 'ws'
import { connectAgent } from '../support/agent.ts'
import { book, log, sh, step } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'

const OUTSIDE = book('', step('a', sh('echo private-words >> log', 'verify')))

test('nothing outside the path is listed, described, run or read', async () => {
  const box = sandbox()
  box.write('outside.mdx', OUTSIDE)
  box.write('books/.hidden.mdx', OUTSIDE)
  box.write('books/good.mdx', book('description: Frees a disk', step('a', sh('true', 'verify'), log('a'))))
  box.write('books/includes.mdx', book('', '<Include id="in" src="../outside.mdx" />'))
  fs.symlinkSync('../outside.mdx', box.path('books/link.mdx'))
  fs.symlinkSync('..', box.path('books/up'))
  const { call } = await connectAgent(box, { args: ['books', '--allow-actions'] })

  expect((await call('list_runbooks')).runbooks.map(({ file }) => file)).toEqual(['good.mdx', 'includes.mdx'])
  expect((await call('list_runbooks', { words: 'DISK' })).runbooks).toEqual([
    { file: 'good.mdx', title: 'Test', description: 'Frees a disk' },
  ])
  expect((await call('describe_runbook', { file: 'good.mdx' })).steps).toMatchObject([
    { id: 'a', parts: [{ kind: 'check', code: 'true' }, { kind: 'action' }] },
  ])
  for (const file of [
    '../outside.mdx',
    box.path('outside.mdx'),
    'link.mdx',
    'up/outside.mdx',
    '.hidden.mdx',
    'includes.mdx',
  ])
    for (const tool of ['describe_runbook', 'check_runbook', 'start_run'])
      expect(await call(tool, { file })).toMatchObject({ isError: true, text: expect.stringContaining('is served') })
  expect(box.read('log')).toBe(undefined)

  const ids = [await box.json(['run', 'outside.mdx', '--yes']), await box.json(['run', 'books/includes.mdx', '--yes'])]
  for (const run of [...ids.map(({ id }) => id), 'last', '../runs'])
    for (const tool of ['get_run', 'continue_run', 'recheck_run', 'add_note'])
      expect((await call(tool, { run, text: 'x' })).text).toContain('No runbook that is served has such a run')
})

test('where the path is one runbook, its neighbours are out of reach', async () => {
  const box = sandbox()
  for (const file of ['a.mdx', 'b.mdx']) box.write(file, OUTSIDE)
  const { call } = await connectAgent(box, { args: ['a.mdx'] })
  expect((await call('start_run', { file: 'b.mdx' })).isError).toBe(true)
  const { run } = await call('start_run', { file: 'a.mdx' })
  expect((await call('get_run', { run })).status).toBe('passed')
})

test('an agent gives no secret, no value that has a command, and no text that could be read as code', async () => {
  const box = sandbox()
  const inputs = [
    'KEY: { secret: true, optional: true }',
    'API_TOKEN: { optional: true }',
    'CLUSTER: { from: echo staging }',
    'TEXT: { optional: true }',
    "QUERY: { optional: true, pattern: '[a-z(){}]+' }",
  ]
  box.write(
    'a.mdx',
    book(`inputs:\n  ${inputs.join('\n  ')}`, step('a', sh('echo "$CLUSTER $TEXT $QUERY" >> log', 'verify'))),
  )
  const { call } = await connectAgent(box)
  const refused = [
    { KEY: 'made-up-Larch-6604' },
    { API_TOKEN: 'made-up-Larch-6604' },
    { TEXT: 'postgres://app:made-up-Larch-6604@db/x' },
    { CLUSTER: 'prod' },
    { TEXT: 'a[$(echo x)]' },
    { TEXT: 'a; b' },
    { TEXT: 'a\nb' },
    { TEXT: '--all' },
    { BASH_ENV: 'x' },
  ]
  for (const given of refused)
    for (const tool of ['check_runbook', 'start_run']) {
      const { isError, text } = await call(tool, { file: 'a.mdx', inputs: given })
      expect([isError, text.includes(Object.keys(given)[0]!), text.includes('made-up')]).toEqual([true, true, false])
    }
  await call('start_run', { file: 'a.mdx', inputs: { TEXT: 'web-1:80', QUERY: 'up{}' } })
  expect(box.read('log')).toBe('staging web-1:80 up{}\n')
})

test('the runner itself takes no keystroke, signal or stop from an agent', async () => {
  const box = sandbox()
  box.write('a.mdx', book('', step('a', sh('read -r -p "Who? " who </dev/tty; echo "$who" >> log', 'verify'))))
  const { run } = await (await connectAgent(box)).call('start_run', { file: 'a.mdx' })
  async function viewer(via: string) {
    const socket = new WebSocket(`ws://runner/${via}`, {
      createConnection: () => net.connect(`${box.home}/runs/${run}/socket`),
    })
    onTestFinished(() => socket.terminate())
    const refusals: unknown[] = []
    socket.on('message', (data, isBinary) => {
      const message = isBinary ? {} : JSON.parse(String(data))
      if (message.type === 'reply') refusals.push(message.refusal)
    })
    await once(socket, 'open')
    return { refusals, send: (message: object) => socket.send(JSON.stringify(message)) }
  }
  const agent = await viewer('agent')
  agent.send({ type: 'keys', attempt: 1, data: 'agent\r' })
  agent.send({ type: 'request', id: 1, request: { type: 'stop' } })
  agent.send({ type: 'request', id: 2, request: { type: 'signal', attempt: 2, pid: 2, started: '', signal: 'SIGINT' } })
  await expect.poll(() => agent.refusals).toEqual(Array(2).fill('Only a person may ask for that.'))
  const person = await viewer('terminal')
  person.send({ type: 'keys', attempt: 1, data: 'person\r' })
  await expect.poll(() => box.read('log')).toBe('person\n')
})
