import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { describe, expect, test } from 'vitest'
import { listedInputs } from '../../src/plan/variables.ts'
import { byHand } from '../conformance/by-hand.ts'
import { dataOf, startReaderOf } from '../paste/reader.ts'
import { fence, log, sh } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { inTerminal, KEY } from '../support/terminal.ts'
import { indent, read } from './read.ts'

const page = (...blocks: string[]) => blocks.join('\n\n')
const tab = (label: string, code: string) => `=== "${label}"\n\n${indent(sh(code))}`
const inputsOf = (...blocks: string[]) => listedInputs(read(page(...blocks)).plan).map(({ name }) => name)

function withDocument(...blocks: string[]) {
  const box = sandbox()
  box.write('a.md', page(...blocks))
  return box
}

describe('which variables are inputs', () => {
  test.each([
    'rm -rf data/$X/',
    'echo "${X}" "${X%/}"',
    'echo "${X:?}"',
    'echo "${X[@]}"',
    'echo $((X + 1))',
    'echo `echo $X`',
    'cat <<END\n$X\nEND',
    'echo "$X"; X=1',
    'X=1 echo "$X"',
    'X=1 true; echo "$X"',
    'export X; echo "$X"',
    'export X=1 Y=$X',
    'export X=$X',
    'X=$X/sub',
    '(X=1); echo "$X"',
    'echo 1 | read X; echo "$X"',
    'read -p X Y; echo "$X"',
    'for X in $X; do :; done',
    'f() { rm "$X"; }; f',
    'f() { local X=1; }; f; echo "$X"',
    'f() { X=1; }; echo "$X"',
    '[ "$X" != prod ]',
    '[ -d "$X" ]',
    'echo "$X"; . ./env',
    '(. ./env); echo "$X"',
  ])('%j needs X', (code) => expect(inputsOf(sh(code))).toEqual(['X']))

  test.each([
    'echo $HOME $USER $RANDOM $1 $@ $? $$ $_ ${10} ${PIPESTATUS[0]} $BASH_REMATCH $STEPGATE_RUN_DIR',
    `awk '{ print $NF }'; jq '$x'; echo \\$X "\\$X" # $X`,
    "cat <<'END'\n$X\nEND",
    'X=1 Y=$X; export Z=$Y; echo "$Z"',
    'read -r -p "Which? " X Y; read -a Z; echo "$X $Y ${Z[0]}"',
    'ls | while IFS= read -r X; do echo "$X"; done',
    'for X in a; do echo "$X"; done; for ((i = 0; i < 2; i++)); do echo $i; done',
    'select X in a; do echo "$X"; done',
    'while getopts a: X; do echo "$X $OPTARG"; done',
    'mapfile -t X < list; printf -v Y %s 1; let Z=1; echo "${X[@]} $Y $Z"',
    'f() { local X; X=$1; echo "$X"; Y=1; }; f a; echo "$Y"',
    'f() { echo "$X"; }; X=1 f',
    'f() { echo "$X"; }',
    'until [ "$X" = up ]; do X=$(probe); done',
    'declare -A X; X[a]=1; echo "${X[a]}"; ((n++)); m=$((m + 1))',
    'export PYTHONPATH=lib:$PYTHONPATH; X="$X more"',
    'echo "${X:-y} ${Y-} ${Z:+z} ${W:=w} $X $W"',
    'if [ -z "$X" ]; then echo none; fi; echo "$X"',
    '[[ -v X && -n $Y && $Z ]] && test "$W" != "" && echo "$X $Y $Z $W"',
    '[ "$DRY_RUN" = true ] || echo real',
    'source env; echo "$X"',
    'eval "$(agent)"; echo "$X"',
    'export $(cat env); echo "$X"',
  ])('%j needs none', (code) => expect(inputsOf(sh(code))).toEqual([]))

  test('only a step that is sure to have run here has set a variable', () => {
    const reader = sh('echo "$X"')
    expect(inputsOf(sh('X=1'), reader)).toEqual([])
    expect(inputsOf(sh('date', 'capture=X host=a'), reader)).toEqual([])
    expect(inputsOf(sh('[ -n "$X" ] || echo none'), reader)).toEqual([])
    expect(inputsOf(sh('f() { echo "$X"; }'), sh('X=1'), sh('f'))).toEqual([])
    expect(inputsOf(tab('A', 'X=1'), tab('B', 'X=2'), reader)).toEqual(['TAB'])
    expect(inputsOf(sh('X=1'), '## Rollback', reader)).toEqual([])

    expect(inputsOf(reader, sh('X=${X:-1}'))).toEqual(['X'])
    expect(inputsOf(sh('f() { echo "$X"; }'), sh('f'))).toEqual(['X'])
    expect(inputsOf(sh('X=1', 'host=a'), reader)).toEqual(['X'])
    expect(inputsOf(fence('console', 'root@db-1:~# X=1'), reader)).toEqual(['X'])
    expect(inputsOf('Run:', '    export X=1', reader)).toEqual(['X'])
    expect(inputsOf(tab('A', 'X=1'), tab('B', 'true'), reader)).toEqual(['TAB', 'X'])
    expect(inputsOf(tab('A', 'X=1'), tab('B', 'echo "$X"'))).toEqual(['TAB', 'X'])
    expect(inputsOf(sh('true'), '## Troubleshooting', sh('X=1'), '## Rollback', reader)).toEqual(['X'])
  })

  test('a name says whether it is a secret, and arithmetic that it is a number', () => {
    expect(read(sh('login $DB_PASS $API_TOKEN $TOKEN_FILE $((N * 2))')).plan.inputs).toMatchObject([
      { name: 'DB_PASS', secret: true },
      { name: 'API_TOKEN', secret: true },
      { name: 'TOKEN_FILE', secret: false },
      { name: 'N', type: 'number' },
    ])
  })

  test.each([
    '. ./env\necho "data/$X/"',
    '. ./env; echo "data/$(echo $X)/"',
    '. ./env && echo "data/$X/"',
    '. ./env && echo "data/${X%/}/"',
    '. ./env\necho "data/$X/ $?"',
    'if true; then . ./env; echo "data/$X/"; fi',
    'f() { echo "data/$X/"; }\n. ./env\nf',
    'f() { . ./env; echo "data/$X/"; }\nf',
    'load() { . ./env; }\nf() { load; echo "data/$X/"; }\nf',
    '. ./env && for a in ${X%/}/; do echo "data/$a"; done',
    '. ./env\ncat <<END\ndata/$X/\nEND',
    '. ./env\necho data/`echo \\$X`/',
  ])('%j stops unless the file has set X', (code) => {
    const box = sandbox()
    const printed = (env: string) => {
      box.write('env', env)
      const script = read(sh(code)).cells[0]!.guarded ?? code
      return spawnSync('bash', ['-ec', script], { cwd: box.work, encoding: 'utf8' }).stdout
    }
    expect([printed('Y=a'), printed('X='), printed('X=a')]).toEqual(['', '', expect.stringContaining('data/a/')])
  })
})

