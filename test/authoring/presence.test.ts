// Which programs and files `check DIR` misses. No cell runs here.
import fs from 'node:fs'
import { afterAll, expect, test } from 'vitest'
import { presenceOf } from '../../server/check/presence.ts'
import { loadRunbook } from '../../server/documents/load.ts'
import { Masker } from '../../src/secrets/masker.ts'
import { book, fence, sh, step, tag } from '../support/runbook.ts'
import { Sandbox } from '../support/sandbox.ts'

const box = new Sandbox()
afterAll(() => box.dispose())

const TOOLS =
  'apt-get awk bash cat chmod cp curl env find flock git mktemp python3 ssh sudo tar timeout tool xargs'.split(' ')
const EXECUTABLES = {
  ...Object.fromEntries(
    [...TOOLS.map((name) => `bin/${name}`), 'extra/rare', 'sub/deep.sh', 'ok.sh'].map((name) => [name, '']),
  ),
  'books/parts/own.sh': '#!/bin/sh\n',
  'crlf.sh': '#!/bin/sh\r\n',
  'ruby.rb': '#!/usr/bin/env gone\n',
}
const FILES = {
  'plain.sh': '',
  'lib.sh': 'say() { tool; }\nbad() { gone; }\nsource ./lib.sh',
  'books/helper.mjs': "import './lost.mjs'",
  'books/parts/part.mdx': book('inputs:\n  CLI:', step('a', sh('"$STEPGATE_RUNBOOK_DIR/own.sh"; "$CLI"'))),
}
for (const [name, text] of Object.entries({ ...EXECUTABLES, ...FILES })) box.write(name, text)
for (const name of Object.keys(EXECUTABLES)) fs.chmodSync(box.path(name), 0o755)

/** A missing name is bare, a doubtful one ends in `?`, and one that was not looked for is in brackets. */
function found(text: string, file = 'books/a.mdx') {
  box.write(file, text)
  const start = {
    PATH: box.path('bin'),
    PWD: box.work,
    HOME: box.work,
    STEPGATE_RUNBOOK_DIR: box.path('books'),
    OS: 'mac',
  }
  const presence = presenceOf(loadRunbook(box.path(file)), new Map(Object.entries(start)), new Masker())
  const nameIn = (line: string) => /:\d+: (\S+)/.exec(line)![1]
  return [
    ...presence.missing.map(nameIn),
    ...presence.doubtful.map((line) => `${nameIn(line)}?`),
    ...presence.notLookedFor.map((line) => `[${nameIn(line)}]`),
  ].join(' ')
}

