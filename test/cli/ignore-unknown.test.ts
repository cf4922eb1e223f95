import { describe, expect, test } from 'vitest'
import { book, log, sh, step } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { serve } from '../support/serve.ts'

const FRONT = 'inputs:\n  PORT: { type: number, default: 6379 }'
const FLAGS = ['--inputs', 'alert.json', '--ignore-unknown']

function alerted(alert: object, text = book(FRONT, step('a', sh('true', 'verify'), log('$PORT')))) {
  const box = sandbox()
  box.write('book.mdx', text)
  box.write('alert.json', JSON.stringify(alert))
  return box
}

describe('--ignore-unknown', () => {
  test('passes over other labels of any shape, in run, check and serve, but never a slip in --input', async () => {
    const box = alerted({ PORT: 6380, port: 1, severity: 'page', ends: null, annotations: { summary: ['a\nb'] } })
    expect((await box.run(['run', 'book.mdx', '--yes', '--inputs', 'alert.json'])).exit).toBe(2)
    expect((await box.run(['run', 'book.mdx', '--yes', ...FLAGS, '--input', 'OTHER=1'])).exit).toBe(2)
    expect((await box.run(['check', 'book.mdx', ...FLAGS])).exit).toBe(0)
    expect((await box.run(['run', 'book.mdx', '--yes', ...FLAGS])).exit).toBe(0)
    expect(box.read('log')).toBe('6380\n')
    const server = await serve(box, '.', undefined, '0', FLAGS)
    expect((await server.call('runbook', { page: '/book/' })).filled).toEqual({ PORT: '6380' })
  })

  test.each([{ port: 6380 }, { PROT: 6380 }, { alerts: [{ labels: { PORT: 6380 } }] }])(
    'does not leave the default as the target of %j',
    async (alert) => {
      const box = alerted(alert)
      const refused = await box.run(['run', 'book.mdx', '--yes', ...FLAGS])
      expect(refused).toMatchObject({ exit: 2, stderr: expect.stringContaining('meant for the input PORT') })
      expect((await box.run(['run', 'book.mdx', '--yes', ...FLAGS, '--input', 'PORT=1'])).exit).toBe(0)
      expect(box.read('log')).toBe('1\n')
    },
  )

  test('keeps the secrets that a resumed run asks for again', async () => {
    const made = step('a', sh('API_TOKEN="made-$((6 * 7))-secret"'))
    const text = book(FRONT, made, step('b', '<Confirm>Go on.</Confirm>'), step('c', log('$PORT')))
    const box = alerted({ PORT: 6380, severity: 'page' }, text)
    const { run } = JSON.parse((await box.run(['run', 'book.mdx', '--yes', '--json', ...FLAGS])).stdout)
    box.write('secret.env', 'API_TOKEN=made-42-secret\nOTHER=1\n')
    const resumed = await box.run(['resume', run, '--yes', '--confirm', 'b', ...FLAGS, '--inputs', 'secret.env'])
    expect(resumed.exit).toBe(0)
    expect(box.read('log')).toBe('6380\n')
  })
})
