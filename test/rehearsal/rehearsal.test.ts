import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { book, fence, sh, step } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'

const TEXT = book(
  'lock: cache\ninputs:\n  TO: { type: semver }\nrequires:\n  cachectl: ">=2"',
  step('health', sh('cachectl health', 'verify'), fence('expect', 'up')),
  step(
    'restart',
    sh('cachectl restart "$TO"', 'timeout=30m'),
    sh('cachectl version', 'verify within=10m every=1m stable=5m'),
    fence('expect', '${TO}'),
  ),
)
const STAND_INS = `
inputs: { TO: 1.30 }
programs:
  cachectl:
    - { args: --version, stdout: cachectl 2.1.0 }
    - { args: health, stdout: up }
    - script: cachectl.mjs
`
const SCRIPT = `import fs from 'node:fs'
const [verb, version] = process.argv.slice(2)
const file = process.env.REHEARSAL_STATE + '/version'
if (verb === 'restart') fs.writeFileSync(file, process.env.REHEARSAL_FAULT === 'stays-old' ? '1.29' : version)
else if (verb === 'version') console.log(fs.readFileSync(file, 'utf8'))
else process.exit(97)`
const DOWN = 'programs: { cachectl: [{ args: health, stdout: down }] }'

function staged(faults: string, text = TEXT) {
  const box = sandbox()
  box.write('books/cache.mdx', text)
  box.write('books/cachectl.mjs', SCRIPT)
  box.write('books/cache.rehearsal.yaml', STAND_INS + faults)
  return box
}

test('each fault stops where it should, and a check that none exercises is listed', async () => {
  const box = staged(`
variants:
  next: { inputs: { TO: 1.31 } }
faults:
  stays-old: { stops: restart, says: 1\\.29 }
  hangs: { stops: restart, says: timed out, timeout: 500ms, programs: { cachectl: [{ args: restart ..., script: hang.sh }] } }
  too-old: { stops: before-start, programs: { cachectl: [{ args: --version, stdout: 1.0.0 }] } }
`)
  box.write('books/hang.sh', 'sleep 300')
  const { exit, stdout } = await box.run(['rehearse', 'books'])
  expect(stdout).toContain('2 rehearsals and 3 faults: all went as they should.')
  expect(stdout).toMatch(/No fault exercises these checks:\n {2}books\/cache\.mdx:\d+:1, in step health\n\n/)
  expect(exit).toBe(0)
  expect(fs.existsSync(box.home)).toBe(false)
})

test('a fault can begin at a later step, and a check counts as exercised in whichever runbook', async () => {
  const health = [sh('cachectl health', 'verify'), fence('expect', 'up')]
  const text = book('inputs:\n  TO: {}', step('before', ...health), step('after', ...health))
  const box = staged(
    `faults:\n  early: { stops: before, ${DOWN} }\n  late: { from: after, stops: after, ${DOWN} }`,
    text,
  )
  box.write('books/outer.mdx', book('inputs:\n  TO: {}', '<Include src="./cache.mdx" id="cache" />'))
  box.write('books/outer.rehearsal.yaml', STAND_INS)
  const { stdout } = await box.run(['rehearse', 'books'])
  expect(stdout).toContain('2 rehearsals and 2 faults: all went as they should.')
  expect(stdout).not.toContain('No fault exercises')
})

test('a fault fails the rehearsal if it gets through, or stops elsewhere, for another reason, or on an unknown call', async () => {
  const box = staged(`
faults:
  harmless: { stops: health }
  elsewhere: { stops: restart, ${DOWN} }
  other-reason: { stops: health, says: degraded, ${DOWN} }
  unknown-call: { stops: health, programs: { cachectl: [{ args: health, script: cachectl.mjs }] } }
`)
  const { exit, stdout } = await box.run(['rehearse', 'books'])
  expect(exit).toBe(1)
  for (const words of [
    'harmless: The fault got through',
    'at health, not at restart',
    'did not say /degraded/',
    'does not know the call: cachectl health',
    '4 did not go',
  ]) {
    expect(stdout).toContain(words)
  }
})

