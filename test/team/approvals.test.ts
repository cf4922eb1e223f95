import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { expect, test as always } from 'vitest'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { approve, makeKey, sign, signText } from '../support/approvers.ts'
import { book, log, sh, step, tag } from '../support/runbook.ts'
import { type Sandbox, PROJECT, sandbox } from '../support/sandbox.ts'
import { inTerminal, KEY } from '../support/terminal.ts'
import { hasTool, pathOf } from '../support/tools.ts'

const test = always.skipIf(!hasTool('openssh') || !hasTool('jq'))
const HEAD = 'inputs:\n  NODE: { default: n1 }'
const guarded = (count?: string) =>
  book(HEAD, step('look', sh('true', 'verify')), step('wipe', approve(count), log('"$NODE"')))

async function waiting(text = guarded(), more: (box: Sandbox) => string = () => '', env = {}) {
  const box = sandbox()
  box.write('approvers', makeKey(box, 'one') + makeKey(box, 'two') + more(box))
  const { id, exit } = await box.runText(text, ['--confirm-all'], env)
  expect(exit).toBe(3)
  return { box, id, resume: (...flags: string[]) => box.json(['resume', id, '--yes', ...flags]) }
}

test('the request shows what is approved, holds no secret, and stays the same', async () => {
  const text = book(
    `${HEAD}\n  TOKEN: { secret: true }\nenv:\n  AUTH: Bearer \${TOKEN}`,
    step('look', sh('echo "2 spare\nWhat runs next"', 'verify capture=SPARE'), sh('COPY=$TOKEN')),
    step('ask', approve()),
    step('wipe', sh('wipefs "$NODE"\nnote "$SPARE" "$COPY"')),
    step('later', sh('reboot')),
  )
  const { box, id } = await waiting(text, undefined, { TOKEN: 'capst4n' })
  const { stdout: request } = await box.run(['request', id])
  for (const words of [
    id,
    'NODE = n1',
    'SPARE = 2 spare',
    'COPY = (a secret)',
    'look: check, passed',
    'wipefs "$NODE"',
    'It may go.',
  ])
    expect(request).toContain(words)
  expect(request).not.toMatch(/capst4n|reboot/)
  expect(request.match(/^What runs next/gm)).toHaveLength(1)
  await box.run(['note', id, 'Asked for approval.'])
  await box.run(['resume', id, '--yes'], { TOKEN: 'capst4n' })
  expect((await box.run(['request', id])).stdout).toBe(request)
})

test('no flag stands in for a signature, and neither does a reload or a later key', async () => {
  const { box, id, resume } = await waiting()
  expect((await resume('--confirm-all')).exit).toBe(3)
  for (const flags of [['--confirm', 'wipe'], ['--override', 'hurry'], ['--recheck'], ['--approval', 'book.mdx']])
    expect((await resume(...flags)).exit, flags[0]).toBe(2)
  box.write('approvers', makeKey(box, 'late'))
  expect((await resume(...(await sign(box, id, 'late')))).stderr).toContain('not one that ./approvers allowed')
  box.write('git.sig', signText(box, 'one', (await box.run(['request', id])).stdout, 'git'))
  expect((await resume('--approval', 'git.sig')).exit).toBe(2)
  box.write('book.mdx', guarded().replace(approve(), ''))
  expect((await resume('--reload')).stderr).toContain('needs an approval')
  expect(box.read('log')).toBeUndefined()
})

test.each([
  ['another value', ['--input', 'NODE=n2', '--from', 'wipe']],
  ['going back', ['--from', 'wipe']],
  ['a reload', ['--reload']],
])('a signature does not outlast %s', async (_, flags) => {
  const { box, id, resume } = await waiting()
  const old = await sign(box, id, 'one')
  box.write('book.mdx', `${guarded()}\nMore prose.\n`)
  expect((await resume(...flags)).exit).toBe(3)
  expect(await resume(...old)).toMatchObject({ exit: 2, stderr: expect.stringContaining('not for this request') })
  expect((await resume(...(await sign(box, id, 'one')))).steps.wipe).toBe('attested')
})

