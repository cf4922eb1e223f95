import { describe, expect, test } from 'vitest'
import { itemsOf } from '../../src/plan/items.ts'
import { MAX_FILE_BYTES, MAX_ITEMS, MAX_STEPS } from '../../src/plan/limits.ts'
import { blocks, fence, front, step } from '../runbook/write.ts'
import { indent, read } from './read.ts'

test('each shell fence is a step, named after the heading above it', () => {
  const text = blocks(
    '# Tidy',
    fence('Bash'),
    '## Check ${IT}',
    fence('yaml'),
    fence('ShellSession'),
    fence('zx'),
    '## Check ${IT}',
    fence('zsh'),
  )
  const { plan, steps, cells, rules } = read(text)
  expect(plan).toMatchObject({ title: 'Tidy', isPlain: true })
  expect(steps.map(({ id }) => id)).toEqual(['tidy', 'check-it', 'check-it-2', 'check-it-1'])
  expect(steps[2]!.title).toBe('Check $${IT} (2)')
  expect(cells.map(({ lang }) => lang)).toEqual(['sh', 'sh', 'zx', 'sh'])
  expect(rules).toEqual([])
})

test('our options and expect blocks work, and those of other tools are passed over', () => {
  const text = blocks(
    fence('sh verify timeout=5s linenums="1" {2-3}'),
    'It prints:',
    fence('expect', 'ok'),
    fence('sh{1}'),
  )
  const { cells, rules } = read(text)
  expect(cells).toMatchObject([{ verify: true, timeout: '5s', expectations: [{ body: 'ok' }] }, { verify: false }])
  expect(rules).toEqual([])
})

test.each([
  ['a misspelt option', fence('sh verfy'), 'fence-option'],
  ['an expect with no cell', fence('expect'), 'stray-expect'],
  ['an expect under a cell that is left out', blocks(fence('sh'), fence('sh norun'), fence('expect')), 'stray-expect'],
  ['a <Step>, whose gates would be gone', step(fence('sh')), 'misplaced'],
  ['a bad input', front('inputs:\n  A: { type: nmber }', fence('sh')), 'front-matter'],
  ['a lock in TOML', `+++\nlock = "a"\n+++\n\n${fence('sh')}`, 'front-matter'],
])('%s is an error in a .md file', (_, text, rule) => {
  expect(read(text).rules).toEqual([`error ${rule}`])
})

test('front matter that is for other tools gives the title and no errors', () => {
  expect(read('+++\ntitle = "Rotate"\nweight = 3\n+++\n')).toMatchObject({ plan: { title: 'Rotate' }, rules: [] })
  expect(read(front('title: T\ninput: 1\nlocks: [a]', 'Text'))).toMatchObject({ plan: { title: 'T' }, rules: [] })
  expect(read(front('title: {{ x }: [', '# Heading'))).toMatchObject({ plan: { title: 'Heading' }, rules: [] })
})

test('Runme names a step, gives it a folder, or keeps it out', () => {
  const { steps, cells } = read(
    blocks(
      fence('sh {"name":"Build it","cwd":"../app"}'),
      fence('sh { excludeFromRunAll=true }'),
      fence('sh { name=ship }'),
    ),
  )
  expect(steps.map(({ id }) => id)).toEqual(['build-it', 'ship'])
  expect(cells[0]!.cwd).toBe('../app')
})

