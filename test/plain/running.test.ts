import fs from 'node:fs'
import { expect, test } from 'vitest'
import { book, fence, log, sh, step } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { inTerminal, KEY } from '../support/terminal.ts'

const TABS = [
  '=== "Debian"',
  '    ```sh\n    echo apt <package> >> log\n    ```',
  '=== "Fedora"',
  '    ```sh\n    echo dnf <rpm> >> log\n    ```',
]

function withDocument(...blocks: string[]) {
  const box = sandbox()
  box.write('a.md', blocks.join('\n\n'))
  return box
}

test('a variable that the cell has tested may be unset, a failing pipe stops the run, and Runme’s folder is for one cell', async () => {
  const box = withDocument(
    fence('sh {"cwd":"it\'s"}', '[ -z "$NOTHING" ]; echo "in$NOTHING" > log; A=kept'),
    log('$A'),
    sh('false | cat'),
    log('late'),
  )
  box.write("it's/keep", '')
  const { exit, steps } = await box.json(['run', 'a.md', '--yes'])
  expect([exit, box.read("it's/log"), box.read('log')]).toEqual([1, 'in\n', 'kept\n'])
  expect(Object.values(steps)).toEqual(['passed', 'passed', 'failed', 'locked'])
})

test('with --yes, the tab and its placeholders are wanted before anything runs, and only that tab runs', async () => {
  const box = withDocument(sh('# Any package will do.\necho first >> log'), ...TABS)
  const run = (...inputs: string[]) =>
    box.json(['run', 'a.md', '--yes', ...inputs.flatMap((input) => ['--input', input])])
  expect(await run()).toMatchObject({ exit: 2, stderr: expect.stringContaining('one of: Debian, Fedora') })
  expect(await run('TAB=Fedora')).toMatchObject({ exit: 2, stderr: expect.stringContaining('--input rpm=VALUE') })
  expect(box.read('log')).toBeUndefined()
  expect(Object.values((await run('TAB=Fedora', 'rpm=a;b')).steps)).toEqual(['passed', 'skipped', 'passed'])
  expect(box.read('log')).toBe('first\ndnf a;b\n')
})

test('a placeholder for a token is masked, and is not stored', async () => {
  const box = withDocument(sh('echo "got <join token>"'))
  const { exit, stderr } = await box.json(['run', 'a.md', '--yes', '--input', 'join token=hunter2-hunter2'])
  const stored = fs.readdirSync(box.home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())
  expect([exit, stderr]).toEqual([0, expect.stringMatching(/^got \S+/m)])
  expect(
    stderr + stored.map(({ parentPath, name }) => fs.readFileSync(`${parentPath}/${name}`)).join(''),
  ).not.toContain('hunter2')
})

test('a cell with a curly quote is pointed out, and none of it runs', async () => {
  const box = withDocument(sh('touch first\ntouch “a b”'))
  const { exit, messages } = await box.json(['run', 'a.md', '--yes'])
  expect([exit, messages, fs.readdirSync(box.work)]).toEqual([
    1,
    expect.stringContaining('Line 3 has a curly quote'),
    ['a.md'],
  ])
})

test('a person may skip a step without filling it in, and a shell that a cell opens holds the run until it ends', async () => {
  const box = withDocument(
    '# Remove',
    sh('rm <example>'),
    '# Shell',
    sh("PS1='inner> ' bash --norc"),
    '# After',
    log('after'),
  )
  const terminal = inTerminal(box, ['run', 'a.md'])
  await terminal.answer('Skip this step', KEY.down + KEY.enter)
  await terminal.answer('Run "Shell"?', KEY.down + KEY.enter)
  await terminal.sees('PS1=')
  await terminal.answer('\ninner> ', 'echo inside >> log; exit\r')
  expect([await terminal.exit, box.read('log')]).toEqual([0, 'inside\nafter\n'])
  const [{ run }] = (await box.json(['runs'])).summary
  expect((await box.run(['report', run])).stdout).toContain('Skipped the step')
})

const utf16 = (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le')
const SAVINGS: [string, (text: string) => string | Buffer][] = [
  ['CRLF with a byte-order mark', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
  ['UTF-16 LE with no final newline', (text) => utf16(text.trimEnd())],
  ['UTF-16 BE', (text) => utf16(text).swap16()],
]

test.each(SAVINGS)('files saved as %s, under awkward names, give the result of the clean ones', async (_, save) => {
  const cell = sh('printf "%s\t%s zoë\\n" "$TO" "$ANSWER" >> log')
  const inputs = 'inputs:\n  TO: { type: semver }\n  ANSWER: {}'
  const runs = [
    ['Mon café.MDX', book(inputs, step('a', cell)), 'väl ues.YAML', 'TO: 1.30\nANSWER: no\n'],
    ['Mon café.MD', book(inputs, cell), 'väl ues.JSON', '{\n\t"TO": 1.30,\n\t"ANSWER": "no"\n}\n'],
    ['plain.mdx', book(inputs, cell), 'väl ues.ENV', 'TO=1.30\nANSWER=no\n'],
  ] as const
  const box = sandbox()
  for (const [file, text, values, given] of runs) {
    box.write(file, save(text))
    box.write(values, save(given))
    expect(await box.run(['run', file, '--yes', '--inputs', values])).toMatchObject({ exit: 0 })
  }
  expect(box.read('log')).toBe('1.30\tno zoë\n'.repeat(runs.length))
})

test('what cannot be a runbook, or a state folder, gets one sentence', async () => {
  const box = withDocument(log('ran'))
  box.write('binary.md', Buffer.from([0x7f, 0x45, 0, 1]))
  box.write('latin.md', Buffer.from('café', 'latin1'))
  box.write('prose.md', 'Only words.')
  const cases = [
    ['binary.md', 'binary'],
    ['latin.md', 'not valid UTF-8'],
    ['.', 'is a folder'],
    ['gone.md', 'does not exist'],
    ['/dev/zero', 'larger than 2 MB'],
    ['prose.md', 'nothing to run'],
    ['a.md', 'STEPGATE_HOME', { STEPGATE_HOME: box.path('prose.md/state') }],
  ] as const
  for (const [file, words, env] of cases) {
    const { exit, stderr } = await box.run(['run', file, '--yes'], env)
    expect([exit, stderr.trim().split('\n')]).toEqual([2, [expect.stringContaining(words)]])
  }
})

test.each([
  ['sh {"cwd":"."}', 'false &&'],
  ['sh', 'ls !(x)'],
  ['sh', '[[ ]]'],
])('no line of a %s cell that ends in %j runs', async (info, end) => {
  const box = withDocument(fence(info, `touch ran\n${end}`))
  const { exit, messages } = await box.json(['run', 'a.md', '--yes'])
  expect([exit, messages, box.read('ran')]).toEqual([1, expect.stringContaining('syntax error'), undefined])
})