test.each([
  ['tool | gone; x=$(lost); gone', 'gone lost'],
  ['cd sub; echo a; [[ -n a ]]; printf b; time tool; exec 3>&1', ''],
  ['sudo -u a env A=1 timeout 5 gone; xargs -I{} lost {}; command absent', 'gone lost absent'],
  ['bash -euo pipefail -c "gone"; bash <<EOF\nlost\nEOF', 'gone lost'],
  ['awk -f gone.awk; find . -exec gone {} +; find . -exec {} +; bash <gone.sh', 'gone.awk gone gone.sh'],
  ["flock -w 5 file gone; flock file -c 'lost now'; flock -n 9", 'gone lost'],
  ['trap gone EXIT; trap - INT', 'gone'],
  ['ssh web gone; cat <<EOF\nlost\nEOF', ''],
  ['f() { gone; f; }; g() { lost; }', 'f; sudo g', 'gone g'],
  ['gone() { command gone; }; gone', 'gone'],
  ["alias t='tool -x' g=gone tool='tool -v'", 't; g', 'gone'],
  ['if command -v gone; then gone; else lost; fi; type absent && absent', ''],
  ['command -v gone || exit 0; gone', ''],
  ['command -v gone || { echo no; exit 1; }; gone', 'gone'],
  ['[ -x ./gone.sh ] && ./gone.sh; [ -f a ] && lost', 'lost'],
  [
    './ok.sh; ~/ok.sh; ./gone.sh; ./plain.sh; ./crlf.sh; ./ruby.rb; ./sub',
    './gone.sh ./plain.sh ./crlf.sh ./ruby.rb ./sub',
  ],
  ['bash plain.sh; bash -x gone.sh; python3 -u gone.py; python3 -m a b.py', 'gone.sh gone.py'],
  ['chmod +x plain.sh gone.sh', './plain.sh; ./gone.sh', './gone.sh'],
  ['cd sub', './deep.sh; ./ok.sh', './ok.sh'],
  ['(cd sub && ./deep.sh); ./ok.sh', ''],
  ['if tool; then cd sub; fi; ./deep.sh', '[./deep.sh]'],
  ['cat >new.sh; curl -o got u; cp ok.sh bin/made', './new.sh; ./got; made', ''],
  ['cp -a /etc/gone /backup/; curl u/lost; cat >/tmp/new.sh', 'gone; lost; /srv/new.sh', 'gone lost /srv/new.sh?'],
  ['curl -sLO u/got.sh; tar xf a-1.tar.gz', 'bash got.sh; a-1/setup; b/setup', 'b/setup?'],
  ['./new.sh; cat >new.sh', './new.sh'],
  ['cp gone.sh /tmp/; ./gone.sh', './gone.sh'],
  ['sudo apt-get install -y gone=1.2', 'gone; lost', 'lost?'],
  ['git clone https://example.invalid/repo.git; cd repo; ./setup.sh', ''],
  ['export PATH="$PWD/extra:$PATH"', 'rare; gone', 'gone'],
  ['PATH=extra:$PATH rare; rare', 'rare'],
  ['PATH=$(tool):$PATH; tool; gone', 'gone?'],
  ['source lib.sh', 'say; bad', 'gone'],
  ['. ./gone.sh; lost', './gone.sh lost?'],
  ['eval "$(tool)"; gone', 'gone?'],
  ['K="tool -x"; S=; $S $K; G=gone; "$G"; "${U:-tool}"; "$(tool)"', '$G [$(tool)]'],
  ['gone # stepgate-ignore unlisted-program\ngone; lost', 'lost [gone]'],
])('%s', (...cells) => {
  const wanted = cells.pop()
  expect(found(book('', step('a', ...cells.map((code) => sh(code)))))).toBe(wanted)
})

test('a zx cell needs its commands and imports, but not what it writes', () => {
  const code = [
    "import './helper.mjs'; import 'node:fs'; import 'path'; import 'semver'; import 'no-such-package'",
    "fs.writeFileSync('new.sh', '')",
    'await $`tool ${1} | gone; ${__dirname}/parts/own.sh; ${process.env.HOME}/ok.sh; ./new.sh`',
  ]
  expect(found(book('', step('a', fence('zx', code.join('\n')))))).toBe('./lost.mjs no-such-package gone')
})

test('guards, symptoms, rollbacks and includes count, and hosts and steps that are not taken do not', () => {
  const text = book(
    'inputs:\n  OS:',
    tag('Guard', { title: 'Up' }, sh('in-guard', 'verify')),
    step(
      'a',
      sh('on-host', 'host=web'),
      tag('Trouble', { title: 'Odd' }, sh('in-symptom; apt-get install on-mac')),
      tag('Rollback', {}, sh('cd sub; in-rollback')),
    ),
    step({ id: 'b', when: 'OS == linux' }, sh('on-linux')),
    step({ id: 'c', when: 'OS == mac' }, sh('./ok.sh; on-mac'), fence('sql with="in-with"', 'SELECT 1')),
    '<Include src="parts/part.mdx" id="part" CLI="gone" />',
  )
  expect(found(text)).toBe('in-guard in-symptom in-rollback on-mac in-with $CLI')
})

test('plain Markdown needs the programs of its steps and its rollback section, and not of a host’s prompt', () => {
  const text = ['# Do', sh('gone --now'), fence('console', 'root@web:~# lost --now'), '# Rollback', sh('absent --undo')]
  expect(found(text.join('\n\n'), 'books/a.md')).toBe('gone absent')
})
