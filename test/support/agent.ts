// Talks to `stepgate mcp` through the SDK's own client.
import { Client, type ClientOptions } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { onTestFinished } from 'vitest'
import { NODE, type Sandbox, STEPGATE } from './sandbox.ts'

interface Setting {
  args?: string[]
  env?: NodeJS.ProcessEnv
  name?: string
  options?: ClientOptions
}

export async function connectAgent(box: Sandbox, { args = [], env, name = 'pager-bot', options }: Setting = {}) {
  const all = Object.entries({ ...box.env, ...env }).filter(([, value]) => value !== undefined)
  const client = new Client({ name, version: '1' }, options)
  /** Whatever came on stdout and was no message of the protocol. */
  const errors: Error[] = []
  client.onerror = (error) => errors.push(error)
  onTestFinished(() => client.close())
  await client.connect(
    new StdioClientTransport({
      command: NODE,
      args: [...STEPGATE, 'mcp', ...args],
      cwd: box.work,
      env: Object.fromEntries(all) as Record<string, string>,
      stderr: 'ignore',
    }),
  )

  /** `statuses` maps each step's key to its status, and `text` is all that the answer says. */
  async function call(tool: string, given: object = {}, more?: Parameters<Client['callTool']>[1]) {
    const { content, isError = false } = await client.callTool({ name: tool, arguments: { ...given } }, more)
    const text = content.map((each) => (each.type === 'text' ? each.text : '')).join('')
    const answer = text.startsWith('{') ? JSON.parse(text) : {}
    const steps: { key: string; status: string }[] = answer.steps ?? []
    return { ...answer, isError, text, statuses: Object.fromEntries(steps.map(({ key, status }) => [key, status])) }
  }
  return { client, call, errors }
}
