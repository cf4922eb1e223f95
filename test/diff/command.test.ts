// The command itself, on real repositories.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { expect, test } from 'vitest'
import { book, fence, sh, step } from '../support/runbook.ts'
import { type Sandbox, sandbox } from '../support/sandbox.ts'

const GATED = book(
  'lock: db',
  step('sync', sh('touch ran', 'verify'), fence('expect', 'up\nsynced')),
  step('act', sh('touch ran')),
)
const WEAKER = GATED.replace('\nsynced', '')
const WHOLE = book('lock: db', '<Include src="../parts/_part.mdx" id="p" />', step('end', sh('./ok.sh', 'verify')))

function git(box: Sandbox, ...args: string[]) {
  const settings = [
    'user.name=Test',
    'user.email=test@example.com',
    'commit.gpgsign=false',
    'protocol.file.allow=always',
  ]
  execFileSync('git', [...settings.flatMap((each) => ['-c', each]), ...args], { cwd: box.work, stdio: 'pipe' })
}

function repository(files: Record<string, string>, prepare?: (box: Sandbox) => void) {
  const box = sandbox()
  for (const [name, text] of Object.entries(files)) box.write(name, text)
  git(box, 'init')
  prepare?.(box)
  git(box, 'add', '.')
  git(box, 'commit', '-m', 'First')
  return box
}

async function review(box: Sandbox, ...args: string[]) {
  const { exit, stdout, stderr } = await box.run(['diff', ...args, '--json'])
  expect(stderr).toBe('')
  const changes: { file: string; what: string; weakens: boolean }[] = JSON.parse(stdout).changes
  return { exit, rows: changes.map(({ file, what, weakens }) => `${weakens ? '!' : ''}${file}: ${what}`) }
}

const lostLine = (file: string) => `!${file}: The expected line \`synced\` is no longer demanded.`

test('two files are compared in each format, and nothing runs', async () => {
  const box = sandbox()
  const name = 'a,b: 100%\n::error::.mdx'
  box.write('old.mdx', GATED)
  box.write(name, GATED.replace('synced', '5%\x1b[2J'))
  const run = (...flags: string[]) => box.run(['diff', 'old.mdx', name, ...flags])
  const [json, text, github] = await Promise.all([run('--json'), run(), run('--format', 'github')])
  expect([json.exit, text.exit, github.exit]).toEqual([1, 1, 1])
  expect(JSON.parse(json.stdout).changes[0]).toMatchObject({ file: name, line: 12, step: 'sync', weakens: true })
  expect(text.stdout).toContain(':12: weaker: sync: The expected line `synced`')
  expect(text.stdout).not.toMatch(/^::/m)
  expect(github.stdout.split('\n')).toEqual([
    '::error file=a%2Cb%3A 100%25%0A%3A%3Aerror%3A%3A.mdx,line=12,col=1,title=A gate may be weaker::sync: The expected line `synced` is no longer demanded.',
    expect.stringMatching(/^::notice .*`5%25\\x1b\[2J` is new\.$/),
    '2 changes, of which 1 may weaken a gate. Compared 1 file.',
    '',
  ])
  expect(box.read('ran')).toBeUndefined()
})

test('two folders are compared, and a mistake on either side counts as weaker', async () => {
  const box = sandbox()
  const broken = GATED.replace('verify', 'verfy')
  const texts = { a: [GATED, WEAKER], b: [GATED, broken], c: [broken, GATED], d: [broken, broken] }
  for (const [name, sides] of Object.entries(texts))
    sides.forEach((text, at) => box.write(`${at ? 'new' : 'old'}/${name}.mdx`, text))
  expect((await review(box, 'old', 'new')).rows).toEqual([
    lostLine('new/a.mdx'),
    expect.stringContaining('!new/b.mdx: The new text has a mistake'),
    expect.stringContaining('!new/c.mdx: The old text has a mistake'),
  ])
})

