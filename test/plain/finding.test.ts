import { describe, expect, test } from 'vitest'
import { selectOnly } from '../../src/plan/plain.ts'
import { blocks, fence, front, step } from '../runbook/write.ts'
import { indent, read } from './read.ts'

test.each([
  '```{code-block} bash\n:caption: One\n\nls -l\n```',
  '```{code-block} console\n---\ncaption: One\n---\n$ ls -l\ntotal 0\n```',
  ':::{code-block} bash\n:linenos:\nls -l\n:::',
  '1. Look:\n\n   ::::{note}\n   :::{code} sh\n   ls -l\n   :::\n   ::::',
  '````{note}\n:class: big\n```sh\nls -l\n```\n````',
  '```{terminal}\n:input: ls -l\ntotal 0\n```',
  '```{terminal}\n:user: me\nls -l\n\ntotal 0\n```',
  '``` {.bash data-prompt="$" }\n$ ls -l\n```',
  '``` { #look .sh data-prompt="ok>" }\nok> ls -l\ntotal 0\n```',
  '```{bash}\nls -l\n```',
  '```sh-session title="One"\n$ ls -l\n```',
  '{{< highlight bash "linenos=table" >}}\nls -l\n{{< /highlight >}}',
  '{% highlight shell %}\nls -l\n{% endhighlight %}',
  'Look:\n\n    :::console\n    $ ls -l',
  'Look:\n\n    ```sh\n    ls -l\n    ```',
])('%j is a certain step, whose command keeps its line', (text) => {
  const { found, cells, rules, plan } = read(text)
  expect([found, rules, plan.shown]).toEqual([['ls -l'], [], []])
  expect(text.split('\n')[(cells[0]!.lines?.[0] ?? cells[0]!.place.line + 1) - 1]).toContain('ls -l')
})

test('MyST tabs are alternatives, and its fences inside a cell stay as they are', () => {
  const tab = (label: string) => `:::{tab-item} ${label}\n:sync: a\n${fence('sh', label)}\n:::`
  expect(read(`::::{tab-set}\n${tab('apt')}\n${tab('dnf')}\n::::`).steps.map(({ when }) => when)).toMatchObject([
    { text: 'apt' },
    { text: 'dnf' },
  ])
  const code = 'cat <<E\n:::{code-block} sh\n{{< highlight sh >}}\n:::\nE'
  expect(read(fence('sh', code)).codes).toEqual([code])
})

test.each([
  ['sh', '% curl -O a\n  % Total\n% ls', 'curl -O a\nls'],
  ['sh', '> kubectl get \\\n> pods\nNAME', 'kubectl get \\\npods'],
  ['sh', '> /var/log/app.log', '> /var/log/app.log'],
  ['sh', '> app.log\nls', '> app.log\nls'],
  ['sh', '$ curl -v a\n> GET / HTTP/1.1\n% Total', 'curl -v a'],
  [
    'sh',
    '➜  app git:(main) ✗ make all\n➜  ~ ls\n➜  kubectl get pods\n➜ deploy now\n❯ df',
    'make all\nls\nkubectl get pods\ndeploy now\ndf',
  ],
  ['sh', '(venv) $ pip list\nPackage', 'pip list'],
  ['sh', '/ # df -h\nFilesystem', 'df -h'],
  ['sh', '/usr/bin/true # why', '/usr/bin/true # why'],
  ['sh', 'Output from before:\n$ ls\nfile', 'ls'],
  ['console', '# systemctl stop x', 'systemctl stop x'],
  ['sh', '# Stop it, if it is running\n# systemctl stop x\nStopped the unit.', 'systemctl stop x'],
  ['sh', '# systemctl stop x', '? systemctl stop x'],
  ['sh', '# systemctl stop x\nwidget start', '? # systemctl stop x\nwidget start'],
  ['sh', '# cat run.sh\nrm -rf /srv', '? cat run.sh'],
  ['sh', '# systemctl stop x\nsystemctl start x', '# systemctl stop x\nsystemctl start x'],
  ['sh', '# install the tool\nwidget setup', '# install the tool\nwidget setup'],
  ['sh', '# kubectl version 1.30\nRscript --vanilla a.R', '? # kubectl version 1.30\nRscript --vanilla a.R'],
  ['console', '# helm 3\n$ helm list', 'helm list'],
  ['console', '$ su -\n# systemctl stop x', '? su -\nsystemctl stop x'],
  ['sh', 'kubectl get pods\nNAME   READY   STATUS\nweb-1  1/1     Running', 'kubectl get pods'],
  ['sh', 'kubectl get pods\nNAME   READY   STATUS\nkubectl get nodes', '? kubectl get pods\nkubectl get nodes'],
  ['sh', 'cat <<E\nName: a\nE\n[ -f a ]\n[[ -f a ]]\nA=1', 'cat <<E\nName: a\nE\n[ -f a ]\n[[ -f a ]]\nA=1'],
  ['sh', 'NAME   READY   STATUS', '? NAME   READY   STATUS'],
  ['sh', '[Unit]\nAfter=a', '? [Unit]\nAfter=a'],
  ['sh', '{\n  "a": 1\n}', '? {\n  "a": 1\n}'],
  ['sh', '{\n  ls\n} > a', '{\n  ls\n} > a'],
  ['', 'cp a b', '? cp a b'],
  ['', '# widgetctl drain a', '? widgetctl drain a'],
  ['text', '$ ls\nfile', '? ls'],
])('a block labelled %j with %j gives %j', (label, text, code) => {
  expect(read(fence(label, text)).found).toEqual([code])
})

