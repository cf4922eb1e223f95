import { gunzipSync } from 'node:zlib'
import { describe, expect, test } from 'vitest'
import { addressDigest } from '../../server/runner/live/addresses.ts'
import { reportOf } from '../../src/browser/paste/report.ts'
import { setupText } from '../../src/paste/setup.ts'
import { openRollbacks } from '../../src/run/progress/undoing.ts'
import { book, log, sh, step, tag } from '../support/runbook.ts'
import { hasTool } from '../support/tools.ts'
import { dataOf, startReader, type Reader } from './reader.ts'

const [PRODUCTION, STAGING] = [{ KUBECONFIG: 'production' }, { KUBECONFIG: 'staging' }]
const SEEN = '"${KUBECONFIG-none}"'
const acting = (id: string, seen = SEEN) =>
  step(id, log(`${id} ${seen}`), tag('Rollback', {}, log(`undo ${id} ${seen}`)))
const TWO = book('', acting('a'), acting('b'), step('end', '<Confirm>Well.</Confirm>'))
const APPROVE = tag('Approve', { signers: './approvers' }, 'It may go.')
const FILES = { '/home/author/books/approvers': 'one@example.test ssh-ed25519 AAAA\n' }
const lines = (reader: Reader) => reader.box.read('log')?.trim().split('\n') ?? []
const report = ({ run }: Reader) => reportOf(run.state, run.progress.events, 'md')

async function afterFirstCell(text: string, env: Record<string, string> = PRODUCTION) {
  const reader = await startReader(text, { env, files: FILES })
  expect(await reader.next()).toMatchObject({ outcome: 'passed' })
  return reader
}

function askForRollback(reader: Reader) {
  const { act } = openRollbacks(reader.run.state)[0]!
  expect(reader.ask('rollback', { key: act.stepRun.key, act: act.id })).toBeUndefined()
}

async function rollBackAll(reader: Reader) {
  while (openRollbacks(reader.run.state).length) {
    askForRollback(reader)
    expect(await reader.next()).toMatchObject({ outcome: 'passed' })
  }
}

describe('a cell that is pasted into another shell', () => {
  test.for([
    ['bash', PRODUCTION, STAGING, 'was "production", and is "staging" here'],
    ['zsh', PRODUCTION, {}, 'was "production", and is not set here'],
    ['bash', {}, { KUBECONFIG: '' }, 'was not set, and is "" here'],
  ] as const)('is refused in %s, from %o to %o, and can still go to the right one', async (row, { skip }) => {
    const [shell, env, other, words] = row
    skip(shell === 'zsh' && !hasTool('zsh'))
    const reader = await startReader(TWO, { env, kind: { shell, isBracketed: false } })
    await reader.next()
    const output = await (await reader.newShell(other)).run(reader.copy())
    expect(output).toContain(`KUBECONFIG ${words}.`)
    expect(await reader.pasteBack(output)).toMatchObject({
      outcome: 'open',
      message: expect.stringMatching(/did not run/),
    })
    expect(lines(reader)).toHaveLength(1)
    await reader.finish()
    expect(lines(reader)).toEqual(['a', 'b'].map((id) => `${id} ${'KUBECONFIG' in env ? 'production' : 'none'}`))
  })

  test('is refused once the reader has exported another value in the same terminal', async () => {
    const reader = await afterFirstCell(TWO)
    await reader.shell.ask('export AWS_PROFILE="it\'s é"')
    expect(await reader.shell.run(reader.copy())).toContain('AWS_PROFILE was not set, and is "it\'s é" here')
    await reader.accept(reader.shell)
    await reader.finish()
    expect(reader.run.state.shell).toMatchObject({ ...PRODUCTION, AWS_PROFILE: "it's é" })
  })

  test('is refused although the page has seen no receipt, and the first action is undone as it ran', async () => {
    const reader = await startReader(TWO, { env: PRODUCTION })
    await reader.shell.run(reader.copy())
    reader.override()
    expect(await reader.accept(await reader.newShell(STAGING))).toBeUndefined()
    await reader.finish()
    await rollBackAll(reader)
    expect(lines(reader)).toEqual(['a production', 'b staging', 'undo b staging', 'undo a production'])
  })

  test('is refused on another machine, where the run has no files', async () => {
    const reader = await afterFirstCell(TWO)
    reader.ask('from', { key: 'a' })
    const other = await reader.newShell({ ...STAGING, TMPDIR: reader.box.work })
    expect(await other.run(reader.copy())).toContain('was "production"')
  })

  test('is refused by a shell that an earlier first block set up', async () => {
    const reader = await afterFirstCell(TWO)
    await reader.shell.ask('sed -i.old s/^same_shell/gone/ "$STEPGATE_RUN_DIR/.paste/driver.bash"')
    expect(await reader.shell.run(reader.copy())).toMatch(/refused\] Paste the first block again/)
    expect(lines(reader)).toEqual(['a production'])
  })

  test('is not refused for what a cell has exported, or the runbook gives', async () => {
    const head = 'inputs:\n  PGHOST: { default: db }\nenv:\n  AWS_PROFILE: own\n  START: ${PWD}'
    const text = book(
      head,
      step('set', sh('export KUBECONFIG=chosen; mkdir sub; cd sub')),
      step('b', sh(`echo ${SEEN} $PGHOST $AWS_PROFILE >> ../log`), sh('true')),
    )
    const reader = await afterFirstCell(text)
    await reader.next()
    await reader.next(await reader.newShell({ ...PRODUCTION, PGHOST: 'other', AWS_PROFILE: 'other' }))
    expect([lines(reader), reader.current]).toEqual([['chosen db own'], undefined])
  })

  test('is remembered by progress that was stored before the page remembered any', async () => {
    const reader = await afterFirstCell(TWO)
    reader.run.progress.events = reader.run.progress.events.filter(({ type }) => type !== 'shell-taken')
    Object.assign(reader.run.progress.events[0]!, { version: 2 })
    await reader.shell.ask('rm "$STEPGATE_RUN_DIR"/.paste/was-*')
    reader.reload()
    await reader.finish()
    askForRollback(reader)
    expect(await (await reader.newShell(STAGING)).run(reader.copy())).toContain('was "production"')
  })
})