describe('a run', () => {
  test('is refused with no value or an empty one, and keeps the value that it began with', async () => {
    const box = withDocument(log('first'), log('$TENANT'), sh('test -e go'), log('$TENANT'))
    const refusal = { exit: 2, stderr: expect.stringContaining('--input TENANT=VALUE') }
    expect(await box.run(['run', 'a.md', '--yes'], { TENANT: '' })).toMatchObject(refusal)
    expect((await box.json(['run', 'a.md', '--yes'], { TENANT: 'one' })).summary.inputs).toEqual({ TENANT: 'one' })
    box.write('go', '')
    expect(await box.run(['resume', 'last', '--yes', '--rerun'], { TENANT: 'two' })).toMatchObject({ exit: 0 })
    expect(box.read('log')).toBe('first\none\none\n')
  })

  test('needs what a step outside --only would have set, and takes no value that a step would replace', async () => {
    const box = withDocument('# Set', sh('X=page API_TOKEN=page'), '# Use', log('$X ${#API_TOKEN}'))
    const run = (...args: string[]) => box.run(['run', 'a.md', '--yes', ...args], { API_TOKEN: 'hunter2-hunter2' })
    expect(await run('--only', 'use')).toMatchObject({ exit: 2, stderr: expect.stringContaining('Nothing sets X') })
    expect(await run('--input', 'X=mine')).toMatchObject({ exit: 2, stderr: expect.stringContaining('A step sets X') })
    expect(await run('--only', 'use', '--input', 'X=mine')).toMatchObject({ exit: 0 })
    expect(box.read('log')).toBe('mine 15\n')
  })

  test('needs what the chosen tab, or a doubtful step that is skipped, does not set', async () => {
    const box = withDocument('Run:', '    export Y=y', tab('A', 'X=a'), tab('B', 'true'), log('$X $Y'))
    const run = (way: string, label: string) =>
      box.run(['run', 'a.md', '--yes', '--doubtful', way, '--input', `TAB=${label}`])
    expect((await run('run', 'B')).stderr.match(/Nothing sets \w+/g)).toEqual(['Nothing sets X'])
    expect((await run('skip', 'A')).stderr.match(/Nothing sets \w+/g)).toEqual(['Nothing sets Y'])
    expect([(await run('run', 'A')).exit, box.read('log')]).toEqual([0, 'a y\n'])
  })

  test('waits for what a sourced file has not set, and a resume takes it from the environment', async () => {
    const box = withDocument(sh('. ./env; if false; then FLAG=-v; fi; EMPTY='), log('$SET$FLAG$EMPTY $OTHER'))
    box.write('env', 'SET=set')
    expect((await box.run(['run', 'a.md', '--yes'])).stdout).toContain('--input OTHER=VALUE')
    expect(box.read('log')).toBeUndefined()
    expect(await box.run(['resume', 'last', '--yes'], { OTHER: 'other' })).toMatchObject({ exit: 0 })
    expect(box.read('log')).toBe('set other\n')
  })

  test('asks a person for what the step that they skipped would have set', async () => {
    const box = withDocument('# Set', sh('X=page'), '# Use', log('$X'))
    const terminal = inTerminal(box, ['run', 'a.md'])
    await terminal.answer('Skip this step', KEY.down + KEY.down + KEY.enter)
    await terminal.answer('Fill in X', KEY.enter)
    await terminal.answer('What $X stands for', `mine${KEY.enter}`)
    await terminal.answer('Run this step', KEY.enter)
    expect([await terminal.exit, box.read('log')]).toEqual([0, 'mine\n'])
  })

  test('does not go on unattended with an empty value, once the step with its default has been skipped', async () => {
    const box = withDocument('# Set', sh('X=${X:-page}'), '# Use', log('data/$X'))
    const terminal = inTerminal(box, ['run', 'a.md'])
    await terminal.answer('Skip this step', KEY.down + KEY.down + KEY.enter)
    await terminal.answer('Fill in X', KEY.down + KEY.down + KEY.enter)
    await terminal.exit
    expect((await box.run(['resume', 'last', '--yes'])).stdout).toContain('--input X=VALUE')
    expect(box.read('log')).toBeUndefined()
  })

  test('does not roll back with a variable whose step was never reached', async () => {
    const box = withDocument(sh('false'), sh('BACKUP=b'), '## Rollback', sh('OWN=own'), log('$OWN $BACKUP'))
    await box.run(['run', 'a.md', '--yes'])
    const abort = (...args: string[]) => box.run(['abort', 'last', '--rollback', '--yes', ...args])
    expect(await abort()).toMatchObject({ exit: 2, stderr: expect.stringContaining('Nothing sets BACKUP') })
    expect([(await abort('--input', 'BACKUP=mine')).exit, box.read('log')]).toEqual([0, 'own mine\n'])
  })

  test('takes a variable that a reload brings from the environment', async () => {
    const box = withDocument(sh('X=1'), sh('false'))
    await box.run(['run', 'a.md', '--yes'])
    box.write('a.md', page(sh('X=1'), log('$X $NEW')))
    expect(await box.run(['resume', 'last', '--yes', '--reload', '--rerun'], { NEW: 'new' })).toMatchObject({ exit: 0 })
    expect(box.read('log')).toBe('1 new\n')
  })

  test('masks a variable that sounds secret, and stops where the login has not set USER', async () => {
    const box = withDocument(sh('echo "got $DB_PASS"'), sh('echo "/home/$USER/" > log', 'exit=any'))
    const { exit, stderr, messages } = await box.json(['run', 'a.md', '--yes'], { DB_PASS: 'hunter2', USER: undefined })
    const stored = fs.readdirSync(box.home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())
    const texts = stored.map(({ parentPath, name }) => fs.readFileSync(`${parentPath}/${name}`))
    expect([exit, messages, box.read('log')]).toEqual([1, expect.stringContaining('Nothing has set USER'), undefined])
    expect(stderr + texts.join('')).not.toContain('hunter2')
  })
})