describe('prompts', () => {
  test.each([
    ['$ a\nout\n$ b', 'a\nb'],
    ['# why\n$ a\nout', 'a'],
    ['[root@n1 ~]# a\nout\nroot@n1 ~ % b\n(venv) root@n1:/tmp# c', 'a\nb\nc'],
    ['$ a |\n  b &&\n  c\nout', 'a |\n  b &&\n  c'],
    ['$ a \\\n> --flag\nout', 'a \\\n--flag'],
    ['$ echo "one\n$ two"\nout', 'echo "one\n$ two"'],
    ['$ for a in b; do\n>   echo done\n> done\nout', 'for a in b; do\n  echo done\ndone'],
    ['$ if a; then b; fi\nout', 'if a; then b; fi'],
    ['$ f() {\n  a\n}\nout', 'f() {\n  a\n}'],
    ['$ x=$(case a in a) b;; esac\n)\nout', 'x=$(case a in a) b;; esac\n)'],
    ["$ cat <<'E' | a\n> quoted\n$ it's\nE\nout", "cat <<'E' | a\n> quoted\n$ it's\nE"],
    ['$ cat <<E\n> text\n> E\nout', 'cat <<E\ntext\nE'],
    ['$ cat <<A <<-B\na\nA\nb\n\tB\nout', 'cat <<A <<-B\na\nA\nb\n\tB'],
    ["$ a <<< b $((1 << 2)) # it's \\\nout", "a <<< b $((1 << 2)) # it's \\"],
    ['$ a &\n[1] 12', 'a &'],
    ['$HOME/a\n$ b', '$HOME/a\n$ b'],
  ])('%j runs %j', (written, code) => {
    expect(read(fence('console', written)).codes).toEqual([code])
  })

  test('each line of code keeps its place in the file', () => {
    expect(read(fence('console', '$ a\nout\n$ b')).cells[0]!.lines).toEqual([2, 4])
  })
})

describe('placeholders', () => {
  test.each([
    ['ssh <user>@<the host> cat <path/to/file>', ['user', 'the host', 'path/to/file']],
    ['cat <<E\nname: <node>\nE', ['node']],
    ['sort <in >out; a <in 2>err; diff <(a) b; cat <<E>out\nE', []],
    ["cat <<'E'\n<node>\nE", []],
    ['cat <<E\n<config>\n<br>\n</config>\nE', []],
    ['echo "<b>bold</b>" # <node>', []],
    ["grep '<none>' | grep -P '(?<name>a)' | grep '\\<word\\>'", []],
    ['a=1 b=2 c=3; echo $(( a <b> c ))', []],
  ])('%j has %j', (code, names) => {
    const { plan, codes } = read(fence('sh', code))
    expect(plan.inputs.map(({ name }) => name)).toEqual(names)
    expect(codes[0] === code).toBe(names.length === 0)
  })

  test('no two share a variable, none takes over the environment, and a token is a secret', () => {
    const { plan } = read(fence('sh', 'a <a-b> <a b> <PATH> <api token> <secret-name>'))
    expect(plan.inputs.map(({ variable }) => variable).slice(0, 3)).toEqual(['SG_a_b', 'SG_a_b_2', 'SG_PATH'])
    expect(plan.inputs.filter(({ secret }) => secret).map(({ name }) => name)).toEqual(['api token'])
  })

  test('an input of the same name is used as it is declared', () => {
    expect(read(front('inputs:\n  NODE: { type: ip }', fence('sh', 'a <NODE>')))).toMatchObject({
      plan: { inputs: [{ name: 'NODE', type: 'ip' }] },
      codes: ['a "${NODE}"'],
    })
  })
})

describe('tabs are alternatives', () => {
  const [apt, dnf] = [fence('sh', 'apt'), fence('sh', 'dnf')]
  const docusaurus = `<Tabs>\n<TabItem value="d" label="Debian">\n\n${apt}\n\n</TabItem>\n<TabItem value='Fedora'>\n\n${dnf}\n\n</TabItem>\n</Tabs>`
  const hugo = `{{< tabs name="x" >}}\n{{% tab name="Debian" %}}\n${apt}\n{{% /tab %}}\n{{% tab name="Fedora" %}}\n${dnf}\n{{% /tab %}}\n{{< /tabs >}}`
  const mkdocs = blocks('=== "Debian"', indent(apt), '=== "Fedora"', indent(dnf))

  test.each([
    ['MkDocs', mkdocs, 'a.md'],
    ['Hugo', hugo, 'a.md'],
    ['Hugo in a list', `1. Install:\n${indent(hugo)}\n`, 'a.md'],
    ['Docusaurus', docusaurus, 'a.md'],
    ['Docusaurus MDX', docusaurus, 'a.mdx'],
  ])('in %s', (_, text, file) => {
    const { plan, steps, codes, rules } = read(blocks(text, fence('sh', 'after')), file)
    expect(plan.inputs).toMatchObject([{ name: 'TAB', options: ['Debian', 'Fedora'] }])
    expect(codes).toEqual(['apt', 'dnf', 'after'])
    expect(steps.map(({ when }) => when)).toMatchObject([{ text: 'Debian' }, { text: 'Fedora' }, undefined])
    expect(rules).toEqual([])
  })

  test('the same labels are chosen once, and a tab in a tab needs both', () => {
    const { plan, steps } = read(blocks(mkdocs, 'Then:', hugo, '=== "One"', indent(mkdocs), '=== "Two"', indent(apt)))
    expect(plan.inputs.map(({ name }) => name)).toEqual(['TAB', 'TAB_2'])
    expect(steps[4]!.when).toMatchObject({ name: 'TAB', text: 'Debian', outer: { name: 'TAB_2', text: 'One' } })
  })
})