describe('a shell that is accepted', () => {
  test('goes on record, makes env again, and leaves each rollback with the values that its action had', async () => {
    const seen = `${SEEN} "\${PGHOST-none}" "$(printenv CONTEX''T)"`
    const text = book(
      'env:\n  CONTEXT: in-${ZONE}',
      acting('a', seen),
      acting('b', seen),
      step('end', '<Confirm>Well.</Confirm>'),
    )
    const reader = await afterFirstCell(text, { ...PRODUCTION, ZONE: 'one' })
    const [first, old] = [reader.shell, reader.copy()]
    await reader.accept(await reader.newShell({ ...STAGING, ZONE: 'two', PGHOST: 'db' }))
    reader.reload()
    expect(reader.copy().split('\n')[0]!.split(' ')[2]).not.toBe(old.split('\n')[0]!.split(' ')[2])
    expect(await first.run(reader.copy())).toContain('was "staging", and is "production"')
    await reader.finish()
    await rollBackAll(reader)
    const [a, b] = ['a production none in-one', 'b staging db in-two']
    expect(lines(reader)).toEqual([a, b, `undo ${b}`, `undo ${a}`])
    expect(report(reader)).toMatch(/Accepted another shell: .*KUBECONFIG was .*production.*staging.*It has moved/)
  })

  test('for a rollback gives it the action’s values', async () => {
    const reader = await afterFirstCell(TWO)
    askForRollback(reader)
    expect(await reader.accept(await reader.newShell(STAGING))).toBeUndefined()
    expect(lines(reader)).toEqual(['a production'])
    await reader.next()
    expect(lines(reader)).toEqual(['a production', 'undo a production'])
    expect(report(reader)).toContain('Accepted another shell to roll back from')
  })

  test('has a debt paid with the action’s values', async () => {
    const reader = await afterFirstCell(
      book('', step({ id: 'a', owes: 'b' }, log(`a ${SEEN}`)), step('b', log(`b ${SEEN}`))),
    )
    await reader.accept(await reader.newShell(STAGING))
    await reader.next()
    expect(reader.ask('rerun')).toBeUndefined()
    await reader.finish()
    expect(lines(reader)).toEqual(['a production', 'b staging', 'b production'])
  })

  test('has approvals asked for again, and the checks above the action run again', async () => {
    const text = book('', step('ask', APPROVE), step('b', sh(`echo check ${SEEN} >> log`, 'verify'), log(`b ${SEEN}`)))
    const reader = await startReader(text, { env: PRODUCTION, files: FILES })
    reader.ask('attest', { part: 0 })
    await reader.next()
    await reader.accept(await reader.newShell(STAGING))
    expect([reader.run.offered, reader.current]).toMatchObject([
      undefined,
      { key: 'ask', question: { kind: 'attest' } },
    ])
    reader.ask('attest', { part: 0 })
    await reader.finish()
    expect(lines(reader)).toEqual(['check production', 'check staging', 'b staging'])
  })

  test('does not pass an action by a check on the other target', async () => {
    const reader = await afterFirstCell(book('', step('a', log('a'), sh('true', 'verify'))))
    await reader.accept(await reader.newShell(STAGING))
    await reader.finish()
    expect(reader.run.state.stepRuns.get('a')!.phase).toBe('overridden')
  })

  test('keeps the rollback of an action that had run before it was pasted there', async () => {
    const reader = await afterFirstCell(TWO)
    await reader.shell.run(reader.copy())
    const other = await reader.newShell(STAGING)
    const answered = other.sees('Run it again?').then(() => other.type('y\r'))
    await Promise.all([reader.accept(other), answered])
    expect(reader.current!.phase).toBe('unknown')
    await rollBackAll(reader)
    expect(lines(reader)).toEqual(['a production', 'b production', 'undo b production', 'undo a production'])
  })

  test('leaves a value that a cell set, although the first shell had it already', async () => {
    const text = book(
      '',
      step('set', sh('export KUBECONFIG=production')),
      step('b', log('"$(printenv KUBE\'\'CONFIG)"')),
    )
    const reader = await afterFirstCell(text)
    await reader.accept(await reader.newShell(STAGING))
    await reader.finish()
    expect(lines(reader)).toEqual(['production'])
  })

  test('enters a loop anew, but takes going back once a cell has run in it', async () => {
    const loop = tag('Each', { item: 'N', of: 'ZONES' }, step('b', log('b $N')))
    const reader = await afterFirstCell(book('env:\n  ALL: ${ZONES}', step('a', sh('true')), loop), { ZONES: 'x' })
    expect(await reader.accept(await reader.newShell({ ZONES: 'y\nz' }))).toBeUndefined()
    await reader.next()
    expect(await reader.accept(await reader.newShell({ ZONES: 'w' }))).toContain('Go back to step "b[y]"')
    reader.ask('from', { key: 'b[y]' })
    expect(await reader.accept(reader.shell)).toBeUndefined()
    await reader.finish()
    expect(lines(reader)).toEqual(['b y', 'b w'])
  })
})

