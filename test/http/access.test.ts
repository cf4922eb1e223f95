import { once } from 'node:events'
import fs from 'node:fs'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { MAX_MESSAGE_BYTES } from '../../src/run/protocol/frames.ts'
import { API_PREFIX, HISTORY_PAGE, TOKEN_HEADER } from '../../src/site/contract/routes.ts'
import { book, log, step } from '../support/runbook.ts'
import { Sandbox } from '../support/sandbox.ts'
import { serve } from '../support/serve.ts'

const box = new Sandbox()
const page = '/book/'
let server: Awaited<ReturnType<typeof serve>>
let run: string
let version: string

beforeAll(async () => {
  box.write('book.mdx', book('', '![A map](map.svg) ![Not one](keys.txt) ![Outside](out.png)', step('one', log('one'))))
  for (const name of ['map.svg', 'unnamed.png', 'keys.txt', '.hidden.md', '../outside.png']) box.write(name, 'bytes')
  fs.symlinkSync('../outside.png', box.path('out.png'))
  fs.symlinkSync('../outside.png', box.path('linked.md'))
  server = await serve(box)
  ;({ run } = await server.startRun(page))
  ;({ version } = await server.call('version', { page }))
})
afterAll(() => box.dispose())

const BODIES = {
  version: () => ({ page }),
  runbook: () => ({ page }),
  start: () => ({ page, version, inputs: {} }),
  article: () => ({ page, run }),
  recording: () => ({ run, attempt: 1 }),
  history: () => ({}),
  report: () => ({ run, format: 'md' }),
}
const WRONG_TOKEN = '0'.repeat(64)
const STRANGERS = Object.entries({
  'a foreign Origin': { origin: 'http://elsewhere.example' },
  'the Origin of another local port': { origin: 'http://127.0.0.1:1' },
  'an opaque Origin': { origin: 'null' },
  'no Origin': { origin: undefined },
  'a foreign Host': { host: 'elsewhere.example' },
  'a foreign Host with its own Origin': { host: 'elsewhere.example', origin: 'http://elsewhere.example' },
})

describe.each(Object.entries(BODIES))('the route %s', (route, body) => {
  test('answers its own page', async () => {
    expect((await server.post(route, body())).status).toBe(200)
  })

  test.each([
    ...STRANGERS,
    ['no token', { [TOKEN_HEADER]: undefined }],
    ['a wrong token', { [TOKEN_HEADER]: WRONG_TOKEN }],
  ])('refuses %s', async (_, headers) => {
    expect((await server.post(route, body(), headers)).status).toBe(403)
  })

  test('takes the token from neither a cookie nor the address', async () => {
    const headers = { cookie: `${TOKEN_HEADER}=${server.token}`, origin: server.origin }
    expect((await server.send('GET', `${API_PREFIX}${route}?token=${server.token}`, headers)).status).toBe(403)
  })

  test('refuses a body of another shape', async () => {
    expect((await server.post(route, { ...body(), code: 'true' })).status).toBe(400)
  })
})

describe('the socket', () => {
  test('opens for its own page, and does not send the token back', async () => {
    const socket = server.socket(run)
    const [first] = await once(socket, 'message')
    expect(socket.protocol).toBe('stepgate')
    expect(JSON.parse(first).events[0].run).toBe(run)
    socket.close()
  })

  test.each(STRANGERS)('refuses %s before the upgrade', async (_, headers) => {
    await expect(once(server.socket(run, headers), 'open')).rejects.toThrow('403')
  })

  test.each([
    ['no token', ''],
    ['a wrong token', WRONG_TOKEN],
  ])('refuses %s before the upgrade', async (_, token) => {
    await expect(once(server.socket(run, {}, token), 'open')).rejects.toThrow('403')
  })

  test('closes on a message that is too large, and opens again', async () => {
    const socket = server.socket(run)
    await once(socket, 'open')
    socket.send('x'.repeat(MAX_MESSAGE_BYTES + 1))
    expect((await once(socket, 'close'))[0]).not.toBe(1000)
    const again = server.socket(run)
    expect(JSON.parse((await once(again, 'message'))[0]).type).toBe('events')
    again.close()
  })

  test('says why it closes for a run that does not exist', async () => {
    const [, reason] = await once(server.socket('nothing'), 'close')
    expect(String(reason)).toContain('There is no run')
  })
})

test('a route that does not exist is denied before it is looked for', async () => {
  expect((await server.send('POST', '/anything')).status).toBe(403)
  expect((await server.post('constructor', {})).status).toBe(404)
})

test('a body that is too large is refused unread', async () => {
  expect((await server.post('version', {}, { 'content-length': '99999999' })).status).toBe(413)
})

test('a page refuses a foreign Host, holds no token, and allows no framing, CORS or foreign script', async () => {
  expect((await server.get(page, { host: 'elsewhere.example' })).status).toBe(403)
  const { text, headers } = await server.get(page, { origin: 'http://elsewhere.example' })
  expect(text).toContain('echo')
  expect(text + server.seen.stderr).not.toContain(server.token)
  expect(headers['content-security-policy']).toMatch(/script-src 'self'( 'sha256-[^']+')+;.*frame-ancestors 'none'/)
  expect(headers['access-control-allow-origin']).toBeUndefined()
})

test('without the token, every address gets one answer, which says nothing of the folder', async () => {
  await server.get(page)
  const cookie = `${TOKEN_HEADER}=${server.token}`
  const paths = ['/', page, '/book', '/none/', `/gone/?run=${run}`, HISTORY_PAGE, '/_stepgate/image/map.svg']
  const answers = new Set<string>()
  for (const path of [...paths, `${page}?token=${server.token}`, '/pagefind/pagefind.js', '/%']) {
    const { status, text, headers } = await server.send('GET', path, { cookie })
    expect([path, status, headers['set-cookie']]).toEqual([path, 403, undefined])
    expect((await server.get(path, { [TOKEN_HEADER]: WRONG_TOKEN })).status).toBe(403)
    answers.add(text)
  }
  expect([...answers]).toEqual([expect.not.stringMatching(/Test|book|echo/)])
})

test('of the files in the folder, only an image that a page names is served, and it cannot run scripts', async () => {
  const [prefix] = /\/_stepgate\/image\/\w{32}/.exec((await server.get(page)).text)!
  const image = await server.send('GET', `${prefix}/map.svg`)
  expect([image.text, image.headers['content-security-policy']]).toEqual(['bytes', expect.stringMatching(/^sandbox/)])
  const images = ['unnamed.png', 'keys.txt', 'out.png', '../outside.png'].map((name) => `${prefix}/${name}`)
  for (const path of [...images, '/keys.txt', '/book.mdx', '/.hidden/', '/linked/', '/%2e%2e/outside.png', '/%']) {
    expect([path, (await server.send('GET', path)).status, (await server.get(path)).status]).toEqual([path, 403, 404])
  }
})