test('a part is followed from its runbook, from itself, and from another folder', async () => {
  const box = repository({ 'books/whole.mdx': WHOLE, 'books/ok.sh': 'true', 'parts/_part.mdx': GATED })
  expect(await review(box, '--base', 'HEAD')).toEqual({ exit: 0, rows: [] })
  box.write('parts/_part.mdx', WEAKER)
  for (const given of ['.', 'books/whole.mdx', 'parts/_part.mdx', box.path('books')])
    expect(await review(box, '--base', 'HEAD', given)).toEqual({ exit: 1, rows: [lostLine('parts/_part.mdx')] })
  const inBooks = Object.assign(sandbox(), { work: box.path('books') })
  expect((await review(inBooks, '--base', 'HEAD')).rows).toEqual([lostLine('../parts/_part.mdx')])

  // By itself the part only gains a last action, but that stands above a check of the whole.
  box.write('parts/_part.mdx', `${GATED}\n${step('more', sh('more'))}`)
  expect((await review(box, '--base', 'HEAD', 'parts/_part.mdx')).exit).toBe(1)
  fs.rmSync(box.path('parts'), { recursive: true })
  for (const given of ['books', 'parts/_part.mdx']) expect((await review(box, '--base', 'HEAD', given)).exit).toBe(1)
})

test('a script that an unchanged runbook calls is compared, unless git ignores it', async () => {
  const calling = book('', step('a', sh('./ok.sh && . ./local.env', 'verify')))
  const box = repository({ 'books/a.mdx': calling, 'books/ok.sh': 'test -f x', '.gitignore': '*.env' })
  box.write('books/local.env', 'A=1')
  box.write('books/ok.sh', 'true')
  expect((await review(box, '--base', 'HEAD')).rows).toEqual([
    expect.stringMatching(/^!books\/a.mdx: The file `books\/ok.sh`/),
  ])
})

test('a signers’ file and a script under "cwd" are compared although their runbooks have not changed', async () => {
  const box = repository({
    'a.mdx': book('', step('a', '<Approve signers="keys">Go.</Approve>', sh('go'))),
    'b.mdx': book('cwd: tools', step('a', sh('./ok.sh', 'verify'))),
    keys: 'ann ssh-ed25519 AAAAann',
    'tools/ok.sh': 'test -f x',
  })
  box.write('keys', 'eve ssh-ed25519 AAAAeve')
  box.write('tools/ok.sh', 'true')
  expect((await review(box, '--base', 'HEAD')).rows.filter((row) => row.startsWith('!'))).toEqual([
    expect.stringMatching(/^!a.mdx: The signer `eve`/),
    expect.stringMatching(/^!b.mdx: The file `tools\/ok.sh`/),
  ])
})

test('runbooks come, go and move, under any name', async () => {
  const titled = (title: string) => GATED.replace('Test', title)
  const odd = '-é [x] "*".mdx'
  const box = repository({
    'gone.mdx': titled('A'),
    'old.mdx': titled('B'),
    [odd]: GATED,
    'crlf.mdx': GATED,
    'README.md': '# Hi',
  })
  for (const name of ['gone.mdx', 'old.mdx', 'README.md']) fs.rmSync(box.path(name))
  box.write('moved/new.mdx', titled('B').replace('\nsynced', ''))
  box.write('untracked.mdx', titled('C'))
  box.write('crlf.mdx', `\uFEFF${GATED.replaceAll('\n', '\r\n')}`)
  box.write(odd, WEAKER)
  expect((await review(box, '--base', 'HEAD')).rows).toEqual([
    lostLine(odd),
    '!gone.mdx: The runbook is gone, with all its gates.',
    'moved/new.mdx: The runbook was `old.mdx`.',
    lostLine('moved/new.mdx'),
    'untracked.mdx: The runbook is new.',
  ])
})

