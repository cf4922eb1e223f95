// A value is known for a secret by the name that stands before it, as in `DB_PASSWORD=…`.
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { MaskedStream, Masker } from '../../src/secrets/masker.ts'
import { book, fence, sh, step } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { runsOf } from '../support/seed.ts'
import { expectNoTrace } from './traces.ts'
import { NO_PAIRS, PAIRS } from './pairs.ts'

const MADE = 'walnut-$((7700 + 41))-key'

test('however the chunks and colours cut a pair, its value is masked', async () => {
  const forms = [
    'DB_PASSWORD=%\n',
    'export API_TOKEN="%"',
    "host=db password='%' user=me",
    'jdbc:x://db?password=%',
    'data:\n  - password: %\n',
    '{"user":"me","dbPassword":"%"}',
    "{'API_TOKEN': '%'}",
    'a.yml:SSHPASS:  "%"',
  ]
  const cuts = fc.array(fc.constantFrom('', '', '', '\0', '\x1b[01;31m', '\x1b[\0K'), { minLength: 99, maxLength: 99 })
  await fc.assert(
    fc.property(
      fc.constantFrom(...forms),
      fc.stringMatching(/^[a-z]{4}[\w@:&;!=+/-]{0,20}\d{4}$/),
      cuts,
      (form, value, cuts) => {
        const chunks = form
          .replace('%', value)
          .replace(/./g, (sign, at: number) => sign + cuts[at])
          .split('\0')
        const stream = new MaskedStream(new Masker())
        const shown = chunks.map((chunk) => stream.write(chunk)).join('') + stream.end()
        expect(shown.replaceAll('\x1b[01;31m', '').replaceAll('\x1b[K', '')).toBe(form.replace('%', '[secret]'))
      },
    ),
    runsOf(300),
  )
})

test.each([
  ...['short-1', 'required', '$(DB_PASSWORD)', '${DB_PASSWORD}', '<your-password>', '[FILTERED]', '********'].map(
    (value) => `password=${value}`,
  ),
  '--password=PASSWORD',
  'DB_PASSWORD=/run/secrets/db',
  'PASSWORD_FILE=walnut-7741',
  '--default-secret=ingress/tls-cert',
  'Wrong password: Authentication failed',
  'password: ENC[AES256_GCM,data:abcd]',
  'passwordSecret: db-login-7741',
  ...NO_PAIRS,
])('%s has no value to mask', (text) => {
  expect(new Masker().mask(text)).toBe(text)
})

test.each(PAIRS)('%j is masked with the value %j, also if it comes a character at a time', (form, value) => {
  const [text, masked] = [value, '[secret]'].map((each) => form.replace('%', () => each))
  const stream = new MaskedStream(new Masker())
  expect(new Masker().mask(text!)).toBe(masked)
  expect([...text!].map((sign) => stream.write(sign)).join('') + stream.end()).toBe(masked)
})

test('a silence lets a prompt through, and no value', () => {
  const stream = new MaskedStream(new Masker())
  const pieces = ['password=', 'wa', 'lnut', '-7741', '-key', ' ok']
  expect(pieces.map((piece) => stream.write(piece) + stream.relax())).toEqual([
    'password=',
    'wa',
    '',
    '[secret]',
    '',
    ' ok',
  ])
})

test('a known secret with a blank in it is masked whole, and a printed value is not masked elsewhere', () => {
  const masker = new Masker()
  masker.learn('walnut-7741 and more')
  const text = 'A_TOKEN=walnut-7741 and more TLS_SECRET=ingress-tls ingress-tls'
  expect(masker.mask(text)).toBe('A_TOKEN=[secret] TLS_SECRET=[secret] ingress-tls')
})

test.each([
  ['a connection string', `set -x; DSN="Server=db;Password=${MADE};User=me"`],
  ['the text of a .env file', 'ALL=$(cat app.env)'],
  ['MYSQL_PWD', `export MYSQL_PWD=${MADE}`],
  ['DB_PASS', `DB_PASS=${MADE}`],
])('a password in %s is a secret', async (_, code) => {
  const box = sandbox()
  box.write('app.env', 'DB_HOST=db.test\nDB_PASSWORD=walnut-7741-key\n')
  const { stdout, stderr } = await box.runText(book('', step('a', sh(code), sh(`echo "it is ${MADE}"`))))
  expect(stderr).toContain('it is [secret]')
  expectNoTrace(box, stdout + stderr)
})

test('a verdict judges a printed pair as it is, and does not quote it', async () => {
  const box = sandbox()
  const prints = sh(`echo "DB_PASSWORD=${MADE}"`)
  const steps = [step('a', prints, fence('expect regex', '=walnut')), step('b', prints, fence('expect', 'other'))]
  const { stdout, stderr } = await box.runText(book('', ...steps))
  expect(JSON.parse(stdout).steps).toMatchObject([{ status: 'passed' }, { status: 'failed' }])
  expectNoTrace(box, stdout + stderr)
})

test.each(['admin:walnut-7741', 'Bearer walnut-7741', 'Authorization: Basic walnut-7741'])(
  'the credential in the secret %j is masked by itself',
  (secret) => {
    const masker = new Masker()
    masker.learn(secret)
    expect(masker.mask('it is walnut-7741')).toBe('it is [secret]')
  },
)
