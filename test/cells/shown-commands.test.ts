import { expect, test } from 'vitest'
import { recordOf } from '../../src/report/record.ts'
import { startReader } from '../paste/reader.ts'
import { book, fence, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'

const zx = (code: string) => fence('zx', code)
const SECRET = "hunter2 isn't\tsafe"

async function reportOf(text: string, env = {}) {
  const box = sandbox()
  const result = await box.runText(text, [], env)
  const { stdout } = await box.run(['report', result.id, '--format', 'json'])
  return { ...result, report: stdout, attempts: JSON.parse(stdout).attempts }
}

test('each command is shown and recorded, and the one that fails is named', async () => {
  const code =
    "await $`echo ${'a b'}`.quiet().pipe($`cat`)\n$.sync`true ${1}`\nawait $`false ${2}`.nothrow()\nawait $`test 1 = ${3}`"
  const { stderr, attempts } = await reportOf(book('', step('a', zx(code))))
  expect(attempts[0].commands.toSorted()).toEqual(['cat', "echo $'a b'", 'false 2', 'test 1 = 3', 'true 1'])
  expect(attempts[0].message).toMatch(/^The command failed: test 1 = 3\n/)
  expect(stderr).toContain('$ false 2')
})

test('a command matches no symptom', async () => {
  const symptom = tag('Trouble', { title: 'Seen', match: 'oops\\d' }, 'Advice.')
  const { summary } = await reportOf(book('', step('a', zx('await $`true oops${1}`\nprocess.exit(1)'), symptom)))
  expect(summary.steps[0]).toMatchObject({ status: 'failed' })
  expect(summary.steps[0].symptoms ?? []).toEqual([])
})

test('a secret stays out of a command, also before the cell has said that it is one', async () => {
  const given = book('inputs:\n  TOKEN: { secret: true }', step('a', zx('await $`false ${process.env.TOKEN}`')))
  const made = book(
    'secrets: [TOKEN]',
    step('a', zx("const t = 'hunter' + 2\nawait $`true ${t}`\nprocess.env.TOKEN = t")),
  )
  for (const [text, command] of [
    [given, /^false \S/],
    [made, /^true …$/],
  ] as const) {
    const { stderr, report, attempts } = await reportOf(text, text === given ? { TOKEN: SECRET } : {})
    expect(attempts[0].commands).toEqual([expect.stringMatching(command)])
    expect(stderr + report).not.toContain('hunter2')
  }
})

test('the record keeps the first commands of a long list, and the last', async () => {
  const { attempts } = await reportOf(book('', step('a', zx('for (let n = 1; n <= 103; n++) $.sync`: ${n}`'))))
  expect(attempts[0].commands.slice(-3)).toEqual([': 99', '# 3 more', ': 103'])
})

test("a pasted cell's commands reach the report", async () => {
  const reader = await startReader(book('', step('a', zx("await $`true ${'a b'}`"))))
  await reader.next()
  const { state, progress } = reader.run
  expect(recordOf(state, progress.events, () => ({ output: '' })).attempts[0]!.commands).toEqual(["true $'a b'"])
})