test('what looks like a note or a tab inside a fence stays as it is', () => {
  const code = 'cat <<E\n!!! note\n=== "A"\n{{ x }}\n:::info Title\nE'
  expect(read(`!!! tip\n\n${indent(fence('sh', code))}`).codes).toEqual([code])
})

test('imports, expressions and components of other tools are warned of, and the rest runs', () => {
  const text = blocks("import X from 'x'", '<Command id="a" command="rm" />', '{process.exit()}', fence('sh', 'a'))
  expect(read(text, 'a.mdx')).toMatchObject({ codes: ['a'], rules: Array(3).fill('warning foreign') })
  expect(read(blocks('## A {#a}', '<!-- b -->', fence('sh', 'a')), 'a.mdx')).toMatchObject({
    codes: ['a'],
    rules: ['warning foreign'],
  })
})

test.each([
  ['rm -r a\u00A0b', 'no-break space'],
  ['echo “a b”', 'curly quote'],
  ['ls –all', 'long dash'],
  ['rm -r a \\  \n  --dry-run', 'blank after its last backslash'],
  ['ls\u200B', 'zero-width'],
])('%j is pointed out, and cannot run', (code, name) => {
  expect(read(fence('sh', code))).toMatchObject({
    cells: [{ code, flaw: expect.stringContaining(name) }],
    rules: ['warning typography'],
  })
  expect(read(step(fence('sh', code)), 'a.mdx').rules).toEqual(['error typography'])
})

test('in quotes or a comment, a curly quote is only text', () => {
  expect(read(fence('sh', 'echo "it’s" # “so”'))).toMatchObject({
    cells: [expect.not.objectContaining({ flaw: expect.any(String) })],
    rules: [],
  })
})

test.each([
  ['only comments', fence('console', '# Nothing to do here.')],
  ['a variable of the site', fence('sh', 'helm install --version {{ release }}')],
  ['a shortcode', fence('sh', 'apt install a={{< version >}}')],
  ['no end', '```sh\na\n\nProse\n\n```sh\nb\n```'],
])('a cell with %s cannot run', (_, text) => {
  expect(read(text).cells).toMatchObject([{ flaw: expect.any(String) }])
})

test.each([
  ['larger than 2 MB', 'a'.repeat(MAX_FILE_BYTES + 1)],
  ['nested more than 100 deep', `${'> '.repeat(50_000)}a`],
  ['nested more than 100 deep', `${'- '.repeat(50_000)}a`],
  ['nested more than 100 deep', '['.repeat(50_000)],
  ['more than 5000 steps', `${fence('sh')}\n`.repeat(MAX_STEPS + 1)],
])('a file that is %s is refused', (words, text) => {
  expect(read(text).diagnostics).toMatchObject([
    { severity: 'error', rule: 'limit', reason: expect.stringContaining(words) },
  ])
})

test('a loop has a most number of items', () => {
  expect(itemsOf('A', 'a\n'.repeat(MAX_ITEMS))).toHaveLength(MAX_ITEMS)
  expect(() => itemsOf('A', 'a\n'.repeat(MAX_ITEMS + 1))).toThrow('at most 10000 items')
})

