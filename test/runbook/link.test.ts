import { describe, expect, test } from 'vitest'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { readLink, spelt } from '../../src/secrets/link.ts'
import { book, log, step } from '../support/runbook.ts'

const { plan } = parseRunbook(
  book(
    `inputs:
  PORT: { type: number, default: 6379 }
  NAME: { default: cache }
  HOSTS: { type: list, default: [a] }
  LOUD: { type: boolean, default: false }
  ZONE: { type: choice, options: [east, west], default: east }
  KEY: { secret: true }
  API_TOKEN: { default: none }
  DB_PASS: {}
  run: { default: '1' }
presets:
  staging: { PORT: 7000 }`,
    step('a', log('$PORT')),
  ),
  'book.mdx',
)
const read = (query: string) => Object.fromEntries(readLink(plan, query).inputs)

describe('the values of a link', () => {
  test('fill in inputs of each type, and other parameters are passed over', () => {
    expect(read('?PORT=1&PORT=1&HOSTS=x&HOSTS=y&LOUD=true&ZONE=west&severity=page&__proto__=1&run=new')).toEqual({
      PORT: { value: '1' },
      HOSTS: { value: 'x\ny' },
      LOUD: { value: 'true' },
      ZONE: { value: 'west' },
    })
    expect(read('?input.run=7&run=new')).toEqual({ run: { value: '7' } })
    expect(read('?PORT=1&port=2')).toEqual({ PORT: { value: '1' } })
  })

  test.each([
    ['PORT=x', 'must be a number'],
    ['PORT=', 'must not be empty'],
    ['PORT=1&PORT=2', 'more than one'],
    ['PORT=1&input.PORT=2', 'more than one'],
    ['port=1', 'would need "PORT"'],
    ['LOUD=yes', 'true or false'],
    ['ZONE=north', 'one of east, west'],
    ['KEY=x', 'secret'],
    ['API_TOKEN=x', 'secret'],
    ['DB_PASS=x', 'secret'],
    ['NAME=redis://u:hunter2hunter2@127.0.0.1', 'secret'],
    ['HOSTS=a%0Ab', 'hidden'],
    ...['%0A', '%0D', '%09', '%00', '%1B', '%E2%80%AE', '%E2%80%8B', '%C2%A0', '%E3%85%A4', '%FF', '++'].map((sign) => [
      `NAME=a${sign}b`,
      'hidden',
    ]),
    ['NAME=a+', 'hidden'],
  ])('%s is not taken, and leaves no default', (query, problem) => {
    expect(Object.values(read(query))).toEqual([{ value: '', problem: expect.stringContaining(problem) }])
  })

  test('choose only a preset that there is', () => {
    expect(readLink(plan, '?preset=staging').preset).toEqual({ value: 'staging' })
    for (const query of ['preset=constructor', 'preset=staging&preset=x'])
      expect(readLink(plan, query).preset?.problem).toBeDefined()
  })

  test('are shown with look-alike letters spelt out', () => {
    expect(spelt('pr\u043ed')).toBe('pr\\u{43e}d')
  })
})