test('in copy and paste the page asks, and the shell looks for what a sourced file should have set', async () => {
  const text = page(sh('X=skipped'), sh('. ./env'), log('$X $SET'), log('$MISSPELT'))
  const reader = await startReaderOf(dataOf(text, {}, 'book.md'), sandbox(), {})
  reader.box.write('env', 'SET=set')
  expect(reader.ask('skip')).toBeUndefined()
  await reader.next()
  // The file may have set X too, and the page cannot see that.
  expect((await reader.next()).outcome).toBe('failed')
  expect(reader.box.read('log')).toBeUndefined()

  const other = await startReaderOf(dataOf(page(sh('Y=y'), log('$X $Y $DB_PASS')), {}, 'book.md'), sandbox(), {
    env: { DB_PASS: 'hunter2' },
  })
  await other.next()
  expect(other.current!.question).toEqual({ kind: 'input', names: ['X'] })
  other.ask('inputs', { inputs: { X: 'x' } })
  await other.finish()
  expect([other.box.read('log'), other.stored.includes('hunter2')]).toEqual(['x y hunter2\n', false])
})

test('a cell that allows any status does not pass where a sourced file has left its variable unset', async () => {
  const box = sandbox()
  box.write('site.env', '')
  box.write('a.md', sh('. ./site.env\necho "$REGION" >> log', 'exit=any'))
  expect([(await box.run(['run', 'a.md', '--yes'])).exit, box.read('log')]).toEqual([1, undefined])
})

