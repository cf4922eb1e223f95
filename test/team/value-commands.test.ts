import { execFileSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { book, log, sh, step } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { inTerminal, KEY } from '../support/terminal.ts'

const GATE = step('gate', sh('test -f mended', 'verify'))
const having = (inputs: string, ...steps: string[]) => book(`inputs:\n  ${inputs}`, ...steps, step('use', log('"$V"')))

test.each([
  ['echo half; exit 3', 'failed with exit code 3'],
  ['false | cat', 'failed with exit code 1'],
  ['echo', 'printed nothing'],
  ['yes', 'more than a variable can hold'],
  ['echo many', 'must be a number, not "many"'],
])('from: %s refuses the start', async (command, why) => {
  const box = sandbox()
  const result = await box.runText(having(`V: { type: number, from: "${command}" }`))
  expect(result).toMatchObject({ exit: 2, stderr: expect.stringContaining(why) })
  expect((await box.run(['runs'])).stdout).toContain('no runs')
})

test('a command sees earlier values and env, and does not run if a value is given or the start is refused anyway', async () => {
  const box = sandbox()
  const text = having(`A: {}\n  V: { from: 'touch asked; printf "$A $K\\r\\n"' }\nenv:\n  K: k-\${A}`)
  expect((await box.runText(text)).exit).toBe(2)
  await box.runText(text, ['--input', 'A=a', '--input', 'V=given'])
  expect(box.read('asked')).toBeUndefined()
  await box.runText(text, ['--input', 'A=$(x)'])
  expect(box.read('log')).toBe('given\n$(x) k-$(x)\n')
})

test('a secret is fetched anew on resume, masked and never stored, and a plain value is kept', async () => {
  const box = sandbox()
  box.write('vault', 'first-capst4n')
  const inputs = 'V: { secret: true, from: cat vault }\n  P: { from: "echo once >> asked; echo plain" }'
  const { id } = await box.runText(having(inputs, GATE, step('show', sh('echo "$V"'))))
  box.write('vault', '')
  expect(await box.run(['resume', id, '--yes', '--rerun'])).toMatchObject({ exit: 2 })
  box.write('vault', 'second-capst4n')
  box.write('mended', '')
  const { exit, stdout } = await box.run(['resume', id, '--yes', '--rerun'])
  expect([exit, box.read('log'), box.read('asked')]).toEqual([0, 'second-capst4n\n', 'once\n'])
  expect(stdout).toContain('[secret]')
  expect(execFileSync('bash', ['-c', 'grep -rl capst4n . || true'], { cwd: box.home }).toString()).toBe('')
})

test('the choices hold for a default, for each item, and for a later change', async () => {
  const box = sandbox()
  box.write('choices', 'east\r\n\r\n west\r\n')
  expect((await box.runText(having('V: { options-from: cat choices, default: north }'))).stderr).toContain(
    'one of east, west',
  )
  expect((await box.runText(having('V: { options-from: cat choices, type: list, default: [east, x] }'))).exit).toBe(2)
  const { id } = await box.runText(having('V: { options-from: cat choices }', GATE), ['--input', 'V=west'])
  box.write('book.mdx', `${box.read('book.mdx')}\nMore prose.\n`)
  for (const more of [[], ['--reload']])
    expect((await box.run(['resume', id, '--yes', ...more, '--input', 'V=wes'])).stderr).toContain('one of east, west')
})

test('in a terminal a command can prompt, and the choices are a menu', async () => {
  const box = sandbox()
  const inputs = `T: { secret: true, from: 'read -rsp "Unlock: " word; echo "$word-token"' }\n  V: { options-from: 'test "$T" = open-token; seq 7 9' }`
  box.write('book.mdx', having(inputs))
  const person = inTerminal(box, ['run', 'book.mdx', '--yes'])
  await person.answer('Unlock: ', `open${KEY.enter}`)
  await person.choose('8')
  expect([await person.exit, box.read('log')]).toEqual([0, '8\n'])
})