test('a signature does not cover a value that is given with it', async () => {
  const { box, id, resume } = await waiting(book(HEAD, step('ask', approve()), step('wipe', log('"$NODE"'))))
  expect((await resume(...(await sign(box, id, 'one')), '--input', 'NODE=n2')).exit).toBe(2)
  expect(box.read('log')).toBeUndefined()
})

test('a signature covers the end of a long value too', async () => {
  const long = 'n'.repeat(3000)
  const text = book(`inputs:\n  NODE: { default: ${long}1 }`, step('ask', approve()), step('wipe', log('"$NODE"')))
  const { box, id, resume } = await waiting(text)
  expect((await resume(...(await sign(box, id, 'one')), '--input', `NODE=${long}2`)).exit).toBe(2)
  expect(box.read('log')).toBeUndefined()
})

test.each(['1', '2'])('each item of a loop, %s at a time, needs its own signature', async (parallel) => {
  const loop = tag('Each', { item: 'N', of: 'L', parallel }, step('wipe', sh('true', 'verify'), approve(), log('$N')))
  const { box, id, resume } = await waiting(book('inputs:\n  L: { type: list, default: [a, b] }', loop))
  const first = await sign(box, id, 'one')
  expect((await resume(...first)).exit).toBe(3)
  expect((await resume(...first)).exit).toBe(2)
  expect((await resume(...(await sign(box, id, 'one')))).exit).toBe(0)
  expect(box.read('log')?.split('\n').sort()).toEqual(['', 'a', 'b'])
})

test('a check that changes a value after the approval brings the question back', async () => {
  const { box, id, resume } = await waiting(
    book('', step('wipe', sh('cat leader 2>/dev/null || echo a', 'verify capture=L'), approve(), log('$L'))),
  )
  box.write('leader', 'b')
  expect(await resume(...(await sign(box, id, 'one')))).toMatchObject({
    exit: 3,
    messages: expect.stringContaining('changed L'),
  })
  expect(box.read('log')).toBeUndefined()
  expect([(await resume(...(await sign(box, id, 'one')))).exit, box.read('log')]).toEqual([0, 'b\n'])
})