test('by hand, a cell does not run with an input that was left empty', async () => {
  const { failures, read } = await byHand(page('# One', log('$GIVEN'), '# Two', log('$LEFT')), {}, { GIVEN: 'given' })
  expect([failures, read('log')]).toEqual([{ two: expect.stringContaining('LEFT: has no value') }, 'given\n'])
})

describe('placeholders', () => {
  test('may have commas and brackets, but a type or a pattern is none', () => {
    const names = ['your name, lower case', 'host (the primary)', 'ip[:port]', 'a,b']
    expect(inputsOf(sh(`echo "x=<${names[0]}>" '<${names[1]}>' "<${names[2]}>" <${names[3]}>`))).toEqual(names)
    expect(inputsOf(sh(`echo "Map<Key, Value>" '<h[1-6]>' "a <b and (c>3)" $(sort <in)>out`))).toEqual([])
  })

  test('are shown by their own names', async () => {
    const box = withDocument(sh('echo "is <node name>" <node name>'))
    const shown = [
      await box.run(['plan', 'a.md', '--json']),
      await box.run(['run', 'a.md', '--yes', '--input', 'node name=n1']),
      await box.run(['report', 'last']),
    ].map(({ stdout, stderr }) => stdout + stderr)
    for (const text of shown) expect(text).toContain('" <node name>')
    expect(shown.slice(1).join('')).not.toContain('SG_')
  })
})