test.each([
  ['a prompt on another host', fence('console', '$ ssh db1\nroot@db1:~# reboot')],
  ['a command with no end', fence('console', '$ echo ${x%(*}\nsample')],
  ['one of our options in braces', fence('sh {verify exit=1}')],
])('a cell with %s is in doubt, and cannot run', (_, text) => {
  expect(read(text).cells).toMatchObject([{ flaw: expect.any(String) }])
})

test('our options beside another tool’s braces are kept', () => {
  const { cells } = read(
    blocks(fence('sh {name=a} host=db-${H} {cwd=x}'), fence('sh {norun}'), fence('sh {"name":"verify it"}')),
  )
  expect(cells).toMatchObject([{ host: 'db-${H}', cwd: 'x' }, { verify: false }])
  expect(cells.filter(({ flaw }) => flaw)).toEqual([])
})

test.each([
  ['a.md', '<Tabs>\n<TabItem\n  value="A">', '</TabItem>\n<TabItem\n  value="B">', '</TabItem>\n</Tabs>'],
  ['a.md', '<Tabs>\n\n    <TabItem value="A">', '    </TabItem>\n    <TabItem value="B">', '</Tabs>'],
  ['a.md', '{{< tab A >}}', '{{< /tab >}}\n{{< tab B >}}', '{{< /tab >}}'],
  ['a.md', '{{< tab >}}', '{{< /tab >}}\n{{< tab >}}', '{{< /tab >}}'],
  ['a.md', '{{% tab header="A" %}}', '{{% /tab %}}{{% tab header="B" %}}', '{{% /tab %}}'],
  ['a.md', '<Tab title="A">', '</Tab>\n<!-- or -->\n<Tab title="B">', '</Tab>'],
  ['a.md', ':::tab[A]', ':::\n\n:::tab[B]', ':::'],
  ['a.md', '::: code-group', '', ':::'],
  ['a.md', '{% tab title="A" %}', '{% endtab %}\n{% tab title="B" %}', '{% endtab %}\n{% endtabs %}'],
  [
    'a.mdx',
    '<Tabs>\n<div>\n<TabItem value="A">',
    '</TabItem>\n</div>\n<div>\n<TabItem value="B">',
    '</TabItem>\n</div>\n</Tabs>',
  ],
])('in %s, tabs that start with %j never both run', (file, opening, between, closing) => {
  const { steps, cells } = read(
    blocks(opening, fence('sh'), between, fence('sh'), closing, '# Next', fence('sh')),
    file,
  )
  expect(steps.map(({ when }, index) => Boolean(when ?? cells[index]!.flaw))).toEqual([true, true, false])
})

test('no cell can change the choice of a tab, and an expect under the set is refused', () => {
  const tabs = blocks('=== "A"', indent(fence('sh')), '=== "B"', indent(fence('sh')))
  expect(read(blocks(fence('sh', 'TAB=x'), tabs)).plan.inputs).toMatchObject([{ name: 'TAB_2' }])
  expect(read(blocks(tabs, fence('expect'))).rules).toEqual(['error stray-expect'])
})

test.each([fence('Expect'), '<div>\n<Confirm/>\n</div>', `<details>\n${fence('expect')}`])(
  'the gate in %j does not vanish',
  (text) => {
    expect(read(blocks(fence('sh'), text)).rules).toEqual([expect.stringMatching(/^error/)])
  },
)

test('a placeholder’s name says if it is a secret, and its place if it has to be a number', () => {
  const code =
    'a <profile-token> <pwd> <token file> <user@host> "<me@example.org>"\n[[ <count> -gt 1 ]]; a[<index>]=${b:<from>} c=${d:-<text>}'
  const inputs = read(fence('sh', code)).plan.inputs.map(
    ({ name, secret, type }) => `${name} ${secret ? 'secret' : type}`,
  )
  expect(inputs).toEqual([
    'profile-token secret',
    'pwd secret',
    'token file string',
    'user@host string',
    'count number',
    'index number',
    'from number',
    'text string',
    'b string',
    'd string',
  ])
})
