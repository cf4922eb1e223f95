import { expect, test } from 'vitest'
import { book, log, sh, step } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { serve } from '../support/serve.ts'
import { inTerminal, KEY } from '../support/terminal.ts'

const PATTERN = "pattern: '([a-z]+-?)+'"
const ENDLESS = `${'a'.repeat(46)}!`
const REFUSAL = 'NAME could not be checked in 2 s: its pattern ([a-z]+-?)+ backtracks'
const bookWith = (more = '') => book(`inputs:\n  NAME: { ${PATTERN}, ${more} }`, step('a', log('ran')))

function boxWithBooks() {
  const box = sandbox()
  box.write('a.mdx', bookWith())
  box.write('default/a.mdx', bookWith(`default: '${ENDLESS}'`))
  box.write('many-repeats.mdx', book("inputs:\n  NAME: { pattern: 'a*a*a*a*a*a*a*a*a*a*a*a*' }", step('a', log('ran'))))
  box.write('whole.mdx', book('', `<Include src="./a.mdx" id="part" NAME="${ENDLESS}" />`))
  box.write('inputs.env', `NAME=${ENDLESS}\n`)
  return box
}

test.each([
  ['run', 'a.mdx', '--yes', '--input', `NAME=${ENDLESS}`],
  ['run', 'a.mdx', '--yes', '--inputs', 'inputs.env'],
  ['run', 'many-repeats.mdx', '--yes', '--input', `NAME=${ENDLESS}`],
  ['run', 'default/a.mdx', '--yes'],
  ['run', 'whole.mdx', '--yes'],
  ['plan', 'default/a.mdx'],
  ['lint', 'default/a.mdx'],
  ['build', 'default', '--out', 'site'],
])('a pattern that backtracks is refused by %s %s', async (...args) => {
  const box = boxWithBooks()
  const { exit, stdout, stderr } = await box.run(args)
  expect(stdout + stderr).toMatch(/NAME could not be checked in 2 s: its pattern \S+ backtracks/)
  if (args[0] === 'run') expect(exit).toBe(2)
  else expect(exit).not.toBe(0)
  expect(box.read('log')).toBeUndefined()
})

test('the items of a list share one limit, which a long and sound list keeps to', async () => {
  const box = sandbox()
  const run = (item: string) => {
    box.write('inputs.json', JSON.stringify({ NAME: Array(5000).fill(item) }))
    const text = book("inputs:\n  NAME: { type: list, pattern: '([a-z]+-?)+|.*!' }", step('a', sh('true')))
    return box.runText(text, ['--inputs', 'inputs.json'])
  }
  // Each of these matches in the end, after some hundredths of a second.
  expect(await run(`${'a'.repeat(22)}!`)).toMatchObject({ exit: 2, stderr: expect.stringContaining('backtracks') })
  expect(await run('web-one')).toMatchObject({ exit: 0 })
})

test('many defaults that backtrack do not each take the whole limit', async () => {
  const inputs = Array.from({ length: 100 }, (_, index) => `  A${index}: { ${PATTERN}, default: '${ENDLESS}' }`)
  const { exit, stderr } = await sandbox().runText(book(`inputs:\n${inputs.join('\n')}`, step('a', sh('true'))))
  expect([exit, stderr]).toEqual([2, expect.stringContaining('A0 could not be checked')])
})

test('a captured value that is handed to an included runbook fails there', async () => {
  const box = boxWithBooks()
  const find = step('find', sh(`echo '${ENDLESS}'`, 'verify capture=FOUND'))
  const { exit, stdout } = await box.runText(book('', find, '<Include src="./a.mdx" id="part" NAME="${FOUND}" />'))
  expect([exit, stdout]).toEqual([1, expect.stringContaining(REFUSAL)])
})

test('resume refuses the value, and goes on with a sound one', async () => {
  const box = sandbox()
  const { id } = await box.runText(book(`inputs:\n  NAME: { ${PATTERN}, ask: later }`, step('a', log('$NAME'))))
  const resume = (value: string) => box.run(['resume', id, '--yes', '--input', `NAME=${value}`])
  expect(await resume(ENDLESS)).toMatchObject({ exit: 2, stderr: expect.stringContaining(REFUSAL) })
  expect(await resume('web-one')).toMatchObject({ exit: 0 })
})

test('the terminal says why, and asks again', async () => {
  const box = boxWithBooks()
  const person = inTerminal(box, ['run', 'a.mdx'])
  await person.answer('NAME', ENDLESS + KEY.enter)
  await person.answer('backtracks', `\x7f${KEY.enter}`)
  await person.answer('Run this step', KEY.enter)
  expect(await person.exit).toBe(0)
})

test('the server refuses the value, and goes on serving', async () => {
  const server = await serve(boxWithBooks())
  await expect(server.startRun('/a/', { NAME: ENDLESS })).rejects.toThrow(REFUSAL)
  expect(await server.startRun('/a/', { NAME: 'web-one' })).toMatchObject({ joined: false })
})
