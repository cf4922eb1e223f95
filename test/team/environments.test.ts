import { describe, expect, test } from 'vitest'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { startReader } from '../paste/reader.ts'
import { book, fence, log, sh, step } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { serve } from '../support/serve.ts'
import { inTerminal } from '../support/terminal.ts'

const GATE = step('gate', sh('test -f mended', 'verify'))
const PRESETS = `inputs:
  CLUSTER: {}
  NODES: { type: list, default: [a] }
presets:
  staging: { CLUSTER: west }
  production: { CLUSTER: east, NODES: [b, c] }`

const mistakesIn = (head: string) =>
  parseRunbook(book(head, step('a', log('a'))), 'a.mdx').diagnostics.map(
    ({ severity, reason }) => `${severity}: ${reason}`,
  )

describe('env', () => {
  const head =
    'inputs:\n  C: { default: "a $b ${c}" }\nenv:\n  K: kube/${C}\n  BOTH: ${K}+$${K}\n  PATH: ${PATH}:/extra'
  const part = book('inputs:\n  C: {}\nenv:\n  K: inner/${C}:${K}', step('in', log('"$K"')))
  const text = book(
    head,
    step('a', log('"$BOTH ${PATH##*:}"'), fence('zx', "fs.appendFileSync('log', process.env.K + '\\n')")),
    '<Include src="part.mdx" id="part" C="x" />',
    step('b', log('"$K"'), sh('K=mine'), log('"$K ${STEPGATE_RUN_ID:+id}"')),
  )
  const logged = [
    'kube/a $b ${c}+${K} /extra',
    'kube/a $b ${c}',
    'inner/x:kube/a $b ${c}',
    'kube/a $b ${c}',
    'mine id',
    '',
  ]

  test('reaches shell and zx cells as text, and an included runbook’s ends with it', async () => {
    const box = sandbox()
    box.write('part.mdx', part)
    expect((await box.runText(text)).exit).toBe(0)
    expect(box.read('log')?.split('\n')).toEqual(logged)
    expect((await box.run(['lint', 'book.mdx', '--no-shellcheck'])).stdout).not.toMatch(/unset-variable|unused-input/)
  })

  test('gives the same by copy and paste', async () => {
    const reader = await startReader(text, { files: { '/home/author/books/part.mdx': part } })
    await reader.finish()
    expect(reader.box.read('log')?.split('\n')).toEqual(logged)
  })

  test('lets no cell run without a variable that it needs', async () => {
    const box = sandbox()
    const text = book('env:\n  K: ${OUTER}/config', GATE, step('a', log('"$K"')))
    expect(await box.runText(text)).toMatchObject({ exit: 2, stderr: expect.stringContaining('needs OUTER') })
    const { id } = await box.runText(text, [], { OUTER: 'x' })
    box.write('mended', '')
    expect(await box.run(['resume', id, '--yes', '--rerun'])).toMatchObject({ exit: 2 })
    expect(await box.json(['resume', id, '--yes', '--rerun', '--accept-env', 'gone'])).toMatchObject({
      exit: 1,
      messages: expect.stringContaining('needs OUTER'),
    })
    expect(box.read('log')).toBeUndefined()
  })

  test('ties every step to its inputs and its text', async () => {
    const box = sandbox()
    const text = (folder: string) =>
      book(
        `inputs:\n  C: { default: a }\nenv:\n  K: ${folder}/\${C}`,
        step('first', sh('true')),
        step('gate', sh('test -f "$C"')),
      )
    const { id } = await box.runText(text('kube'))
    expect((await box.run(['resume', id, '--yes', '--from', 'gate', '--input', 'C=b'])).stderr).toContain(
      '"first" has already used C',
    )
    box.write('book.mdx', text('other'))
    expect((await box.run(['resume', id, '--yes', '--reload', '--rerun'])).stderr).toContain('--reload --from first')
  })
})