test('where a document has root prompts throughout, each is certain, and a comment among commands is not', () => {
  const fences = ['# yum update', '# systemctl stop x', '# reboot', '# ls /a\nls /b'].map((text) => fence('sh', text))
  expect(read(blocks(...fences)).found).toEqual(['yum update', 'systemctl stop x', 'reboot', '? # ls /a\nls /b'])
})

test('the sentence above a block helps to tell what it is', () => {
  const script = fence('sh', '#!/bin/bash\nls')
  expect(read(blocks('Save this as `/usr/local/bin/look`:', script, 'Run this script:', script)).cells).toMatchObject([
    { doubt: expect.stringContaining('script file') },
    { doubt: undefined },
  ])
  expect(read(blocks('Run:', indent('widget'), 'The output is:', indent('widget ready'))).found).toEqual(['? widget'])
})

test('every block that is no step is listed, with its line and the reason', () => {
  const shown = [
    fence('yaml'),
    fence('sh norun'),
    indent('Name: a'),
    fence('text', 'ls'),
    fence('powershell'),
    fence('', 'PS> dir'),
    '<pre>\nls\n</pre>',
  ]
  const { plan } = read(blocks(...shown, `[^a]: Note\n\n${indent(fence('sh'))}`, `<!--\n${fence('sh')}\n-->`))
  expect(plan.body).toEqual([])
  expect(plan.shown!.map(({ line, why }) => `${line} ${why}`)).toEqual([
    '1 it is labelled yaml',
    '5 it is marked not to run',
    '9 it has no label, and does not look like commands',
    '11 it is labelled text',
    '15 it is labelled powershell',
    '19 it is for PowerShell',
    '23 it is inside HTML',
    '29 it is in a footnote',
  ])
})

test.each([
  [fence('sh {"interpreter":"/usr/bin/env node"}'), 'node'],
  [fence('sh', '#!/usr/bin/env -S python3 -u\nprint(1)'), 'python3'],
  [fence('console', 'PS C:\\> Get-Service'), 'PowerShell'],
  [fence('shell', '$name = "a"'), 'PowerShell'],
  [fence('sh', 'mysql> DROP TABLE a;'), 'database'],
])('%j is refused by name', (text, name) => {
  expect(read(text).cells).toMatchObject([{ flaw: expect.stringContaining(name) }])
})

test.each([
  ['root@db-1:~# ls', 'root@db-1'],
  ['[me@db.example ~]$ ls', 'me@db.example'],
  ['db-1:~ # ls', 'db-1'],
  ['server1# ls', 'server1'],
  ['root@localhost:~# ls', undefined],
  ['bash-5.2# ls', undefined],
])('the prompt of %j names the host %j', (text, promptHost) => {
  expect(read(fence('console', text)).cells).toMatchObject([{ code: 'ls', promptHost, host: undefined }])
})

