import { once } from 'node:events'
import fs from 'node:fs'
import http from 'node:http'
import type { AddressInfo } from 'node:net'
import path from 'node:path'
import { json } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'
import { PROJECT } from './sandbox.ts'
import { pathOf } from './tools.ts'

/** A chat's webhook on loopback, and the environment in which the manual's own command posts to it. */
export async function webhook() {
  const posts: string[] = []
  const server = http.createServer(async (request, response) => {
    posts.push(((await json(request)) as { text: string }).text)
    response.end()
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())
  const manual = fs.readFileSync(path.join(PROJECT, 'docs/guides/notices.md'), 'utf8')
  const env = {
    STEPGATE_NOTIFY: `PATH='${pathOf('jq', 'curl')}'\n` + /^jq [^`]*?"\$CHAT_WEBHOOK"$/m.exec(manual)![0],
    CHAT_WEBHOOK: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    no_proxy: '127.0.0.1',
  }
  return { posts, env }
}
