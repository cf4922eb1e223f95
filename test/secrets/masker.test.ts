import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { MaskedStream, Masker } from '../../src/secrets/masker.ts'

function knowing(...secrets: string[]) {
  const masker = new Masker()
  for (const secret of secrets) masker.learn(secret)
  return masker
}

const SECRET = 'p@ss "wörd"/<42>+x'
const base64 = (text: string) => Buffer.from(text).toString('base64')

test.each([
  ['as it is', SECRET],
  ['in JSON', JSON.stringify(SECRET).slice(1, -1)],
  ['in JSON as Python writes it', String.raw`p@ss \"w\u00f6rd\"/<42>+x`],
  ['in JSON as Go writes it', String.raw`p@ss \"wörd\"/\u003c42\u003e+x`],
  ['in a URL', encodeURIComponent(SECRET)],
  ['in a form', new URLSearchParams({ a: SECRET }).toString().slice(2)],
  ['in base64', base64(SECRET)],
  ['in base64 from echo', base64(`${SECRET}\n`)],
])('a secret is masked %s', (_, form) => {
  expect(knowing(SECRET).mask(`« ${form} »`)).toBe('« [secret] »')
})

test.each(['a:', 'ab:', 'abc:'])('a secret is masked inside longer base64, after %j', (user) => {
  const masked = knowing(SECRET).mask(base64(`${user}${SECRET}@host`))
  expect(masked).toMatch(/^[\w+/]{3,6}\[secret\][\w+/=]{7,10}$/)
})

test('a key is masked line by line, and as wrapped base64, but its lone brace is not', () => {
  const key = `{\n${'first-line-of-the-key '.repeat(5)}\nsecond-line-of-it\n}`
  const masker = knowing(key)
  expect(masker.mask('x second-line-of-it { y')).toBe('x [secret] { y')
  expect(masker.mask(`${base64(key).replace(/.{76}/g, '$&\r\n')}\r\n`)).toBe('[secret]\r\n')
})

test.each([1, 2, 3, 50])('a secret that colour codes have split is masked, in chunks of %i', (size) => {
  const text = 'a wal\x1b[01;31m\x1b[Knut\x1b[m\x1b[K-88 \x1b[1mwall\x1b[m'
  const stream = new MaskedStream(knowing('walnut-88'))
  const chunks = text.match(new RegExp(`.{1,${size}}`, 'g'))!
  expect(chunks.map((chunk) => stream.write(chunk)).join('') + stream.end()).toBe('a [secret] \x1b[1mwall\x1b[m')
})

test.each(['\n', '\r\n', '\x1b[1m'])('a secret is masked wherever %j splits it', (split) => {
  for (let at = 1; at < 9; at++) {
    const text = 'walnut-88'.slice(0, at) + split + 'walnut-88'.slice(at)
    expect(knowing('walnut-88').mask(`a ${text} tree`)).toBe('a [secret] tree')
  }
})

test('a prompt is let through, even where it ends as a secret begins', () => {
  const stream = new MaskedStream(knowing(': hunter2', '> sesame'))
  expect(stream.write('Password: ') + stream.relax()).toBe('Password: ')
  expect(stream.write('hunter2!') + stream.end()).toBe('[secret]!')
})

test('a long start of a secret stays held through a silence, and is shown once it turns out not to be one', () => {
  const stream = new MaskedStream(knowing('walnut-88'))
  expect(stream.write('a walnut') + stream.relax()).toBe('a ')
  expect(stream.write(' tree.')).toBe('walnut tree.')
})

const letters = (minLength: number, maxLength: number) =>
  fc.string({ unit: fc.constantFrom('a', 'b', 'é'), minLength, maxLength })

test('however the chunks are cut, exactly the secrets are masked, overlapping ones too', async () => {
  await fc.assert(
    fc.property(
      fc.array(letters(1, 6), { minLength: 1, maxLength: 3 }),
      fc.array(letters(0, 5), { maxLength: 12 }),
      (secrets, chunks) => {
        const whole = chunks.join('')
        const hidden = [...whole].map(() => false)
        for (const secret of secrets) {
          for (let at = 0; at < whole.length; at++)
            if (whole.startsWith(secret, at)) hidden.fill(true, at, at + secret.length)
        }
        const wanted = [...whole]
          .map((sign, at) => (hidden[at] ? '*' : sign))
          .join('')
          .replace(/\*+/g, '[secret]')
        const stream = new MaskedStream(knowing(...secrets))
        expect(chunks.map((chunk) => stream.write(chunk)).join('') + stream.end()).toBe(wanted)
      },
    ),
    { seed: 1, numRuns: 3000 },
  )
})

test('with any secret and any text, and silences anywhere, the secret never comes out whole', async () => {
  const secret = fc
    .string({ unit: 'binary', minLength: 9, maxLength: 30 })
    .filter((text) => text.trim() === text && !/[\0\r\n]/.test(text))
  await fc.assert(
    fc.property(secret, fc.string({ unit: 'binary' }), fc.integer({ min: 1, max: 9 }), (secret, noise, size) => {
      const stream = new MaskedStream(knowing(secret))
      const whole = noise + secret + noise
      let shown = ''
      for (let at = 0; at < whole.length; at += size) shown += stream.write(whole.slice(at, at + size)) + stream.relax()
      expect(shown + stream.end()).not.toContain(secret.slice(3))
    }),
    { seed: 2, numRuns: 500 },
  )
})