describe('what belongs to another tool costs a warning', () => {
  test.each([
    fence('sh timeout=30'),
    fence('sh within=30 every=2s keep'),
    blocks(fence('yaml timeout=30'), fence('sh')),
    front('requires:\n  - docker\n  - helm', fence('sh')),
    front('requires: { docker: latest }\ninputs:\n  cluster-name: { required: true }\nlock: [a]', fence('sh')),
  ])('%j', (text) => {
    const { cells, rules, plan } = read(text)
    expect(cells).toEqual([expect.not.objectContaining({ flaw: expect.any(String) })])
    expect([new Set(rules.map((rule) => rule.split(' ')[0])), cells[0]!.timeout, plan.requires]).toEqual([
      new Set(['warning']),
      undefined,
      [],
    ])
  })

  test.each(['sh host=-a', 'sh nrun', 'sh capture=a-b'])('but the cell of %j does not run', (info) => {
    expect(read(fence(info))).toMatchObject({
      cells: [{ flaw: expect.any(String) }],
      rules: [expect.stringMatching(/^warning/)],
    })
  })
})

test('a rule on the first line is front matter only above a mapping', () => {
  expect(read(blocks('---', '# One', 'Note: mind it', fence('sh', 'a'), '---', fence('sh', 'b'))).codes).toEqual([
    'a',
    'b',
  ])
  expect(read(blocks('---', step(fence('sh', 'a')), '---'), 'a.mdx')).toMatchObject({ codes: ['a'], rules: [] })
  expect(read('---\n\n# Why\ntitle: T\n---\n').plan.title).toBe('T')
})

describe('a section for when things go wrong', () => {
  const withSection = (heading: string, title = 'Upgrade') =>
    read(blocks(`# ${title}`, fence('sh', 'up'), heading, fence('sh', 'down'), '## Verify', fence('sh', 'look')))

  test.each([
    '## Rollback',
    '## 5. Rolling back the upgrade',
    'Roll back\n---',
    '## Step 4: Undo',
    '## Reverting the changes',
    '## Emergency rollback',
    '## 🚑 Troubleshooting',
    '## If something goes wrong',
    '## Uninstall',
    '**Rollback:**',
    '<details><summary>Rollback</summary>',
  ])('is offered under %j', (heading) => {
    expect(withSection(heading)).toMatchObject({ found: ['up', 'look'], offered: ['down'], rules: [] })
  })

  test.each([
    ['## Prepare for rollback', 'Upgrade', '? down'],
    ['## Rolling restart', 'Upgrade', 'down'],
    ['## Uninstall the old agent', 'Upgrade', 'down'],
    ['## Revert the DNS record', 'Upgrade', '? down'],
    ['## Rollback', 'How to roll back a release', 'down'],
    ['## Troubleshooting DNS', 'Network troubleshooting', 'down'],
  ])('is not offered under %j in %j', (heading, title, code) => {
    expect(withSection(heading, title).found).toEqual(['up', code, 'look'])
  })

  test('is offered in a document that is about it only in part, and not before the procedure', () => {
    expect(withSection('## Rollback', 'Upgrade and rollback').offered).toEqual(['down'])
    expect(read(blocks('# Cache', '## Undo', fence('sh', 'a'), '### Undo', fence('sh', 'b'))).codes).toEqual(['a', 'b'])
  })

  test('is one whole if it is a rollback, and otherwise one for each remedy', () => {
    const parts = ['### One', fence('sh'), fence('expect'), '### Two', fence('sh')]
    const { plan, rules } = read(blocks(fence('sh'), '## Rollback', ...parts, '## Troubleshooting', ...parts))
    expect(plan.troubles!.map(({ id, parts }) => `${id} ${parts.length}`)).toEqual(['rollback 2', 'one-1 1', 'two-1 1'])
    expect(rules).toEqual([])
  })

  test('is run by --only when that names it, and not when that names a heading above it', () => {
    const { plan } = withSection('## Rollback')
    expect(selectOnly(plan, ['upgrade']).only).toEqual(['upgrade', 'verify'])
    expect(selectOnly(plan, ['line:3']).only).toEqual(['upgrade'])
    expect(selectOnly(plan, ['rollback'])).toMatchObject({
      only: ['rollback'],
      plan: { body: { length: 3 }, troubles: undefined },
    })
    expect(() => selectOnly(plan, ['verfy'])).toThrow('Did you mean "verify"?')
  })
})
