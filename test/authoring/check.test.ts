import fs from 'node:fs'
import { expect, test } from 'vitest'
import { book, fence, log, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { inTerminal, KEY } from '../support/terminal.ts'

const check = (code: string, options = '') => sh(code, `verify ${options}`)

test('every check before the first action is tried, whatever fails, and nothing is left or locked', async () => {
  const box = sandbox()
  const each = tag('Each', { item: 'N', of: 'ALL' }, step('up', check('test $N = b'), check('touch tried-$N')))
  const text = book(
    'lock: one\ninputs:\n  ALL: { type: list, default: [a, b] }',
    step('ask', '<Confirm>So?</Confirm>', check('echo 1', 'capture=ONE')),
    each,
    step('act', check('test $ONE = 1'), log('acted'), check('false')),
  )
  expect((await box.runText(text)).exit).toBe(3)
  const { exit, steps } = await box.json(['check', 'book.mdx'])
  expect([exit, steps]).toEqual([1, { ask: 'passed', 'up[a]': 'failed', 'up[b]': 'passed', act: 'passed' }])
  expect([box.read('tried-a'), box.read('log'), fs.readdirSync(`${box.home}/runs`).length]).toEqual(['', undefined, 1])
})

const LOOP = book(
  'inputs:\n  SITE:\n  TOKEN: { secret: true, optional: true }',
  step('find', sh('ALL=$(printf "a\\nb"); f() { test -f "$1"; }; echo 1 > "$STEPGATE_RUN_DIR/saved"')),
  tag(
    'Each',
    { item: 'N', of: 'ALL' },
    step('name', sh('FILE=$SITE-$N')),
    step(
      'up',
      check('ls | wc -l', 'keep capture=BEFORE'),
      log('acted'),
      check('f "$FILE"; cat "$STEPGATE_RUN_DIR/saved"; echo "$BEFORE"'),
      fence('expect', '1\n1'),
    ),
  ),
)

test('--like gives a step the inputs, values, functions, files and baselines that a run had there', async () => {
  const box = sandbox()
  await box.runText(LOOP, ['--input', 'SITE=east'])
  box.write('east-a', '')
  const { steps, stderr } = await box.json(['check', 'book.mdx', '--step', 'up', '--like', 'last'])
  expect(steps, stderr).toEqual({ 'up[a]': 'passed', 'up[b]': 'failed' })
  expect([box.read('log'), stderr]).toEqual(['acted\n', expect.stringContaining('FILE: unbound')])
})

test.each(['a.mdx', 'a.md'])(
  'in %s, a check that lacks a value says which, and does not pass on an empty one',
  async (file) => {
    const box = sandbox()
    const cells = [sh('NODE=n1'), check('test "$NODE" != down')]
    box.write(
      file,
      file === 'a.md'
        ? `# find\n\n${cells[0]}\n\n# up\n\n${cells[1]}`
        : book('', step('find', cells[0]!), step('up', cells[1]!)),
    )
    expect(await box.json(['check', file, '--step', 'up'])).toMatchObject({
      exit: 1,
      messages: expect.stringContaining('NODE, which step "find" sets'),
    })
    for (const flags of [[], ['--step', 'find'], ['--step', 'pu']])
      expect((await box.run(['check', file, ...flags])).exit).toBe(2)
  },
)

test('a proposed block, pasted under its cell, passes', async () => {
  const box = sandbox()
  const cell = fence(
    'zx',
    'await $`date -u +%FT%TZ`; console.error(`node ${process.env.NODE} is ready since ${new Date().toISOString()}`)',
  )
  const text = (...more: string[]) => book('inputs:\n  NODE: { default: db-1 }', step('a', cell, ...more))
  await box.runText(text())
  const { stdout } = await box.run(['expect', 'last'])
  expect(stdout).toBe('```expect tty\nnode ${NODE} is ready since ...\n```\n')
  expect((await box.runText(text(stdout), ['--input', 'NODE=db-2'])).exit).toBe(0)
})

test('in a batch, each prompt names its item and gets its own answer', async () => {
  const box = sandbox()
  const first = 'until test "$N" = a -o -e a; do sleep 0.05; done'
  const ask = sh(`${first}; read -rp "Word? " w; touch "$N"; test "$w" = "for-$N"`, 'verify')
  const loop = tag('Each', { item: 'N', of: 'L', parallel: '2' }, step('ask', ask))
  box.write('book.mdx', book('inputs:\n  L: { type: list, default: [a, b] }', loop))
  const person = inTerminal(box, ['check', 'book.mdx'])
  for (const item of ['a', 'b']) await person.answer(`[${item}] Word? `, `for-${item}${KEY.enter}`)
  expect(await person.exit).toBe(0)
})

test('a step is never said to be overridden, though its later checks are tried after a failure', async () => {
  const box = sandbox()
  box.write('book.mdx', book('', step('a', sh('false', 'verify'), sh('echo tr""ied', 'verify'))))
  const { stdout, exit } = await box.run(['check', 'book.mdx'])
  expect([exit, stdout.match(/tried|overridden|passed a|Step \d/g)]).toEqual([1, ['tried']])
})
