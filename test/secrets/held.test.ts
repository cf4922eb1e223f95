// The output of a cell that may set a secret is held back, and then masked or withheld.
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { book, fence, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { runsOf, SCALED } from '../support/seed.ts'
import { inTerminal, KEY } from '../support/terminal.ts'
import { expectNoTrace, storedIn } from './traces.ts'

const MAKE = 'echo "walnut-$((7700 + 41))-key"'
const MENU = '\x1d'

test('a secret that a generated cell sets and prints appears nowhere', SCALED, async () => {
  const make = 'echo "walnut-$((7700 + 41))-$RANDOM$RANDOM"'
  const sets = fc.constantFrom(
    `NAME=$(${make})`,
    `export NAME=$(${make} | tee /dev/stderr)`,
    `read -r NAME < <(${make})`,
    `printf -v NAME %s "$(${make})"`,
    `echo "NAME=$(${make})" > keys; . ./keys`,
    `eval "$(echo "NAME=$(${make})")"`,
    `export $(echo "NAME=$(${make})")`,
    `NAME=$(echo "ftp://me:$(${make})@db.test" | tee /dev/stderr)`,
    `answer=$(echo "{\\"a\\":\\"$(${make})\\"}"); echo "$answer"; NAME=$(cut -d'"' -f4 <<<"$answer")`,
  )
  const around = fc.constantFrom(
    ...[
      'BODY',
      'set -x; BODY',
      '(BODY)',
      '{ BODY; } | cat',
      'for i in 1 2; do BODY; done',
      'BODY; BODY',
      'BODY; unset NAME',
    ],
    ...[
      'f() { BODY; }; f',
      'f() { local NAME; BODY; }; f',
      'f() { BODY; }; trap f EXIT',
      'BODY; exec true',
      'BODY; false',
    ],
    ...['trap : EXIT; BODY; false', 'BODY; kill -KILL $$', 'BODY; copy="is $NAME"; NAME=', 'BODY; exit 0'],
  )
  const cells = fc.tuple(sets, around, fc.constantFrom('KEY', 'API_TOKEN', 'URL')).map(([set, wrapper, chosen]) => {
    // Nothing but its form makes a secret of what a plain variable holds.
    const name = chosen === 'URL' && !set.includes('://') ? 'KEY' : chosen
    const body = `${set}; echo "it is $NAME"; echo "$NAME" >&2; echo printed >> log`
    return wrapper.replaceAll('BODY', () => body).replaceAll('NAME', name)
  })
  await fc.assert(
    fc.asyncProperty(fc.array(cells, { minLength: 12, maxLength: 12 }), async (codes) => {
      const box = sandbox()
      // Each cell has a pass of its own, so that it starts with no secret, and its check quotes what it printed.
      const pick = codes.map((code, at) =>
        step(
          { id: `s${at}`, when: `N == ${at}` },
          sh(`mkdir "$N"; cd "$N"; ${code.replace('>> log', '>> ../log')}`, 'exit=any'),
          fence('expect stream=both', 'it is ...'),
        ),
      )
      const text = book(
        'secrets: [KEY]',
        step('list', sh('seq 0 11', 'capture=ALL')),
        tag('Each', { item: 'N', of: 'ALL' }, ...pick),
      )
      let result = await box.runText(text)
      let printed = result.stdout + result.stderr
      while (result.exit !== 0) {
        const forgone = new Set<string>(
          result.messages.match(/\b(KEY|API_TOKEN|URL|answer|copy|sourced)(\.earlier)?\b(?! has had)/g),
        )
        const way = result.exit === 1 ? ['--override', 'next'] : [...forgone].flatMap((name) => ['--input', `${name}=`])
        result = await box.json(['resume', result.id, '--yes', ...way])
        printed += result.stdout + result.stderr
        expect(result.exit, result.stderr).not.toBe(2)
      }
      expect(box.read('log')!.split('\n').length).toBeGreaterThan(codes.length)
      expectNoTrace(box, printed, /nut-7741/)
    }),
    { ...runsOf(4), endOnFailure: true },
  )
})

test('held output is released masked and in order, and other cells are not held', async () => {
  const box = sandbox()
  const waits = (file: string) => `until test -e ${file}; do sleep 0.05; done`
  const cells = [
    sh(`echo "fir""st"; ${waits('one')}`),
    sh(`echo "sec""ond"; KEY=$(${MAKE}); echo "third $KEY"; ${waits('two')}`),
  ]
  box.write('a.mdx', book('secrets: [KEY]', step('a', ...cells)))
  const { seen, done } = box.start(['run', 'a.mdx', '--yes'])
  await expect.poll(() => seen.stdout).toContain('first')
  box.write('one', '')
  await expect.poll(() => seen.stdout).toContain('held back until it ends, because it may set KEY. --reveal')
  expect(seen.stdout + storedIn(box)).not.toContain('second')
  box.write('two', '')
  expect((await done).stdout).toContain('second\nthird [secret]\n')
  expect(storedIn(box)).toContain('third [secret]')
})

test('withheld output is judged, and the note says why there is none', async () => {
  const box = sandbox()
  const cell = sh(`API_TOKEN=$(${MAKE}) printenv API_TOKEN; echo "d""one"`)
  const result = await box.runText(
    book('', step('a', cell, fence('expect', 'done')), step('b', cell, fence('expect', 'other'))),
  )
  expect(result.steps).toEqual({ a: 'passed', b: 'failed' })
  expect(result.stderr).toContain('withheld and not recorded, because it sets API_TOKEN for one command only.')
  expectNoTrace(box, result.stdout + result.stderr)
})

test('a sourced file is read, so a harmless one withholds nothing and every secret in another is masked', async () => {
  const box = sandbox()
  box.write('release', 'NAME=trixie\n')
  box.write('one.env', 'A_TOKEN=walnut-7741-key\n')
  box.write('two.env', 'export A_TOKEN="hazelnut-7741"\n')
  const cells = [
    sh('echo "on $(. ./release; echo "$NAME")"'),
    sh('. ./one.env; echo "a $A_TOKEN"; . "$STEPGATE_RUNBOOK_DIR/two.env"; echo "b $A_TOKEN"'),
  ]
  const { stderr } = await box.runText(book('', step('a', ...cells)))
  expect(stderr).toMatch(/on trixie\n[^]*a \[secret\]\nb \[secret\]/)
  expectNoTrace(box, stderr)
})

test('--reveal shows held output once, and records none that is withheld', async () => {
  const box = sandbox()
  const cells = [sh(`echo "he""ld"; A_TOKEN=$(echo long-enough-$RANDOM)`), sh(`(KEY=$(${MAKE}); echo "$KEY")`)]
  const { stderr } = await box.runText(book('secrets: [KEY]', step('a', ...cells)), ['--reveal'])
  expect([stderr.match(/^held$/gm), stderr.match(/walnut-7741-key/g)]).toEqual([['held'], ['walnut-7741-key']])
  expectNoTrace(box, '')
})

test('in the terminal, a person reveals a held prompt, and then the output of the cell that has failed', async () => {
  const box = sandbox()
  const asks = sh(`KEY=$(${MAKE}); read -rp "$(echo Sure)? " answer; echo "$answer" > out`)
  box.write(
    'a.mdx',
    book('secrets: [KEY]', step('a', asks, sh(`KEY=$(${MAKE} | rev); echo "it is $KEY"; KEY=; false`))),
  )
  const person = inTerminal(box, ['run', 'a.mdx'])
  await person.choose('Run this step')
  await person.answer('It seems to wait at a prompt. Ctrl-]', MENU)
  await person.choose('Reveal its held output')
  await person.answer('Sure? ', `yes${KEY.enter}`)
  await person.sees('withheld')
  expect(person.text()).not.toContain('yek-1477')
  await person.choose('Reveal the withheld output')
  await person.sees('it is yek-1477-tunlaw')
  await person.choose('Leave it')
  await person.exit
  expect(box.read('out')).toBe('yes\n')
  expectNoTrace(box, '', /nut-7741|1477-tun/)
})

test.each([
  ['an arrow key', 'read -rsp "Pi""n? " pin', 'walnut-741\x1b[D\x7f-key\r'],
  ['Ctrl-W', 'read -rsp "Pi""n? " pin', 'wrong\x17wal\x7flnu\x7fut-\x7f-77\x7f741\r'],
  ['a backslash', 'read -sp "Pi""n? " pin', 'wa\\ln\\ut-\\77\\41\r'],
  [
    'a prompt of the cell’s own making',
    'stty -echo; printf "Pi""n? "; pin=$(head -n1); stty echo',
    'wal\x7flnu\x7fut-\x7f-77\x7f741\r',
  ],
  ['stty and Backspace', 'stty -echo; read -rp "Pi""n? " pin; stty echo', 'wal\x7flnu\x7fut-\x7f-77\x7f741\r'],
  ['stty and a count of keys', 'stty -echo; read -rn6 -p "Pi""n? " pin; stty echo', '774177'],
  [
    'Ctrl-W, where a program has turned the echo off',
    'sh -c "stty -echo"; read -rp "Pi""n? " pin; stty echo',
    'wrong\x17wal\x7flnu\x7fut-\x7f-77\x7f741\r',
  ],
  ['a count of keys', 'read -rsn6 -p "Pi""n? " pin', '774177'],
  ['an echo', 'read -rp "Pi""n? " API_TOKEN; pin=$API_TOKEN', 'walnut-7741\r'],
])('what is read from the keyboard with %s is neither shown nor stored', async (_, asks, keys) => {
  const box = sandbox()
  box.write(
    'a.mdx',
    book('', step('a', sh(`${asks}; echo "got $pin"`)), step('b', sh('echo "again $pin"; printf %s "$pin" > out'))),
  )
  const person = inTerminal(box, ['run', 'a.mdx', '--yes'])
  await person.answer('Pin? ', keys)
  expect(await person.exit).toBe(0)
  expect(box.read('out')).toMatch(/74/)
  expect(person.text()).toMatch(/got \[secret\][^]*again \[secret\]/)
  expectNoTrace(box, person.text(), /nut-74|nut-7741|774177/)
})

test('a zx cell that prints a secret before it sets it does not show it', async () => {
  const box = sandbox()
  const code = `const made = 'walnut-' + (7700 + 41) + '-key'\nconsole.log('it is', made)\nawait $\`true \${made}\`\nprocess.env.API_TOKEN = made\nprocess.env.API_TOKEN = 'another-value'`
  const { stdout, stderr } = await box.runText(book('', step('a', fence('zx', code))))
  expect(stderr).toContain('it is [secret]')
  expectNoTrace(box, stdout + stderr)
})

test.each([
  [
    'a value made around it',
    [sh(`get() { local KEY; KEY=$(${MAKE}); echo "Bearer $KEY"; }`), sh('OUT=$(get)'), sh('echo "$OUT"')],
  ],
  [
    'a local variable that a file sets',
    [sh(`cd .; get() { local KEY; . <(echo "KEY=$(${MAKE})"); echo "$KEY"; }; get`)],
  ],
  ['a capture', [sh(`(KEY=$(${MAKE}); echo "is $KEY")`, 'capture=OUT'), sh('echo "$OUT"')]],
  [
    'a function that a list names',
    [sh(`get() { KEY=$(${MAKE}); }; STEPS=(get)`), sh('set -x; for each in "${STEPS[@]}"; do $each; done')],
  ],
  [
    'a background job',
    [sh(`{ until test -e go; do sleep 0.05; done; KEY=$(${MAKE}); echo "$KEY"; } &`), sh('touch go; wait')],
  ],
  ['a helper of a zx cell', [fence('zx', "import { login } from './login.mjs'\nawait login()")]],
  ['a constant of a zx cell', [fence('zx', 'const token = (await $`cat made`).stdout\nawait $`true ${token}`')]],
])('a secret does not get out through %s', async (_, cells) => {
  const box = sandbox()
  box.write('made', 'walnut-7741-key')
  box.write('login.mjs', 'export async function login() { process.env.API_TOKEN = (await $`cat made`).stdout }')
  const front = cells[0]!.startsWith('```zx') ? '' : 'secrets: [KEY]'
  const { exit, stdout, stderr } = await box.runText(book(front, step('a', ...cells), step('b', sh('echo "la""ter"'))))
  expect([exit, stderr]).toEqual([0, expect.stringContaining('later')])
  expectNoTrace(box, stdout + stderr)
})

test.each([
  ['prints it', 'echo "got $pin"', 'withheld'],
  ['does not', 'echo "all d""one"', 'all done'],
])('after a corrected password, the output of a program that %s is dealt with', async (_, then, seen) => {
  const box = sandbox()
  box.write('a.mdx', book('', step('a', sh(`bash -c 'read -rsp "Pi""n? " pin; ${then}'`))))
  const person = inTerminal(box, ['run', 'a.mdx', '--yes'])
  await person.answer('Pin? ', 'walnut-77xx\x7f\x7f41\r')
  expect(await person.exit).toBe(0)
  expect(person.text()).toContain(seen)
  expectNoTrace(box, person.text(), /nut-77/)
})

test.each([
  ['Backspace', 'wal\x7flnu\x7fut-\x7f-77\x7f741\r'],
  ['Ctrl-U and Backspace', 'no\x15wal\x7flnu\x7fut-\x7f-77\x7f741\r'],
])('a hidden answer to a program that was corrected with %s is masked in later cells', async (_, keys) => {
  const box = sandbox()
  const asks = sh(`bash -c 'read -rsp "Pi""n? " pin; echo "$pin" > out'`)
  box.write('a.mdx', book('', step('a', asks, sh('echo "it is $(cat out)"'), sh('copy=$(cat out)'))))
  const person = inTerminal(box, ['run', 'a.mdx', '--yes'])
  await person.answer('Pin? ', keys)
  expect([await person.exit, box.read('out')]).toEqual([0, 'walnut-7741\n'])
  expect(person.text()).toContain('it is [secret]')
  expectNoTrace(box, person.text())
})
