import fs from 'node:fs'
import { expect, test } from 'vitest'
import { book, fence, log, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { inTerminal, KEY } from '../support/terminal.ts'
import { entries, expectNoTrace } from './traces.ts'

const SECRET = 'walnut-7741-key'
const MAKE = 'echo "walnut-$((7700 + 41))-key"'
const INPUT = 'inputs:\n  TOKEN: { secret: true }'

test.each([
  ['a shell cell that prints it straight after setting it', sh(`KEY=$(${MAKE}); echo "it is $KEY"; (echo "$KEY" >&2)`)],
  ['a shell cell that sets it in a function', sh(`get() { KEY=$(${MAKE}); echo "$KEY"; }; get`)],
  ['a zx cell', fence('zx', `process.env.KEY = (await $\`${MAKE}\`).stdout.trim(); console.log(process.env.KEY)`)],
  ['a capture', sh(MAKE, 'capture=KEY')],
])('a secret made by %s reaches later cells and nothing else', async (_, maker) => {
  const box = sandbox()
  const spread = sh('list=(a "$KEY"); header="Bearer $KEY"; eval "show() { echo $KEY; }"')
  const use = sh('echo "${list[1]} $header $(show)" | tee out')
  const result = await box.runText(book('secrets: [KEY]', step('a', maker, spread), step('b', use)))
  expect(box.read('out')).toBe(`${SECRET} Bearer ${SECRET} ${SECRET}\n`)
  expect(result.stderr).toContain('[secret] Bearer [secret] [secret]')
  expectNoTrace(box, result.stdout + result.stderr)
})

test('a check sees the real output, and its verdict does not, even where a long line is cut', async () => {
  const box = sandbox()
  const long = sh('for n in $(seq 100 7 600); do printf "%${n}s" | tr " " x; echo "$TOKEN"; done')
  const text = book(
    INPUT,
    step('a', sh('echo "$TOKEN"'), fence('expect exact', '${TOKEN}')),
    step('b', long, fence('expect', 'other ${TOKEN}')),
  )
  const result = await box.runText(text, [], { TOKEN: SECRET })
  expect(result.steps).toEqual({ a: 'passed', b: 'failed' })
  expectNoTrace(box, result.stdout + result.stderr)
  expect(result.stderr).not.toMatch(/xwal/)
})

test.each([
  ['a loop', tag('Each', { item: 'X', of: 'TOKEN' }, step('b', log('b')))],
  ['typed text', step({ id: 'b', confirm: '${TOKEN}' }, log('b'))],
  ['a working folder', step('b', sh('mkdir "$TOKEN"; cd "$TOKEN"'))],
])('a secret in %s stops the run rather than be stored', async (_, block) => {
  const box = sandbox()
  const result = await box.runText(book(INPUT, step('a', log('a')), block), [
    '--input',
    `TOKEN=${SECRET}`,
    '--confirm-all',
  ])
  expect(result).toMatchObject({ exit: 1, messages: expect.stringContaining('secret') })
  expectNoTrace(box, result.stdout + result.stderr)
})

test('a resumed run asks for a secret again, and for a plain input that held it', async () => {
  const box = sandbox()
  const text = book(`${INPUT}\n  URL: {}`, step('a', sh('test -f mended')), step('b', sh('echo "$TOKEN $URL" > out')))
  const url = ['--input', `URL=https://me:${SECRET}@example.invalid`]
  const { id } = await box.runText(text, url, { TOKEN: SECRET })
  const asked = await box.json(['resume', id, '--yes', '--override', 'fine'])
  expect(asked).toMatchObject({ exit: 3, messages: expect.stringContaining('a value for TOKEN, URL') })
  const done = await box.run(['resume', id, '--yes', ...url], { TOKEN: SECRET })
  expect(box.read('out')).toBe(`${SECRET} https://me:${SECRET}@example.invalid\n`)
  expectNoTrace(box, done.stdout)
})

test('a resumed run asks for a secret that a cell made, or goes on without it until a step needs it', async () => {
  const box = sandbox()
  const steps = [
    step('get', sh(`KEY=$(${MAKE}); echo "$KEY" > file`)),
    step('wait', tag('Confirm', {}, 'Ready?')),
    step('other', sh('cat file')),
    step('use', sh('echo "$KEY" > out')),
  ]
  const text = book('secrets: [KEY]', ...steps)
  const resume = (id: string, ...more: string[]) => box.json(['resume', id, '--yes', '--confirm-all', ...more])
  const { id } = await box.runText(text)
  expect(await resume(id)).toMatchObject({ exit: 3, messages: expect.stringContaining('a value for KEY') })
  const given = await resume(id, '--input', `KEY=${SECRET}`)
  expect(box.read('out')).toBe(`${SECRET}\n`)
  expectNoTrace(box, given.stdout + given.stderr)

  const forgone = (await box.runText(text)).id
  const stopped = await resume(forgone, '--input', 'KEY=')
  expect(stopped.steps).toMatchObject({ other: 'passed', use: 'failed' })
  expect(stopped.messages).toContain('Go back to step "get"')
  expect((await resume(forgone, '--from', 'get')).exit).toBe(0)
})

test('what is typed while the echo is off is a secret, although the runbook names none', async () => {
  const box = sandbox()
  const asks = sh('read -rp "Na""me? " name; read -rsp "Pi""n? " pin; echo "got $pin"')
  box.write('a.mdx', book('', step('a', asks), step('b', sh('echo "$name $pin" | tee out'))))
  const person = inTerminal(box, ['run', 'a.mdx', '--yes'])
  await person.answer('Name? ', `Ada Byron${KEY.enter}`)
  await person.answer('Pin? ', SECRET + KEY.enter)
  expect(await person.exit).toBe(0)
  expect(box.read('out')).toBe(`Ada Byron ${SECRET}\n`)
  expect(person.text()).toContain('Ada Byron [secret]')
  expectNoTrace(box, person.text())
})

test('Stepgate’s own messages do not quote a secret', async () => {
  const box = sandbox()
  const refused = await box.runText(
    book(`${INPUT}\n  PORT: { type: number }`, step('a', log('a'))),
    ['--input', `PORT=${SECRET}`],
    { TOKEN: SECRET },
  )
  const failed = await box.runText(book(INPUT, step('a', log('a')), step({ id: 'b', when: 'TOKEN' }, log('b'))), [], {
    TOKEN: SECRET,
  })
  expect([refused.exit, failed.exit]).toEqual([2, 1])
  expectNoTrace(box, refused.stderr + failed.stdout + failed.stderr)
})

test('keystrokes are not recorded, state is private, and a runner that holds a secret keeps it for the next command', async () => {
  const box = sandbox()
  box.write(
    'a.mdx',
    book(INPUT, step('a', sh('read -rsp "Pi""n? " pin; unset pin')), step('b', sh('echo "$TOKEN" > out'))),
  )
  const person = inTerminal(box, ['run', 'a.mdx'])
  await person.answer('TOKEN', SECRET + KEY.enter)
  await person.answer('Run this step', KEY.enter)
  await person.answer('Pin? ', `chestnut-7741${KEY.enter}`)
  await person.answer('Run "Step b"?', KEY.down + KEY.down + KEY.enter)
  expect(await person.exit).toBe(3)
  const [{ run }] = (await box.json(['runs'])).summary
  expect((await box.run(['resume', run, '--yes'])).exit).toBe(0)
  expect(box.read('out')).toBe(`${SECRET}\n`)
  await expect.poll(() => box.processes()).toEqual([])
  expectNoTrace(box, person.text())
  for (const { entry, file } of entries(box))
    expect(fs.statSync(file).mode & 0o777, file).toBe(entry.isDirectory() ? 0o700 : 0o600)
})
