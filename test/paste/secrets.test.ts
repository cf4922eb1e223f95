import * as fc from 'fast-check'
import { execFileSync, spawnSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { formsOf } from '../../src/secrets/forms.ts'
import { Masker } from '../../src/secrets/masker.ts'
import { NO_PASSWORD, NO_VALUE, PAIR_KEY } from '../../src/secrets/names.ts'
import { partsOf } from '../../src/secrets/parts.ts'
import mask from '../../src/shell/paste/mask.bash'
import { book, fence, sh, step } from '../support/runbook.ts'
import { runsOf } from '../support/seed.ts'
import { startReader } from './reader.ts'
import { NO_PAIRS, PAIRS } from '../secrets/pairs.ts'

const MASKING = `${mask}\nremember() { :; }\nadd_secret "$1"; shift; for printed; do mask printed; printf '%s\\0' "$printed"; done`

test('the shell masks every form of a secret that the runner does', async () => {
  const signs = fc.constantFrom(...'abXY19 \'"\\$`!/+=&%#*?[]^-é日\n\t')
  const secrets = fc.string({ unit: signs, minLength: 2, maxLength: 60 }).map((middle) => `s3cr${middle}t0ken`)
  await fc.assert(
    fc.property(secrets, (secret) => {
      const forms = formsOf(secret)
      const masked = execFileSync('bash', ['-c', MASKING, 'mask', secret, ...forms.map((form) => `<${form}>`)], {
        encoding: 'utf8',
      }).split('\0')
      expect(forms.filter((form, index) => masked[index]!.includes(form))).toEqual([])
    }),
    runsOf(40),
  )
})

test('a secret that a cell prints encoded is not stored, and its blanks are kept', async () => {
  const secret = ` p@ss w/rd&${'long-'.repeat(20)} `
  const code = [
    'printf "[%s]" "$TOKEN" > typed',
    'node -p "encodeURIComponent(process.env.TOKEN)"',
    'printf %s "$TOKEN" | base64',
    'echo "Authorization: Basic $(printf "admin:%s" "$TOKEN" | base64 -w0)"',
  ]
  const cells = [sh(code.join('\n'), 'capture=SEEN'), fence('expect', 'Authorization: ...'), sh('echo "$SEEN" > seen')]
  const reader = await startReader(book('inputs:\n  TOKEN: { secret: true }', step('a', ...cells)))
  reader.shell.send(reader.copy())
  await reader.shell.sees(/TOKEN \(secret\): $/)
  reader.shell.type(`${secret}\r`)
  expect((await reader.pasteBack(await reader.shell.ended())).outcome).toBe('passed')
  await reader.finish()
  expect(reader.box.read('typed')).toBe(`[${secret}]`)
  const pieces = reader.box
    .read('seen')!
    .replace('Authorization: Basic ', '')
    .match(/\S{16}/g)!
  expect(pieces.length).toBeGreaterThan(15)
  expect(pieces.filter((piece) => reader.stored.includes(piece))).toEqual([])
})

test.each([
  '{"identity":"robot","list":["first-value"],"key":"two\\nlines \\"here\\""}',
  "user: robot\ndata: 'quoted value' # note\nlist:\n  - first-value",
  'export A="quoted value"\r\nB=bare-value\r\nC=short',
  'https://a-long-enough-token@git.test/x',
  'host=db password=hidden-value user=me',
  'admin:hidden-value',
  'Bearer hidden-value',
  'smtp://me@corp.test:hidden-value@mail.test',
  'postgres://app:p%40ss@db.test/app?token=query-value',
])('the shell masks every part of %j that the runner does, also in colours', (secret) => {
  const parts = partsOf(secret).flatMap(({ text }) => [text, `${text.slice(0, 2)}\x1b[01;31m\x1b[K${text.slice(2)}`])
  const masked = execFileSync('bash', ['-c', MASKING, 'mask', secret, ...parts], { encoding: 'utf8' }).split('\0')
  expect(masked.slice(0, -1).filter((text) => !/^\W*\[secret\]\W*(\[secret\]\W*)*$/.test(text))).toEqual([])
  expect(masked.length).toBeGreaterThan(2)
})

test('secrets that nobody declared reach neither the browser’s storage nor the disk', async () => {
  const make = 'echo "walnut-$((7700 + 41))-$RANDOM"'
  const said = fence('expect', 'it is ...')
  const cells = [
    ...[sh(`export API_TOKEN=$(${make}); echo "it is $API_TOKEN $VAULT_TOKEN"`), said],
    ...[sh(`B_TOKEN=$(${make}) bash -c 'echo "it is $B_TOKEN"'`), said],
    ...[sh('TLS_SECRET=spelt-out-name; echo "$TLS_SECRET"'), fence('expect', 'spelt-out-name')],
    sh('echo "$API_TOKEN $DB_PASSWORD" > out'),
  ]
  const env = { VAULT_TOKEN: 'hazelnut-7741', DB_PASSWORD: 'chestnut-7741' }
  const reader = await startReader(book('inputs:\n  DB_PASSWORD: {}', step('a', ...cells)), { env })
  await reader.finish()
  expect(reader.box.read('out')).toMatch(/^walnut-7741-\d+ chestnut-7741\n$/)
  expect(reader.stored).toContain('it is [secret] [secret]')
  const kept = spawnSync(
    'grep',
    ['-rl', '--exclude=out', '--exclude=.bash_history', '-D', 'skip', 'nut-7741', reader.box.root],
    { encoding: 'utf8' },
  )
  expect([reader.stored.includes('nut-7741'), kept.status, kept.stdout]).toEqual([false, 1, ''])
})

test.each([
  ['an associative array', 'declare -A A_TOKEN=([a]=other-$RANDOM [b]=MADE)', '${A_TOKEN[b]}'],
  ['an indexed array', 'A_TOKEN=(other-$RANDOM MADE)', '${A_TOKEN[1]}'],
  ['a connection string', 'DSN="Password=MADE;User=me"', '${DSN:9:11}'],
  ['a URL', 'URL="postgres://app:MADE@db.test/x"', '${URL:15:11}'],
])('a secret in %s does not reach the browser’s storage', async (_, sets, value) => {
  const shows = [sh(`echo "it is ${value}"`), fence('expect', 'it is ...')]
  const reader = await startReader(
    book('', step('a', sh(sets.replace('MADE', () => 'walnut-$((7700 + 41))')), ...shows)),
  )
  await reader.finish()
  expect(reader.stored).toContain('it is [secret]')
  expect(reader.stored).not.toContain('nut-7741')
})

const URLS = 'redis://:short@a.test postgres://app:hazelnut-7741@b.test,amqp://me:walnut-7741@c.test'

test.each([
  ['prints', [sh(`echo "it is $(cat urls)"`)], {}],
  ['prints in colours', [sh(`echo "it is $(grep --color=always -e nut -e // urls)"`)], {}],
  ['has printed earlier', [sh('cat urls'), fence('expect', '...'), sh('echo "it is $(cut -d: -f7 urls)"')], {}],
  ['keeps in a variable', [sh('ALL=$(cat urls)'), sh('echo "it is ${ALL##*:}"')], {}],
  ['inherits', [sh('echo "it is ${ALL##*:}"')], { ALL: URLS }],
])('the password of each URL that a cell %s does not reach the browser’s storage', async (_, cells, env) => {
  const reader = await startReader(book('', step('a', ...cells, fence('expect', 'it is ...'))), { env })
  reader.box.write('urls', `${URLS}\n`)
  await reader.finish()
  expect(reader.stored).toMatch(/it is [^"]*\[secret\]@c\.test/)
  expect(reader.stored).not.toContain('nut-7741')
})

test.each([URLS, 'postgres://app:walnut-7741@db.test/x'])(
  'an inherited %s that an expect names is not stored',
  async (DATABASE_URL) => {
    const check = [sh('echo other'), fence('expect', '${DATABASE_URL}')]
    const reader = await startReader(book('', step('a', ...check)), { env: { DATABASE_URL } })
    reader.shell.send(reader.copy())
    expect((await reader.pasteBack(await reader.shell.ended())).outcome).toBe('failed')
    expect(reader.stored).not.toContain('nut-7741')
  },
)

test('a printed URL is judged as it is where the runbook spells it out, or says that it is no secret', async () => {
  const cells = [
    ...[sh('cat spelt'), fence('expect', 'ftp://me:example-value@db.test')],
    ...[sh('url=$(cat open)'), sh('echo "$url"'), fence('expect regex', 'me:walnut')],
  ]
  const reader = await startReader(book('not-secret: [url]', step('a', ...cells)))
  reader.box.write('spelt', 'ftp://me:example-value@db.test')
  reader.box.write('open', 'ftp://me:walnut-7741@db.test')
  await reader.finish()
  expect(reader.stored).not.toContain('[secret]')
})

test('the shell takes for a password what the runner does', () => {
  const passwords = [
    'walnut-7741',
    'p@ss:word1',
    'hazel%2Fnut',
    'short',
    'PASSWORD',
    '<your-password>',
    '${DB_PASSWORD}',
  ]
  const texts = [
    ...[...passwords, '$DB_PASSWORD', '$ecret-7741', '{{.Password}}', '********'].map(
      (each) => `ftp://me:${each}@db.test`,
    ),
    'docker://nginx:1.25.3-alpine@sha256:0123abcd',
    'http://db.test:8080?email=me@db.test',
    '["http://db.test:8080","me@db.test"]',
    '{"url":"http://db.test","owner":"ada.lovelace@db.test"}',
    'http://db.test:8080,owner=ada@db.test',
    'smtp://ada@corp.test:walnut-7741@mail.test',
    'ftp://me:wal/nut+7741@db.test',
    'https://db.test:8443/users/long-enough@db.test',
    String.raw`postgres:\/\/app:walnut-7741@db.test\/x`,
    ...['walnut-7741', '"walnut-7741"', 'required', '$(DB_PASSWORD)', 'PASSWORD'].map(
      (each) => `DB_PASSWORD=${each} next`,
    ),
    '--default-secret=ingress/tls-cert',
    ...PAIRS.flatMap(([form, value]) => form.replace('%', () => value)),
    ...NO_PAIRS,
    '- password: d2FsbnV0LTc3NDE=',
    'values.yaml:    adminPassword: "walnut-7741"',
    '{"user":"app","password":"walnut-7741"}',
    String.raw`{"applied":"{\"API_TOKEN\": \"walnut-7741\"}"}`,
    'Wrong password: Authentication failed',
    'password: ENC[AES256_GCM,data:abcd]',
  ]
  const script = `sg_secret_ending=TOKEN sg_no_password=$1 sg_pair_key=$2 sg_no_value=$3; shift 3\n${mask}\nremember() { :; }\nfor sg_out; do (learn_secrets; mask sg_out; printf "%s\\0" "$sg_out"); done`
  const masked = execFileSync('bash', ['--norc', '-c', script, 'mask', NO_PASSWORD, PAIR_KEY, NO_VALUE, ...texts], {
    encoding: 'utf8',
    env: { PATH: process.env.PATH },
  })
  expect(masked.split('\0').slice(0, -1)).toEqual(texts.map((text) => new Masker().mask(text)))
})