test('a person counts once, whatever their keys, and the manual’s commands verify the report', async () => {
  const { box, id, resume } = await waiting(guarded('2'), (box) => makeKey(box, 'spare', 'one@example.test'))
  const [one, spare] = [await sign(box, id, 'one'), await sign(box, id, 'spare')]
  expect(await resume(...one, ...one, ...spare)).toMatchObject({
    exit: 3,
    messages: expect.stringContaining('one@example.test has signed'),
  })
  const two = await sign(box, id, 'two', (text) => text.replaceAll('\n', '\r\n'))
  box.write('two.sig', `Here you are:\r\n${box.read('two.sig')?.replace(/^/gm, '  ')}`)
  expect(await resume(...two)).toMatchObject({ exit: 0, messages: 'Approved by one@example.test, two@example.test.' })

  box.write('report.json', (await box.run(['report', id, '--format', 'json'])).stdout)
  const manual = fs.readFileSync(path.join(PROJECT, 'docs/guides/approvals.md'), 'utf8')
  const script = /^jq -j[^`]*/m.exec(manual)![0].replaceAll('approvals[0]', 'approvals[1]')
  expect(
    execFileSync('bash', ['-ec', script], {
      cwd: box.work,
      env: { PATH: `${pathOf('jq', 'openssh')}:${process.env.PATH}` },
      encoding: 'utf8',
    }),
  ).toMatch(/^Good "stepgate" signature for two@/)
})

test('the starter cannot approve, under any of their names, and a pattern names nobody', async () => {
  const { username } = os.userInfo()
  const names = {
    user: username,
    mail: `${username.toUpperCase()}@example.test`,
    git: 'mine@example.test',
    any: '*@other.test',
  }
  const lines = (box: Sandbox) => {
    box.write('gitconfig', '[user]\nemail = Mine@example.test')
    box.env.GIT_CONFIG_GLOBAL = box.path('gitconfig')
    return `${Object.entries(names)
      .map(([key, name]) => makeKey(box, key, name))
      .join('')}${username} ${box.read('two.pub')}`
  }
  const { box, id, resume } = await waiting(guarded(), lines)
  box.write('gitconfig', '')
  for (const key of [...Object.keys(names), 'two'])
    expect((await resume(...(await sign(box, id, key)))).stderr, key).toContain(
      key === 'any' ? 'does not say who' : 'started this run',
    )
})

test('a key counts by any line that allows it, and one that is listed for git alone is told so', async () => {
  const box = sandbox()
  const forGit = (key: string, name: string) => makeKey(box, key, `${name} namespaces="git"`)
  const [one, two, own] = [
    forGit('one', 'commits@example.test'),
    forGit('two', 'two'),
    forGit('own', os.userInfo().username),
  ]
  const allowed = `one@example.test namespaces="stepgate" ${box.read('one.pub')}other ${box.read('own.pub')}`
  box.write('approvers', one + two + own + allowed)
  const { id } = await box.runText(guarded())
  const signed = async (key: string) => box.json(['resume', id, '--yes', ...(await sign(box, id, key))])
  expect((await signed('two')).stderr).toContain('only for other namespaces')
  expect((await signed('own')).stderr).toContain('started this run')
  expect(await signed('one')).toMatchObject({ exit: 0, messages: expect.stringContaining('by one@example.test') })
})

test('a terminal takes the signature, and a rehearsal needs none and says so', async () => {
  const { box, id } = await waiting()
  const [, file] = await sign(box, id, 'one')
  const person = inTerminal(box, ['resume', id])
  await person.choose('Give a signature')
  await person.answer('Name its file', file + KEY.enter)
  expect([await person.exit, box.read('log')]).toEqual([0, 'n1\n'])
  box.write('book.rehearsal.yaml', 'inputs: { NODE: n2 }')
  expect(await box.runText(guarded(), ['--rehearse'])).toMatchObject({
    exit: 0,
    messages: expect.stringContaining('without a signature'),
  })
})

test.each([
  ['ssh-ed25519 AAAAC3Nz ops', '1', 'Line 1 of ./approvers names no signer.'],
  ['-----BEGIN OPENSSH PRIVATE KEY-----', '1', 'Line 1 of ./approvers names no signer.'],
  ['ops ssh-ed25519 AAAAC3Nz', '2', 'The approval needs 2 of the keys in ./approvers, which lists 1.'],
  ['ops ssh-ed25519 AAAAC3Nz', '0', 'Expected a count from 1 to 99, but found "0".'],
])('the signers %j with a count of %s are a mistake', (keys, count, reason) => {
  expect(parseRunbook(guarded(count), 'a.mdx', () => keys).diagnostics).toMatchObject([{ reason }])
})

test('two reloads cannot move an action above its approval', async () => {
  const [ask, wipe] = [step('ask', approve()), step('wipe', log('wiped'))]
  const { box, resume } = await waiting(book(HEAD, ask, wipe))
  box.write('book.mdx', book(HEAD, ask))
  expect((await resume('--reload')).exit).toBe(3)
  box.write('book.mdx', book(HEAD, wipe, ask))
  expect(await resume('--reload')).toMatchObject({ exit: 2, stderr: expect.stringContaining('an earlier text') })
  expect(box.read('log')).toBeUndefined()
})

test('a reload cannot add a cell that turns off the condition of an approval', async () => {
  const head = 'inputs:\n  RISKY: { type: boolean, default: true }'
  const guarded = [step({ id: 'ask', when: 'RISKY' }, approve()), step('wipe', log('wiped'))]
  const { box, resume } = await waiting(book(head, ...guarded))
  box.write('book.mdx', book(head, step('calm', sh('RISKY=false', 'verify')), ...guarded))
  expect(await resume('--reload')).toMatchObject({ exit: 2, stderr: expect.stringContaining('may set RISKY') })
  expect(box.read('log')).toBeUndefined()
})
