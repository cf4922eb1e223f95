import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { Folder } from '../../server/documents/folder.ts'
import { MACHINE } from '../../server/lint/machine.ts'
import { convert } from '../../src/convert/convert.ts'
import { cellsOf, stepsOf } from '../../src/plan/plan.ts'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { indent } from '../plain/read.ts'
import { fence, log, sh } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'

const PAGE = [
  '# Move "it" & {more}',
  'export the <b>data</b> if a < b, as <who> says. <!-- why -->',
  `1. Look:\n\n${indent(fence('console', '$ echo <node name> is <USER> | tee -a log\nn1 is ready since 10:15:02'))}\n\n2. Think.`,
  '=== "Debian"',
  indent(log('apt <package>')),
  '=== "Red Hat"',
  indent(log('dnf')),
  `!!! warning "Careful"\n\n${indent(fence('sh {"cwd":"sub dir"} timeout=1m', 'touch here'))}`,
  fence('yaml', 'a: {b: <c>}'),
  sh('false', 'verify'),
  '## Rollback',
  'Put it back:',
  log('back'),
  '## Troubleshooting',
  log('look'),
].join('\n\n')

test('a converted page runs the same commands, keeps its prose, and offers its rollback', async () => {
  const box = sandbox()
  box.write('page.md', PAGE)
  box.write('sub dir/keep', '')
  const { exit, stdout } = await box.run(['convert', 'page.md'])
  expect([exit, box.read('page.md')]).toEqual([0, PAGE])
  for (const piece of [
    'if a \\< b, as \\<who> says',
    '(2) Think.',
    '**Careful**',
    'n1 is ready since ...\n */}',
    '<Trouble title="Troubleshooting">',
    'a: {b: <c>}',
  ])
    expect(stdout).toContain(piece)
  const inputs = ['NODE_NAME=a b', 'THE_USER=me', 'TAB=Red Hat'].flatMap((input) => ['--input', input])
  expect((await box.runText(stdout, inputs)).summary.title).toBe('Move "it" & {more}')
  await box.run(['abort', 'last', '--rollback', '--yes'])
  expect([box.read('log'), box.read('sub dir/here')]).toEqual(['a b is me\ndnf\nback\n', ''])
})

test('what is doubtful or cannot run waits for a person, and nothing is overwritten', async () => {
  const box = sandbox()
  box.write(
    'page.md',
    ['    rm -f log', sh('touch “a”'), sh('if true'), fence('console', 'root@db-1:~# touch log')].join('\n\n'),
  )
  expect((await box.run(['convert', 'page.md', '--out', 'a.mdx'])).stderr).toContain('marked: 1, 3, 7, 11.')
  expect(box.read('a.mdx')!.match(/<Confirm>/g)).toHaveLength(4)
  expect((await box.run(['lint', 'a.mdx'])).exit).toBe(0)
  for (const args of [['page.md', '--out', 'a.mdx'], ['page.md', '--out', 'b.md'], ['a.mdx']])
    expect((await box.run(['convert', ...args])).exit).toBe(2)
})

test('no jumble of Markdown converts to a runbook with an error, or with other commands', async () => {
  const pieces = [
    '\n\n',
    '\n',
    '# ',
    '- ',
    '> ',
    '    ',
    '{a}',
    '<b>',
    '<x y>',
    '</div>',
    '<Step>x',
    '*/',
    '${A:-b}',
    'import a',
    '"',
    '&amp;',
    '<!-- c -->',
    '<https://a.test>',
    '|a|\n|-|\n|{b}|',
    '\n!!! note\n',
    '\n=== "A"\n',
    '\n=== "B\'"\n',
    '\n## Rollback\n',
    '\n## Diagnosis\n',
    '\n## Mitigation\n\n### Option 1\n\nWait.\n\n### Option 2\n',
    '\n### Option 3\n',
    '\n:::tip\n',
    '\n```Bash norun\nls\n```\n',
    '\n```sh\necho "{1}" `a`\n```\n',
    '\n```console\n$ ls\n*/ ```\n```\n',
  ]
  const property = fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 20, size: 'max' }), (chosen) => {
    const source = `${sh('true')}\n\n${chosen.join('')}`
    const runbook = parseRunbook(source, 'a.md')
    fc.pre(!runbook.diagnostics.some(({ severity }) => severity === 'error'))
    const { text, errors, toDecide } = convert(runbook, source, 'a.md', MACHINE)
    const codes = ({ plan }: typeof runbook) =>
      cellsOf(plan)
        .map(({ code }) => code)
        .sort()
    expect(errors, text).toEqual([])
    if (!toDecide.length) expect(codes(parseRunbook(text, 'a.mdx')), text).toEqual(codes(runbook))
  })
  await fc.assert(property, { seed: 1, numRuns: 400 })
})

function converted(...blocks: string[]) {
  const source = blocks.join('\n\n')
  const { text, errors } = convert(parseRunbook(source, 'a.md'), source, 'a.md', MACHINE)
  expect(errors).toEqual([])
  return { text, plan: parseRunbook(text, 'a.mdx').plan }
}

test.each([
  [['export NS=a', 'kubectl -n "$NS" get pods | grep web', 'sudo systemctl status web', 'helm upgrade a b', 'rm a'], 3],
  [['curl -s localhost > /dev/null', 'df -h > /tmp/before', 'echo new >> conf'], 2],
  [['cd /srv && ls', './check; cp new conf'], 1],
  [['./migrate', 'rm a'], undefined],
  [['curl -d x localhost', 'rm a'], undefined],
  [['kubectl exec get -- ./migrate', 'rm a'], undefined],
  [['ls', 'git status'], undefined],
])('after %j, the rollback is that of step %s, or else a symptom', (codes, owner) => {
  const { plan } = converted(...codes.map((code) => sh(code)), '## Rollback', log('back'))
  const owners = stepsOf(plan.body).flatMap(({ rollback }, index) => (rollback ? index : []))
  expect([owners, plan.troubles?.length]).toEqual(owner === undefined ? [[], 1] : [[owner], undefined])
})

test('a change in a tab comes first, so no later step gets the rollback', () => {
  const tabs = ['=== "A"', indent(sh('rm a')), '=== "B"', indent(sh('ls'))]
  expect(converted(...tabs, sh('rm b'), '## Rollback', log('back')).text).toContain('<Trouble title="Rollback">')
})

test('an alert stays a note, and a variable that nothing sets is declared', () => {
  const { text, plan } = converted(
    '> [!WARNING]\n> Mind *this*.',
    `> [!CAUTION]\n> Slowly:\n>\n${sh('OWN=1').replace(/^/gm, '> ')}`,
    sh('echo "$OWN $TENANT"'),
  )
  expect(text).toContain(':::warning\nMind *this*.\n:::\n\n:::caution\nSlowly:\n:::\n\n<Step')
  expect(plan.inputs).toMatchObject([{ name: 'TENANT', askLater: false }])
})

test('a converted page takes the address of its source', () => {
  const box = sandbox()
  for (const name of ['page.md', 'plain.md', 'plain.mdx']) box.write(name, sh('true'))
  box.write('page.mdx', converted(sh('true')).text)
  expect(Object.fromEntries(new Folder(box.work).scan())).toEqual({
    '/page/': box.path('page.mdx'),
    '/page.md/': box.path('page.md'),
    '/plain/': box.path('plain.md'),
    '/plain.mdx/': box.path('plain.mdx'),
  })
})