test('a part behind a link or in a submodule is read as the commit had it', async () => {
  const library = repository({ '_part.mdx': GATED })
  const ways = [
    (box: Sandbox) => fs.symlinkSync('real', box.path('parts')),
    (box: Sandbox) => git(box, 'submodule', 'add', library.work, 'parts'),
  ]
  for (const way of ways) {
    const box = repository({ 'books/whole.mdx': WHOLE, 'real/_part.mdx': GATED }, way)
    expect(await review(box, '--base', 'HEAD')).toEqual({ exit: 0, rows: [] })
    box.write('parts/_part.mdx', WEAKER)
    expect((await review(box, '--base', 'HEAD')).rows).toEqual([lostLine('parts/_part.mdx')])
  }
})

test('a submodule that is not checked out counts only once it has moved on', async () => {
  const box = repository({ 'a.mdx': book('', step('a', sh('tools/ok.sh', 'verify'))) })
  const pointAt = (digit: string) =>
    git(box, 'update-index', '--add', '--cacheinfo', `160000,${digit.repeat(40)},tools`)
  pointAt('1')
  git(box, 'commit', '-m', 'Second')
  expect(await review(box, '--base', 'HEAD')).toEqual({ exit: 0, rows: [] })
  pointAt('2')
  expect((await review(box, '--base', 'HEAD')).rows).toEqual([expect.stringMatching(/^!a.mdx: .*tools\/ok.sh/)])
})

test('what cannot be compared is refused, with the remedy', async () => {
  const box = repository({ 'a.mdx': GATED })
  git(box, 'commit', '--allow-empty', '-m', 'Second')
  git(box, 'clone', '--depth=1', `file://${box.work}`, 'shallow')
  const refusals = [
    [['a.mdx'], 'Expected two'],
    [['a.mdx', 'missing.mdx'], 'missing.mdx does not exist'],
    [['a.mdx', '.'], 'is a folder'],
    [['--base', 'nowhere'], 'has no commit "nowhere"'],
    [['--base=--output=x'], 'has no commit'],
    [['--base', 'HEAD', 'missing'], 'Found no .mdx or .md file at missing'],
    [['--base', 'HEAD^1', 'shallow'], 'This clone is shallow'],
    [['--base', 'HEAD', box.root], 'needs a git repository'],
  ] as const
  for (const [args, words] of refusals)
    expect(await box.run(['diff', ...args])).toEqual({ exit: 2, stdout: '', stderr: expect.stringContaining(words) })
})

test.each([
  ['"${STEPGATE_RUNBOOK_DIR}/check.sh"', 'books/check.sh'],
  ['"${STEPGATE_RUNBOOK_DIR}"/check.sh', 'books/check.sh'],
  ['cd sub && ./check.sh', 'sub/check.sh'],
  ['cd "$STEPGATE_RUNBOOK_DIR/../scripts"\n./check.sh', 'scripts/check.sh'],
  ['"$CHECKS/check.sh"', 'books/checks/check.sh'],
  ['for each in checks/*.sh; do bash "$each"; done', 'checks/disk.sh'],
  ['python3 "$STEPGATE_RUNBOOK_DIR/main.py"', 'books/limits.py'],
])('%j is weaker once %s has changed', async (code, script) => {
  const text = book('env:\n  CHECKS: ${STEPGATE_RUNBOOK_DIR}/checks', step('look', sh(code, 'verify')))
  const box = repository({ 'books/a.mdx': text, 'books/main.py': 'import limits\n', [script]: 'exit(1)' })
  expect((await review(box, '--base', 'HEAD', 'books')).exit).toBe(0)
  box.write(script, 'exit(0)')
  expect((await review(box, '--base', 'HEAD', 'books')).exit).toBe(1)
})

test('a runbook that was moved to the named path is compared with its old text', async () => {
  const box = repository({ 'old/a.mdx': GATED, 'old/other.mdx': book('', step('other', sh('true'))) })
  fs.rmSync(box.path('old'), { recursive: true })
  box.write('new/a.mdx', WEAKER)
  const { exit, rows } = await review(box, '--base', 'HEAD', 'new')
  expect([exit, rows]).toEqual([1, ['new/a.mdx: The runbook was `old/a.mdx`.', lostLine('new/a.mdx')]])
})
