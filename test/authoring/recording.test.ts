import fs from 'node:fs'
import { expect, test } from 'vitest'
import { book, fence, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'

const WIDGETCTL = `#!/bin/bash
case $1 in
  --version) echo 2.0.0 ;;
  login) echo made-secret-77 ;;
  start) touch "$2.started"; echo "starting with $3" >&2 ;;
  poll) echo . >> polls; wc -l < polls ;;
  save) cat > "$2" ;;
  *) test -f "$2.started" && echo up || { echo down; exit 3; } ;;
esac
`
const check = (code: string, options = '') => sh(code, `verify ${options}`)

function withWidgetctl() {
  const box = sandbox()
  box.write('bin/widgetctl', WIDGETCTL)
  fs.chmodSync(box.path('bin/widgetctl'), 0o755)
  return { box, env: { PATH: `${box.path('bin')}:${process.env.PATH}`, TOKEN: 'bowspr1t' } }
}

const TEXT = book(
  "requires: { widgetctl: '>=2', grep: '*' }\nsecrets: [SESSION]\ninputs:\n  TOKEN: { secret: true }\n  ALL: { type: list, default: [a, b] }",
  step(
    'login',
    sh('widgetctl login', 'capture=SESSION'),
    sh('echo x | widgetctl save "$(mktemp)"; until [ $(widgetctl poll) = 3 ]; do :; done'),
  ),
  step(
    'wait',
    check('widgetctl poll', 'within=1m every=1ms'),
    fence('expect', '12'),
    check('test -f ready || test "$REHEARSAL_ATTEMPT"'),
  ),
  tag(
    'Each',
    { item: 'N', of: 'ALL' },
    step(
      'start',
      check('widgetctl status $N', 'exit=3'),
      fence('expect', 'down'),
      fence('zx', 'await $`widgetctl start ${process.env.N} ${process.env.TOKEN} ${process.env.SESSION}`'),
      check('widgetctl status $N'),
      fence('expect', 'up'),
    ),
  ),
)
  .replace('"$REHEARSAL_ATTEMPT"', '"${REHEARSAL_ATTEMPT-}"')
  .replace('\n\n```expect\n12', '\n\n```expect number\n>= 12')

test('a run that was resumed gives a rehearsal that passes without the program, catches every mutation, and has no secret', async () => {
  const { box, env } = withWidgetctl()
  expect((await box.runText(TEXT, ['--record-rehearsal'], env)).exit).toBe(1)
  expect(box.read('book.rehearsal.yaml')).toBeUndefined()
  box.write('ready', '')
  const resumed = await box.run(['resume', 'last', '--yes', '--rerun', '--input', 'SESSION=made-secret-77'], env)
  expect(resumed).toMatchObject({ exit: 0, stdout: expect.stringContaining('Wrote ') })
  const stored = fs.readdirSync(box.home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())
  const written = [
    box.read('book.rehearsal.yaml'),
    ...stored.map(({ parentPath, name }) => fs.readFileSync(`${parentPath}/${name}`, 'utf8')),
  ]
  expect(written.join()).not.toMatch(/bowspr1t|made-secret/)
  const rehearsed = await box.run(['rehearse', 'book.mdx'])
  expect(rehearsed.exit, rehearsed.stdout + written[0]).toBe(0)
  expect((await box.run(['rehearse', 'book.mdx', '--mutate'])).stdout).toMatch(
    /3 checks and \d+ mutations: \d+ caught, 0 passed with a reason, 0 passed without/,
  )
  expect(await box.runText(TEXT, ['--record-rehearsal'], env)).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining('never overwritten'),
  })
})

test('a missing program is still missing, and a runbook that requires none is refused', async () => {
  const box = sandbox()
  expect(
    (await box.runText(book("requires: { widgetctl: '*' }", step('a', sh('true'))), ['--record-rehearsal'])).stderr,
  ).toContain('not on PATH')
  expect((await box.runText(book('', step('a', sh('true'))), ['--record-rehearsal'])).exit).toBe(2)
})

test('mutation names each way in which a check cannot fail, until its author says why that is right', async () => {
  const box = sandbox()
  box.write(
    'widgetctl.sh',
    'if [ "$1" = restart ]; then touch "$REHEARSAL_STATE/new"; else echo up $(ls "$REHEARSAL_STATE"); fi',
  )
  box.write('book.rehearsal.yaml', 'programs:\n  widgetctl: widgetctl.sh\n  quiet: [{ exit: 0 }]')
  const text = (mark: string) =>
    book(
      '',
      step('act', sh('widgetctl restart'), check('widgetctl status; quiet', 'host=db-1'), fence('expect', 'up new')),
      step('loose', mark, check('widgetctl status'), fence('expect', 'up ...')),
      step('hollow', check('test "$(widgetctl status)" != up')),
    )
  const mutate = async (mark: string) => {
    box.write('book.mdx', text(mark))
    const { exit, stdout } = await box.run(['rehearse', 'book.mdx', '--mutate'])
    return [exit, ...(stdout.match(/step \w+ still passes when widgetctl \w+/g) ?? [])]
  }
  const hollow = ['step hollow still passes when widgetctl prints', 'step hollow still passes when widgetctl fails']
  expect(await mutate('')).toEqual([1, 'step loose still passes when widgetctl answers', ...hollow])
  expect(await mutate('{/* stepgate-may-pass stale: it only has to be up */}')).toEqual([1, ...hollow])
  expect(await mutate('{/* stepgate-may-pass stale */}')).toEqual([2])
})