test.each([
  ['curl http://127.0.0.1:1 || true', /no stand-in for curl/],
  ['cachectl purge 2>/dev/null || true', /does not know the call: cachectl purge/],
])('%s fails loudly, although the cell hides it', async (code, message) => {
  const box = staged('', book('inputs:\n  TO: {}', step('a', sh(code))))
  expect(await box.json(['run', 'books/cache.mdx', '--rehearse', '--yes'])).toMatchObject({
    exit: 1,
    messages: expect.stringMatching(message),
  })
})

test('a rehearsal has its own home, folder, environment and lock, and says what it is everywhere', async () => {
  const look = sh('echo "$HOME|$PWD|${KUBECONFIG-none}|${TOKEN-none}|$(cat given)" > seen; cachectl restart \'a "b\\\'')
  const box = staged(
    'files: start\n',
    book('lock: cache\ninputs:\n  TO: {}\n  TOKEN: { secret: true, optional: true }', step('a', look)),
  )
  box.write('books/start/given', 'copied')
  await box.runText(book('lock: cache', step('a', sh('false'))))
  const { exit, id, summary, stderr } = await box.json(['run', 'books/cache.mdx', '--rehearse', '--yes', '--no-wait'], {
    KUBECONFIG: '/real',
    TOKEN: 'real-token',
  })
  expect(exit).toBe(0)
  const stage = summary.rehearsal.folder
  expect(fs.readFileSync(path.join(stage, 'work/seen'), 'utf8')).toBe(`${stage}/home|${stage}/work|none||copied\n`)
  expect(JSON.parse(fs.readFileSync(path.join(stage, 'calls.jsonl'), 'utf8'))).toEqual([
    'cachectl',
    'restart',
    'a "b\\',
  ])
  const reports = await Promise.all(
    ['md', 'html', 'junit'].map((format) => box.run(['report', id, '--format', format])),
  )
  for (const text of [stderr, (await box.run(['runs'])).stdout, ...reports.map(({ stdout }) => stdout)])
    expect(text).toMatch(/rehearsal/i)
  await box.run(['prune', '--older-than', '0d'])
  expect(fs.existsSync(stage)).toBe(false)
})

test('a stand-in that reads nothing does not end the program that is piped into it', async () => {
  const piped = sh('{ for _ in {1..20000}; do :; done; echo words; } | cachectl health', 'verify')
  const box = staged('', book('inputs:\n  TO: {}', step('health', piped)))
  expect(await box.run(['rehearse', 'books/cache.mdx'])).toMatchObject({ exit: 0 })
})

test('a rehearsal that is resumed stays one', async () => {
  const box = staged(`faults:\n  down: { stops: health, ${DOWN} }`)
  const { id, steps } = await box.json(['run', 'books/cache.mdx', '--rehearse', '--fault', 'down', '--yes'])
  expect(steps.health).toBe('failed')
  expect((await box.json(['resume', id, '--yes', '--override', 'training'])).steps).toEqual({
    health: 'overridden',
    restart: 'passed',
  })
})

test.each([
  ['faults:\n  down: { stop: health }', [], /cache\.rehearsal\.yaml:9:\d+: faults\.down/],
  ['files: nowhere', [], /names nowhere, which does not exist/],
  ['faults:\n  down: { stops: health }', ['--fault', 'dwon'], /Did you mean "down"/],
])('a mistake in the file or the name is refused with its place (%#)', async (more, args, message) => {
  expect(await staged(more).run(['run', 'books/cache.mdx', '--rehearse', '--yes', ...args])).toMatchObject({
    exit: 2,
    stderr: expect.stringMatching(message),
  })
})

test('--fault without --rehearse is refused, rather than run for real', async () => {
  expect((await staged('').run(['run', 'books/cache.mdx', '--fault', 'down', '--yes'])).stderr).toContain(
    'would be real',
  )
})