describe('a remembered variable that holds a secret', () => {
  const receiptIn = (output: string) =>
    gunzipSync(
      Buffer.from(/receipt\]([^[]*)\[stepgate/.exec(output.slice(output.lastIndexOf(' receipt]')))![1]!, 'base64'),
    ).toString()

  test.each([
    ['DATABASE_URL', 'postgres://app:hunter2-@/x@HOST/db', 'postgres://app:[secret]@HOST/db'],
    ['REDIS_URL', 'redis://:/hunter2@HOST', 'redis://:[secret]@HOST'],
    ['DATABASE_URL', 'app:hunter2@tcp(HOST)/db', 'app:[secret]@tcp(HOST)/db'],
    ['PGDATABASE', "host=HOST password='a hunter2' user=app", 'host=HOST password=[secret] user=app'],
    ['GH_REPO', 'https://hunter2hunter2hunter2@HOST/r', 'https://[secret]@HOST/r'],
    ['DOCKER_HOST', 'ssh://deploy@HOST', 'ssh://deploy@HOST'],
  ])('is compared by the rest of %s=%s, and stays out of receipts and storage', async (name, value, masked) => {
    const env = (host: string) => ({
      [name]: value.replace('HOST', host),
      API_TOKEN: 'hunter2-of-the-shell',
      LOGIN: 'hunter2!',
    })
    const reader = await startReader(book('env:\n  DB_PASSWORD: ${LOGIN}', acting('a'), acting('b')), {
      env: env('one'),
    })
    const first = await reader.shell.run(reader.copy())
    await reader.pasteBack(first)
    const other = reader.shell
    await other.ask(`export ${name}="${value.replace('HOST', 'two')}"`)
    const refused = await other.run(reader.copy())
    expect(refused).toContain(`was "${masked.replace('HOST', 'one')}", and is "${masked.replace('HOST', 'two')}" here`)
    await reader.accept(other)
    await reader.finish()
    const files = await other.ask('cat "$STEPGATE_RUN_DIR"/.paste/was-*')
    expect([receiptIn(first), receiptIn(refused), refused, reader.stored, files].join()).not.toContain('hunter2')
  })

  test('is compared by a digest where its address is the secret', async () => {
    const env = (path: string) => ({ RESTIC_REPOSITORY: `host/${path}`, API_TOKEN: path })
    const reader = await afterFirstCell(TWO, env('hunter2-of-one'))
    const refused = await (await reader.newShell(env('hunter2-of-two'))).run(reader.copy())
    expect(refused).toContain('RESTIC_REPOSITORY was "[secret, address')
    expect([receiptIn(refused), refused, reader.stored].join()).not.toContain('hunter2')
  })

  test('has to be in the shell in which its action is undone', async () => {
    const env = (host: string) => ({ DATABASE_URL: `postgres://app:hunter2@${host}` })
    const seen = '"${DB#*@}"'
    const text = book(
      'env:\n  DB: ${DATABASE_URL}',
      acting('a', seen),
      acting('b', seen),
      step('end', '<Confirm>Well.</Confirm>'),
    )
    const reader = await afterFirstCell(text, env('one'))
    const first = reader.shell
    await reader.accept(await reader.newShell(env('two')))
    await reader.finish()
    askForRollback(reader)
    await reader.next()
    askForRollback(reader)
    expect((await reader.next()).message).toContain('a shell that has DATABASE_URL as it was')
    expect(await reader.accept(reader.shell)).toContain('cannot be accepted')
    await reader.next(first)
    expect(lines(reader)).toEqual(['a one', 'b two', 'undo b two', 'undo a one'])
  })
})

describe('a text that is published again', () => {
  const [ask, wipe] = [step('ask', APPROVE), step('wipe', log('wiped'))]
  const published = (...blocks: string[]) => dataOf(book('', ...blocks), FILES)
  const draining = (node: string, undo = `uncordon ${node}`) =>
    book('', step('a', log(`cordon ${node}`), tag('Rollback', {}, log(undo))), ask)

  test('cannot move an approval, at once or in two editions, and the run goes on under one that fits', async () => {
    const reader = await startReader(book('', ask, wipe), { files: FILES })
    expect(reader.reload(published(wipe, ask))).toContain('ahead of the actions')
    expect(reader.reload(published(wipe))).toContain('needs an approval')
    expect(reader.reload(published(ask))).toBeUndefined()
    expect(reader.reload(published(wipe, ask))).toContain('an earlier text')
    expect(reader.reload(published(ask, wipe))).toBeUndefined()
    reader.ask('attest', { part: 0 })
    await reader.finish()
    expect(lines(reader)).toEqual(['wiped'])
  })

  test.each(['has its receipt', 'was only copied', 'was overridden'])(
    'cannot turn on another target the rollback of an action that %s',
    async (how) => {
      const reader = await startReader(draining('n1'), { files: FILES })
      const output = await reader.shell.run(reader.copy())
      if (how === 'has its receipt') await reader.pasteBack(output)
      if (how === 'was overridden') reader.override()
      expect(reader.reload(dataOf(draining('n2'), FILES))).toContain('has acted with "n1"')
      expect(reader.reload(published(step('a', log('cordon n1')), ask))).toContain('keep it with a <Rollback>')
      const mended = dataOf(draining('n1', 'gently uncordon n1'), FILES)
      expect(reader.reload(mended)).toContain('changes what undoes step "a"')
      expect(reader.reload(mended, 'It is gentler.')).toBeUndefined()
      expect(report(reader)).toContain('It is gentler.')
      reader.ask('stop')
      await rollBackAll(reader)
      expect(lines(reader)).toEqual(['cordon n1', 'gently uncordon n1'])
    },
  )
})

describe('a shell on another machine, before the page has a receipt', () => {
  test.each([
    ['n', ['a production']],
    ['y', ['a production', 'undo a staging']],
  ])('asks before it runs a cell, and takes %s for an answer', async (answer, logged) => {
    const reader = await startReader(TWO, { env: PRODUCTION })
    await reader.shell.run(reader.copy())
    reader.override()
    askForRollback(reader)
    const other = await reader.newShell({ ...STAGING, TMPDIR: reader.box.work })
    other.send(reader.copy())
    expect(await other.ended(/\[y\/N\]|ends: exit/)).toContain('same target')
    other.type(`${answer}\r`)
    await other.ended()
    expect(lines(reader)).toEqual(logged)
  })
})

describe('the address in a secret input', () => {
  const head = 'inputs:\n  URL: { secret: true }'
  const text = book(
    head,
    acting('a', '"${URL#*@}"'),
    acting('b', '"${URL#*@}"'),
    step('end', '<Confirm>Well.</Confirm>'),
  )
  const at = (host: string, password = 'hunter2') => ({ URL: `postgres://app:${password}@${host}/db` })

  test('is held to, whatever the password is, and is stored only as a digest', async () => {
    const reader = await afterFirstCell(text, at('production'))
    await reader.shell.ask(`export URL=${at('staging').URL}; __sg_secrets=`)
    expect(await reader.shell.run(reader.copy())).toMatch(
      /URL was "\[secret, address \w{8}\]", and is "\[secret, address/,
    )
    await reader.shell.ask(`export URL=${at('production', 'another-one').URL}`)
    await reader.finish()
    expect(lines(reader)).toEqual(['a production/db', 'b production/db'])
    expect(reader.stored).not.toMatch(/production|hunter2/)
  })

  test('has to be the action’s for its rollback, also once another is accepted', async () => {
    const reader = await afterFirstCell(text, at('production'))
    await reader.shell.ask(`export URL=${at('staging').URL}; __sg_secrets=`)
    expect(await reader.accept(reader.shell)).toBeUndefined()
    await reader.finish()
    askForRollback(reader)
    await reader.next()
    askForRollback(reader)
    expect((await reader.next()).message).toContain('a shell that has URL as it was')
    await reader.shell.ask(`export URL=${at('production').URL}; __sg_secrets=`)
    await reader.next()
    expect(lines(reader)).toEqual(['a production/db', 'b staging/db', 'undo b staging/db', 'undo a production/db'])
  })

  test('has the digest that the runner gives it', async () => {
    const secrets = {
      URL: 'postgres://app:p@ss@db.test:5432/app?sslmode=require',
      GO: 'app:hunter2@tcp(db.test:3306)/app',
      ORACLE: 'app/hunter2@db.test:1521/app',
      CACHE: 'cache.test:6379,password=hunter2',
      PAIRS: 'Server=db.test;Initial Catalog=app;Password=hunter2;transport=tcp',
      JSON: '{"port": 5432, "host":"db.test", "password": "hunter2", "next": "https://b.test/x"}',
      DB_HOST: 'db.test',
      API_TOKEN: 'hunter2-hunter2',
    }
    const inputs = Object.keys(secrets).map((name) => `\n  ${name}: { secret: true }`)
    const { run } = await afterFirstCell(book(`inputs:${inputs.join('')}`, step('a', sh('true'))), secrets)
    for (const [name, secret] of Object.entries(secrets)) {
      const digest = addressDigest(name, secret)
      expect(run.state.shell?.[name], name).toEqual({ masked: digest ? `[secret, address ${digest}]` : '[secret]' })
    }
  })
})

describe('a link in the path of the working folder that is repointed', () => {
  const saw = (verb: string, more = '') => sh(`echo ${verb} $(cat name) >> ../log${more}`)
  const END = step('end', '<Confirm>Well.</Confirm>')
  const point = (reader: Reader, to: string) => reader.shell.ask(`ln -sfn "${to}" ${reader.box.path('current')}`)

  async function inLink(...steps: string[]) {
    const reader = await startReader(book('', ...steps))
    for (const name of ['it is one', 'two']) reader.box.write(`${name}/name`, name)
    await point(reader, 'it is one')
    return reader
  }

  test.each([
    ['an earlier step', step('enter', sh('cd current')), saw('act')],
    ['the action', '', sh('cd current; echo act $(cat name) >> ../log')],
  ])('leaves each rollback where its action ran, after a cd by %s', async (_, above, action) => {
    const reader = await inLink(above, step('act', action, tag('Rollback', {}, saw('undo'), saw('more'))), END)
    await reader.finish()
    await point(reader, 'two')
    reader.ask('from', { key: 'act' })
    await reader.finish()
    reader.reload()
    while (openRollbacks(reader.run.state).length) {
      askForRollback(reader)
      await reader.finish()
    }
    expect(lines(reader)).toEqual([
      'act it is one',
      'act two',
      'undo two',
      'more two',
      'undo it is one',
      'more it is one',
    ])
  })

  test.each([
    ['has no receipt', ''],
    ['fails', '; false'],
  ])('does so where the action %s', async (_, end) => {
    const reader = await inLink(
      step('enter', sh('cd current')),
      step('act', saw('act', end), tag('Rollback', {}, saw('undo'))),
      END,
    )
    await reader.next()
    await (end ? reader.next() : reader.shell.run(reader.copy()))
    reader.override()
    await point(reader, 'two')
    await rollBackAll(reader)
    expect(lines(reader)).toEqual(['act it is one', 'undo it is one'])
  })

  test('has a debt paid where its action ran, and not at all while that folder is gone', async () => {
    const reader = await inLink(
      step('enter', sh('cd current')),
      step({ id: 'act', owes: 'pay' }, saw('act')),
      step('pay', saw('pay')),
    )
    await reader.next()
    await reader.next()
    await point(reader, 'two')
    await reader.next()
    expect(reader.ask('rerun')).toBeUndefined()
    await reader.shell.ask(`mv ${reader.box.path('it')}* ${reader.box.path('aside')}`)
    expect(await reader.shell.run(reader.copy())).toContain('it is one, which is gone')
    await reader.shell.ask(`mv ${reader.box.path('aside')} "${reader.box.path('it is one')}"`)
    await reader.finish()
    expect(lines(reader)).toEqual(['act it is one', 'pay two', 'pay it is one'])
  })
})

describe('the first block, pasted again', () => {
  test.for(['bash', 'zsh'] as const)('in %s leaves STEPGATE_RUNBOOK_DIR where it was', async (shell, { skip }) => {
    skip(shell === 'zsh' && !hasTool('zsh'))
    const text = book('', step('a', sh('mkdir sub; cd sub')), step('b', sh('echo b >> "$STEPGATE_RUNBOOK_DIR/log"')))
    const reader = await startReader(text, { kind: { shell, isBracketed: true } })
    await reader.next()
    await reader.shell.setUp(setupText(reader.run))
    await reader.finish()
    expect(lines(reader)).toEqual(['b'])
  })
})

describe('a rollback in a run with a secret, once the shell is lost', () => {
  const env = { TOKEN: 'hunter2-hunter2' }
  const undoing = (action: string, undo: string) =>
    book(
      'inputs:\n  TOKEN: { secret: true }\n  ZONE: { default: east }',
      step('a', sh(action), tag('Rollback', {}, sh(undo))),
      step('end', '<Confirm>Well.</Confirm>'),
    )

  test('has the values, the functions and the folder that its action left', async () => {
    const action = 'mkdir sub; cd sub; NODE=n$((1 + 1)); say() { echo "$@" >> ../log; }'
    const reader = await afterFirstCell(undoing(action, 'say undo $NODE $ZONE ${#TOKEN}'), env)
    reader.shell = await reader.newShell()
    await rollBackAll(reader)
    expect(lines(reader)).toEqual(['undo n2 east 15'])
  })

  test('asks for what only that shell had, and no file holds it', async () => {
    const action = 'SESSION_TOKEN=$(rev <<<"$TOKEN")'
    const reader = await afterFirstCell(undoing(action, 'echo "$SESSION_TOKEN" | tee log'), env)
    const shell = await reader.newShell()
    expect(await shell.ask('grep -rlE "hunter2|2retnuh" "$STEPGATE_RUN_DIR"')).toBe('')
    askForRollback(reader)
    shell.send(reader.copy())
    expect(await shell.ended(/lost with its shell.*: |refused\]/)).not.toContain('refused]')
    shell.type('typed-by-hand\r')
    expect(await reader.pasteBack(await shell.ended())).toMatchObject({ outcome: 'passed' })
    expect([lines(reader), reader.stored.includes('typed-by-hand')]).toEqual([['typed-by-hand'], false])
  })
})