test.each([
  ['env: production', []],
  ['env: [a, b]', []],
  ['presets: [classic]', []],
  ['env:\n  browser: { modern: true }', [/^warning: .*left to the site/]],
  ['env:\n  K: [a]', [/^error: Expected text/]],
  ['env:\n  A: ${B}\n  B: b', [/^error: A needs B, which comes after/]],
  ['env:\n  STEPGATE_RUN_ID: a', [/^error: .*reserved/]],
  ['inputs:\n  A: {}\nenv:\n  A: a', [/^error: A is an input/]],
  ['inputs:\n  A: { ask: later }\nenv:\n  B: ${A}', [/^error: .*only later/]],
  ['inputs:\n  NODE: {}\npresets:\n  p: { NOD: a }', [/^error: .*no input named NOD.*NODE/]],
  ['inputs:\n  N: { type: number }\npresets:\n  p: { N: many }', [/^error: .*must be a number/]],
  ['inputs:\n  T: { secret: true }\npresets:\n  p: { T: hunter2 }', [/^error: In the preset "p": T is a secret\.$/]],
  ['inputs:\n  A: { from: date, default: a }', [/^error: "from" does not go with "default"/]],
  ['inputs:\n  A: { options-from: ls, secret: true }', [/^error: .*shown and stored/]],
])('the front matter %j', (head, wanted) => {
  expect(mistakesIn(head)).toEqual(wanted.map((pattern) => expect.stringMatching(pattern)))
})

test('convert keeps env, presets and the commands of inputs', async () => {
  const box = sandbox()
  const head =
    'inputs:\n  C: { options-from: echo east }\n  V: { from: echo v }\nenv:\n  K: kube/${C}\npresets:\n  p: { C: east }'
  box.write('page.md', book(head, log('"$K $V"')))
  await box.run(['convert', 'page.md', '--out', 'page.mdx'])
  expect((await box.run(['run', 'page.mdx', '--yes', '--input', 'C=west'])).exit).toBe(2)
  await box.run(['run', 'page.mdx', '--yes', '--preset', 'p'])
  expect(box.read('log')).toBe('kube/east v\n')
})

describe('a preset', () => {
  const text = book(PRESETS, step('a', log('$CLUSTER $NODES')))

  test('loses to files and flags, and is named everywhere with what was changed', async () => {
    const box = sandbox()
    box.write('values.yaml', 'CLUSTER: north')
    const { id, summary, stderr } = await box.runText(text, ['--preset', 'production', '--inputs', 'values.yaml'])
    expect(box.read('log')).toBe('north b c\n')
    expect(summary).toMatchObject({ preset: 'production', presetChanges: ['CLUSTER'] })
    for (const shown of [
      stderr,
      (await box.run(['runs', 'production'])).stdout,
      (await box.run(['report', id])).stdout,
    ])
      expect(shown).toContain('[production, with CLUSTER changed]')
    expect(await box.runText(text, ['--preset', 'constructor'])).toMatchObject({
      exit: 2,
      stderr: expect.stringContaining('no preset'),
    })
  })

  test('is picked from a menu', async () => {
    const box = sandbox()
    box.write('book.mdx', text)
    const person = inTerminal(box, ['run', 'book.mdx'])
    await person.choose('production')
    await person.sees('[production] Step a')
    await person.choose('Run on')
    expect([await person.exit, box.read('log')]).toEqual([0, 'east b c\n'])
  })

  test('and a file fill in the forms of serve, which keeps the secrets to itself', async () => {
    const box = sandbox()
    box.write('book.mdx', text.replace('inputs:', 'inputs:\n  TOKEN: { secret: true }'))
    box.write('values.env', 'TOKEN=capst4n\nNODES=z')
    const server = await serve(box, '.', {}, '0', ['--preset', 'staging', '--inputs', 'values.env'])
    const form = await server.call('runbook', { page: '/book/' })
    expect(form).toMatchObject({ preset: 'staging', filled: { NODES: 'z' }, secretsAtHand: ['TOKEN'] })
    expect(JSON.stringify(form)).not.toContain('capst4n')
    await expect(serve(box, '.', {}, '0', ['--preset', 'stagin'])).rejects.toThrow(/no runbook here has the preset/i)
  })
})
