// A URL's password is known by its form, so it is masked in whatever prints it.
import * as fc from 'fast-check'
import fs from 'node:fs'
import { expect, test } from 'vitest'
import { MaskedStream, Masker } from '../../src/secrets/masker.ts'
import { hasSshd, startSshd } from '../remote/sshd.ts'
import { book, fence, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { runsOf } from '../support/seed.ts'
import { expectNoTrace } from './traces.ts'

const urlWith = (password: string) => `postgres://app:${password}@db.test/x`
const MADE = 'walnut-$((7700 + 41))-key'
const FETCH = `URL=$(echo "${urlWith(MADE)}")`

test('however the chunks and colours cut a URL, its password is masked there and afterwards', async () => {
  const password = fc.stringMatching(/^[a-z]{4}[\w@:%!'=+-]{0,20}\d{4}$/)
  const cuts = fc.array(fc.constantFrom('', '', '', '\0', '\x1b[01;31m', '\x1b[\0K'), { minLength: 99, maxLength: 99 })
  await fc.assert(
    fc.property(password, fc.constantFrom('app', ''), cuts, (password, user, cuts) => {
      const text = `to redis://${user}:${password}@db.test:6379 with ${password}.`
      const chunks = text.replace(/./g, (sign, at: number) => sign + cuts[at]).split('\0')
      const stream = new MaskedStream(new Masker())
      const shown = chunks.map((chunk) => stream.write(chunk)).join('') + stream.end()
      expect(shown.replaceAll('\x1b[01;31m', '').replaceAll('\x1b[K', '')).toBe(
        `to redis://${user}:[secret]@db.test:6379 with [secret].`,
      )
    }),
    runsOf(300),
  )
})

test.each([
  urlWith('short'),
  ...['password', '<your-password>', '${DB_PASSWORD}', '$DB_PASSWORD', '{{.Password}}', '********'].map(urlWith),
  'docker://nginx:1.25.3-alpine@sha256:0123abcd',
  'http://db.test:8080?email=me@db.test',
  '["http://db.test:8080","me@db.test"]',
  '{"url":"http://db.test","owner":"ada.lovelace@db.test"}',
  'ssh://git@git.test:some-group/repo@v1',
  'http://db.test:8080,owner=ada@db.test',
  'https://db.test:8443/users/long-enough@db.test',
])('%s has no password to mask', (text) => {
  expect(new Masker().mask(text)).toBe(text)
})

test.each([
  "Password for 'https://ada@git.test:8443': ",
  'Waiting for http://db.test:8080.........',
  'redis://[::1]:6379>',
  'Use https:',
])('the prompt %j appears', (prompt) => {
  const stream = new MaskedStream(new Masker())
  expect(stream.write(prompt) + stream.relax()).toBe(prompt)
})

test('a silence lets no password through, and a prompt that holds one appears', () => {
  const stream = new MaskedStream(new Masker())
  const pieces = ['ftp://me:wa', 'lnut-77', '41@db.test?', ' ftp://me:hazelnut', '-7741@db.test:']
  expect(pieces.map((piece) => stream.write(piece) + stream.relax())).toEqual([
    'ftp://me:wa',
    '',
    '[secret]@db.test?',
    ' ftp://me:',
    '[secret]@db.test:',
  ])
})

test('a secret that is a whole URL is masked whole, and a decoded password is masked too', () => {
  const masker = new Masker()
  masker.learn(urlWith('walnut-7741'))
  expect(masker.mask(`${urlWith('walnut-7741')} ${urlWith('hazel%2Fnut')} hazel/nut`)).toBe(
    `[secret] ${urlWith('[secret]')} [secret]`,
  )
})

test.each(['smtp://ada@corp.test:%@mail.test:587', String.raw`{"url":"postgres:\/\/app:%@db.test\/x"}`])(
  'the password in %s is masked',
  (form) => {
    const stream = new MaskedStream(new Masker())
    const shown = [...form.replace('%', 'walnut-7741')].map((sign) => stream.write(sign)).join('') + stream.end()
    expect(shown).toBe(form.replace('%', '[secret]'))
  },
)

test.each(['cat url', 'URL=$(cat url)'])(
  'after %s, a password that is the user’s name blocks no loop',
  async (code) => {
    const box = sandbox()
    box.write('url', 'postgres://keycloak:keycloak@db.test/x')
    box.write('hosts', 'keycloak-1')
    const loop = tag('Each', { item: 'HOST', of: 'HOSTS' }, step('b', sh('echo "on $HOST"; cat url')))
    const { exit, stderr } = await box.runText(book('', step('a', sh(code), sh('cat hosts', 'capture=HOSTS')), loop))
    expect([exit, stderr]).toEqual([0, expect.stringContaining('on keycloak-1')])
    expectNoTrace(box, stderr, /:keycloak@/)
  },
)

test('a password in base64 is masked, also with a bare slash', () => {
  const stream = new MaskedStream(new Masker())
  const shown = [...`${urlWith('wal/nut+77/41==')} wal/nut+77/41==`].map((sign) => stream.write(sign)).join('')
  expect(shown + stream.end()).toBe(`${urlWith('[secret]')} [secret]`)
})

test.each([`echo "${urlWith('$(cat pw)')}"`, `printf '${urlWith('%s')}' "$(cat pw)"`])(
  'a cell that gets a URL from %s is held back',
  async (command) => {
    const box = sandbox()
    box.write('pw', 'walnut-7741')
    const { stderr } = await box.runText(book('', step('a', sh(`cat pw; echo; URL=$(${command})`))))
    expectNoTrace(box, stderr)
  },
)

test('each of more passwords than are remembered is masked in its URL', () => {
  const urls = Array.from({ length: 5000 }, (_, at) => urlWith(`walnut-${at}-key`))
  expect(new Set(new Masker().mask(urls.join('\n')).split('\n'))).toEqual(new Set([urlWith('[secret]')]))
})

test.for(['', 'host=node'])('a cell %j streams with its password masked', async (host, { skip, onTestFinished }) => {
  skip(host !== '' && !hasSshd())
  const box = sandbox()
  const sshd = host ? await startSshd() : undefined
  onTestFinished(() => sshd?.stop())
  if (sshd) box.env.PATH = sshd.PATH
  const go = sshd?.file('go') ?? box.path('go')
  const cells = [
    sh(`${FETCH}; echo "$URL"; until test -e ${go}; do sleep 0.05; done`, host),
    sh(`echo "it is ${MADE}"`),
  ]
  box.write('a.mdx', book('', step('a', ...cells)))
  const { seen, done } = box.start(['run', 'a.mdx', '--yes'])
  await expect.poll(() => seen.stdout).toContain('@db.test')
  fs.writeFileSync(go, '')
  const { stdout } = await done
  expect(stdout).toContain('it is [secret]')
  expectNoTrace(box, stdout)
})

test('a verdict does not quote it, nor does the recording keep it from before its URL', async () => {
  const box = sandbox()
  const cell = sh(`echo "${MADE}"; sleep 0.2; printf %s "${urlWith(MADE).slice(0, -2)}"`)
  const { exit, messages } = await box.runText(book('', step('a', cell, fence('expect', 'other'))))
  expect(exit).toBe(1)
  expectNoTrace(box, messages)
})

test('a new runner asks for a URL that was printed before its variable was seen', async () => {
  const box = sandbox()
  const { id } = await box.runText(
    book('', step('a', sh(`${FETCH}; echo "$URL"`)), step('b', tag('Confirm', {}, 'On?'))),
  )
  const asked = await box.json(['resume', id, '--yes', '--confirm-all'])
  expect(asked).toMatchObject({ exit: 3, messages: expect.stringContaining('for URL') })
})

test('a URL that is said to be no secret is shown once its variable has it, by a new runner too', async () => {
  const box = sandbox()
  const shows = sh('echo "it is $URL $GIVEN"')
  const steps = [step('a', sh(`${FETCH}; echo "$URL"`), shows), step('b', tag('Confirm', {}, 'On?'), shows)]
  const env = { GIVEN: urlWith('hazelnut-7741') }
  const first = await box.runText(book('not-secret: [URL, GIVEN]', ...steps), [], env)
  const second = await box.json(['resume', first.id, '--yes', '--confirm-all'], env)
  for (const { stderr } of [first, second]) expect(stderr).toContain(`it is ${urlWith('walnut-7741-key')} ${env.GIVEN}`)
})
