// Secrets that nobody declared, the parts of secrets, and the places besides a cell's output by which one could get out.
import fs from 'node:fs'
import { expect, test } from 'vitest'
import { book, log, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { expectNoTrace, storedIn } from './traces.ts'

const SECRET = 'walnut-7741-key'
const MAKE = 'echo "walnut-$((7700 + 41))-key"'
const SHOW = step('show', sh('echo "it is $DB_PASSWORD"'))
const PAUSE = step('pause', tag('Confirm', {}, 'Go on?'))

test.each([
  ['set by a cell', '', [step('a', sh(`DB_PASSWORD=$(${MAKE})`))], [], {}],
  ['captured', '', [step('a', sh(MAKE, 'capture=DB_PASSWORD'))], [], {}],
  ['an input', 'inputs:\n  DB_PASSWORD: { default: changeme }', [], ['--input', `DB_PASSWORD=${SECRET}`], {}],
  ['in the environment', '', [], [], { DB_PASSWORD: SECRET }],
  ['given by env', 'inputs:\n  LOGIN: {}\nenv:\n  DB_PASSWORD: ${LOGIN}', [], ['--input', `LOGIN=${SECRET}`], {}],
  [
    'cut from an earlier value',
    '',
    [step('a', sh(`echo "user:$(${MAKE})"`, 'capture=PAIR'), sh('DB_PASSWORD=${PAIR#*:}'))],
    [],
    {},
  ],
])('a variable with a secret’s name is one when it is %s', async (_, front, steps, args, env) => {
  const box = sandbox()
  const { stdout, stderr } = await box.runText(book(front, ...steps, SHOW), args, env)
  expect(stderr).toContain('it is [secret]')
  expectNoTrace(box, stdout + stderr)
})

test.each([
  ['short', '', 'DB_PASSWORD=$(echo abc | rev)', 'cba'],
  ['spelt out', '', 'DB_PASSWORD=$(echo example-value)', 'example-value'],
  ['said to be none', 'not-secret: [DB_PASSWORD]', `DB_PASSWORD=$(${MAKE})`, SECRET],
])('it is none when it is %s', async (_, front, code, value) => {
  const box = sandbox()
  const { id } = await box.runText(book(front, step('a', sh(code)), PAUSE, SHOW))
  expect((await box.run(['resume', id, '--yes', '--confirm-all'])).stdout).toContain(`it is ${value}`)
})

test('a resumed run asks for such an input, whatever the environment has under its name', async () => {
  const box = sandbox()
  const { id } = await box.runText(book('inputs:\n  DB_PASSWORD: {}', PAUSE, step('use', log('"$DB_PASSWORD"'))), [
    '--input',
    `DB_PASSWORD=${SECRET}`,
  ])
  const resume = ['resume', id, '--yes', '--confirm-all']
  expect(await box.json(resume, { DB_PASSWORD: 'of-another-account' })).toMatchObject({
    exit: 3,
    messages: expect.stringContaining('DB_PASSWORD'),
  })
  await box.run([...resume, '--input', `DB_PASSWORD=${SECRET}`])
  expect(box.read('log')).toBe(`${SECRET}\n`)
})

test('a name inside a secret stays usable where it is also a plain input or said to be no secret', async () => {
  const box = sandbox()
  const front = 'inputs:\n  CONFIG: { secret: true }\n  CLUSTER: {}\nlock: ${CLUSTER}\nnot-secret: [SERVER]'
  const CONFIG = JSON.stringify({ cluster: 'production', server: 'db-7.internal', auth: SECRET })
  const cell = sh(`SERVER=$(cut -d'"' -f8 <<<"$CONFIG")`)
  const show = sh(`echo "$CLUSTER $SERVER $(cut -d'"' -f12 <<<"$CONFIG")"`)
  const { stdout, stderr } = await box.runText(book(front, step('a', cell, show)), ['--input', 'CLUSTER=production'], {
    CONFIG,
  })
  expect(stderr).toContain('production db-7.internal [secret]')
  expectNoTrace(box, stdout + stderr)
})

test('a secret in an included runbook’s env is not stored, and one in an alias is not either', async () => {
  const box = sandbox()
  box.write(
    'part.mdx',
    book('env:\n  LOGIN: me:${GIVEN}\nsecrets: [LOGIN]', step('a', sh('alias say="echo $LOGIN"'), sh('say | tee out'))),
  )
  const { stdout, stderr } = await box.runText(book('', '<Include src="./part.mdx" id="part" />'), [], {
    GIVEN: SECRET,
  })
  expect(box.read('out')).toBe(`me:${SECRET}\n`)
  expectNoTrace(box, stdout + stderr)
})

test('what a secret’s command writes to stderr is masked with its value', async () => {
  const box = sandbox()
  const from = `set -x; ${MAKE}; test -e works`
  const text = book(`inputs:\n  LOGIN: { secret: true, from: '${from}' }`, step('a', log('a')))
  const refused = await box.runText(text)
  box.write('works', '')
  const { stderr } = await box.runText(text)
  for (const said of [refused.stderr, stderr]) expect(said).toContain('+ echo [secret]')
  expectNoTrace(box, refused.stderr + stderr)
})

test.each([
  ['a cell later', SECRET, 'SESSION=$(cat answer)', []],
  ['after a pause', `{"token":"${SECRET}"}`, 'SESSION=$(cut -d\\" -f4 answer)', [PAUSE]],
])('a recorded call keeps no secret that is named %s', async (_, answer, names, between) => {
  const box = sandbox()
  box.write('bin/tool', `#!/bin/sh\necho '${answer}'\n`)
  fs.chmodSync(box.path('bin/tool'), 0o700)
  const steps = [
    step('mint', sh('tool mint > answer')),
    ...between,
    step('name', sh(names), '<Confirm>Go on.</Confirm>'),
  ]
  await box.runText(book("requires: { tool: '*' }\nsecrets: [SESSION]", ...steps), ['--record-rehearsal'], {
    PATH: `${box.path('bin')}:${process.env.PATH}`,
  })
  expect(storedIn(box)).toContain('"args":["mint"]')
  expectNoTrace(box, '')
})

test('a request shows only the values that its commands use', async () => {
  const box = sandbox()
  box.write('approvers', `ada ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl\n`)
  box.write('prod.env', 'REGION=east\nLICENCE=private-7\nAWS_PROFILE=live\n')
  const wipe = step('wipe', tag('Approve', { signers: './approvers' }, 'Go ahead.'), sh('wipe'))
  const { id } = await box.runText(book('', step('load', sh('set -a; . ./prod.env; wipe() { echo "$REGION"; }')), wipe))
  const { stdout } = await box.run(['request', id])
  expect(stdout).toMatch(/Values\n {2}AWS_PROFILE = live\n {2}REGION = east\n\n/)
})

test.each([
  ['secrets: [CREDS]', 'CREDS'],
  ['', 'DB_PASSWORD'],
])('each value of an associative array that is a secret is masked, and its keys are not', async (front, name) => {
  const box = sandbox()
  const sets = `declare -A ${name}=([web-1]=$(${MAKE}) ['a ]="b']=$(${MAKE} | rev)$'\t"x) [y]=')`
  const shows = `for key in "\${!${name}[@]}"; do echo "$key has \${${name}[$key]}"; done`
  const cells = [sh(`${sets}; ${shows}`), sh(`copy=\${${name}[web-1]}; declare -A seen=([$copy]=1); ${shows}`)]
  const { exit, stdout, stderr } = await box.runText(book(front, step('a', ...cells)))
  expect([exit, stderr.match(/^(web-1|a \]="b) has \[secret\]$/gm)?.length]).toEqual([0, 4])
  expectNoTrace(box, stdout + stderr, /nut-7741|1477-tun/)
})

const urlWith = (password: string) => `postgres://app:${password}@db.test/x`
const SHOW_URL = step('show', sh('echo "it is $URL"'))

test.each([
  ['built by a cell', '', [step('a', sh(`URL="${urlWith(`$(${MAKE})`)}"; echo "$URL"`))], []],
  ['built from a plain variable', '', [step('a', sh(`made=$(${MAKE}); URL=${urlWith('$made')}; echo "$made"`))], []],
  ['fetched whole', '', [step('a', sh(`URL=$(echo "${urlWith(`$(${MAKE})`)}")`))], []],
  ['an input', 'inputs:\n  URL: {}', [], ['--input', `URL=${urlWith(SECRET)}`]],
])('the password of a URL that is %s is a secret', async (_, front, steps, args) => {
  const box = sandbox()
  const { stdout, stderr } = await box.runText(book(front, ...steps, SHOW_URL), args)
  expect(stderr).toContain(`it is ${urlWith('[secret]')}`)
  expectNoTrace(box, stdout + stderr)
})

test('a captured URL’s password is taken out of the cell’s recording, and a new runner asks for the URL', async () => {
  const box = sandbox()
  const captures = step('a', sh(`echo "${urlWith(`$(${MAKE})`)}"`, 'capture=URL'))
  const { id } = await box.runText(book('', captures, PAUSE, SHOW_URL))
  const resume = ['resume', id, '--yes', '--confirm-all']
  expect(await box.json(resume)).toMatchObject({ exit: 3, messages: expect.stringContaining('for URL') })
  const done = await box.json([...resume, '--input', `URL=${urlWith(SECRET)}`])
  expect(done.exit).toBe(0)
  expectNoTrace(box, done.stdout + done.stderr)
})

test.each([
  ['short', '', urlWith('$(echo abc | rev)'), urlWith('cba')],
  ['spelt out', '', urlWith('$(echo example-value)'), urlWith('example-value')],
  ['said to be none', 'not-secret: [URL]', urlWith(`$(${MAKE})`), urlWith(SECRET)],
  ['a port in JSON', '', `'["http://db:'$((8000 + 80))'","me@db"]'`, '["http://db:8080","me@db"]'],
])('a URL’s password is no secret when it is %s', async (_, front, word, value) => {
  const { stderr } = await sandbox().runText(book(front, step('a', sh(`URL=${word}`)), SHOW_URL))
  expect(stderr).toContain(`it is ${value}`)
})
