import { execFileSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { book, fence, log, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'

const GATE = step('gate', sh('test -f mended', 'verify'))
const acting = (words: string) => step('act', log(`act ${words}`), tag('Rollback', {}, log(`undo ${words}`)))
const BACK = ['resume', 'last', '--yes', '--from', 'act']
const ROLL_BACK = ['abort', 'last', '--rollback', '--yes']

test('a rollback gets the secret that its command gives for the old target, and none is stored', async () => {
  const box = sandbox()
  const head = 'inputs:\n  C: {}\n  KEY: { secret: true, from: "cat key-$C" }'
  for (const name of ['east', 'west']) box.write(`key-${name}`, `walnut-of-${name}`)
  const { stderr } = await box.runText(book(head, acting('$C $KEY'), GATE), ['--input', 'C=east'])
  const outputs = [stderr, (await box.run([...BACK, '--input', 'C=west'])).stderr, (await box.run(ROLL_BACK)).stderr]
  expect(box.read('log')).toBe(
    'act east walnut-of-east\nact west walnut-of-west\nundo west walnut-of-west\nundo east walnut-of-east\n',
  )
  expect([...outputs, (await box.run(['report', 'last'])).stdout].join()).not.toContain('walnut')
})

test('a value that was given stays, and one that is no longer a choice has to be given anew', async () => {
  const box = sandbox()
  const head = 'inputs:\n  C: {}\n  DB: { from: "echo db.$C" }\n  NODE: { options-from: "echo $C-1" }'
  const inputs = (...pairs: string[]) => pairs.flatMap((pair) => ['--input', pair])
  await box.runText(book(head, acting('$C $DB $NODE'), GATE), inputs('C=east', 'DB=mine', 'NODE=east-1'))
  const refused = await box.run([...BACK, ...inputs('C=west')])
  expect(refused).toMatchObject({ exit: 2, stderr: expect.stringContaining('The choices of NODE have changed') })
  await box.run([...BACK, ...inputs('C=west', 'NODE=west-1')])
  expect(box.read('log')).toBe('act east mine east-1\nact west mine west-1\n')
})

test('a rollback has the old home path, and lacks a variable that a reload has added to env', async () => {
  const box = sandbox()
  const env = { HOME: box.work }
  const text = (more: string) =>
    book(`inputs:\n  P: { type: path }\nenv:\n  Q: \${P}/q${more}`, acting('$P $Q ${ADDED-unset}'), GATE)
  await box.runText(text(''), ['--input', 'P=~/a'], env)
  box.write('book.mdx', text('\n  ADDED: yes'))
  await box.run([...BACK, '--reload', '--input', 'P=~/b'], env)
  const elsewhere = { HOME: box.path('other') }
  expect(await box.run(ROLL_BACK, elsewhere)).toMatchObject({ exit: 2 })
  await box.run([...ROLL_BACK, '--accept-env', 'sudo'], elsewhere)
  expect(box.read('log')!.replaceAll(box.work, 'HOME')).toBe(
    'act HOME/a HOME/a/q unset\nact HOME/b HOME/b/q yes\nundo HOME/b HOME/b/q yes\nundo HOME/a HOME/a/q unset\n',
  )
})

test('a zx rollback has the shell of its action, whether a variable was set or not', async () => {
  const box = sandbox()
  const undo = fence('zx', "fs.appendFileSync('log', `undo ${process.env.PGHOST} ${process.env.DOCKER_HOST}\\n`)")
  await box.runText(book('', step('act', log('act'), tag('Rollback', {}, undo)), GATE), [], { PGHOST: 'one' })
  const other = { DOCKER_HOST: 'two' }
  const refused = await box.run(ROLL_BACK, other)
  expect(refused).toMatchObject({ exit: 2, stderr: expect.stringContaining('PGHOST was "one", and is not set here') })
  await box.run([...ROLL_BACK, '--accept-env', 'new laptop'], other)
  expect(box.read('log')).toBe('act\nundo one undefined\n')
  expect((await box.run(['report', 'last'])).stdout).toContain('new laptop')
})

test('a password in a remembered variable is neither stored nor shown', async () => {
  const box = sandbox()
  const url = (host: string) => ({ DATABASE_URL: `postgres://app:walnut-7741@${host}/db` })
  const show = step('show', sh('echo $DATABASE_URL', 'verify'), fence('expect', 'one.test'))
  const { id } = await box.runText(book('', show, GATE), [], url('one.test'))
  const { exit, stderr } = await box.run(['resume', id, '--yes', '--recheck'], url('two.test'))
  expect([exit, stderr]).toEqual([2, expect.stringMatching(/one\.test.*two\.test/s)])
  expect(stderr + box.read(`../state/runs/${id}/journal.jsonl`)!.toString()).not.toContain('walnut')
})

test('an include that was entered with the old shell has to be entered anew', async () => {
  const box = sandbox()
  box.write('part.mdx', book('env:\n  AIM: at.${SITE}', acting('$AIM'), GATE, step('more', log('more $AIM'))))
  await box.runText(book('', '<Include src="part.mdx" id="part" />'), [], { SITE: 'east' })
  box.write('mended', '')
  const accept = ['resume', 'last', '--yes', '--accept-env', 'moved']
  const refused = await box.run([...accept, '--recheck'], { SITE: 'west' })
  expect(refused).toMatchObject({ exit: 2, stderr: expect.stringContaining('Go back to step "part/act"') })
  expect(await box.run([...accept, '--from', 'part/act'], { SITE: 'west' })).toMatchObject({ exit: 0 })
  expect(box.read('log')).toBe('act at.east\nact at.west\nmore at.west\n')
})

test('check --like is refused where the baselines were taken for another target', async () => {
  const box = sandbox()
  const before = step('before', sh('echo "size of $C"', 'verify capture=SIZE keep'))
  const after = step('after', sh('test "$SIZE" = "size of $C" && test -f mended', 'verify'))
  await box.runText(book('inputs:\n  C: {}', before, after), ['--input', 'C=east'])
  box.write('mended', '')
  const check = ['check', 'book.mdx', '--step', 'after', '--like', 'last']
  expect(await box.run(check)).toMatchObject({ exit: 0 })
  expect(await box.run([...check, '--input', 'C=west'])).toMatchObject({ exit: 2 })
  expect(await box.run(check, { KUBECONFIG: 'other' })).toMatchObject({ exit: 2 })
})

test.each([
  ['a script', 'C', 'bash look.sh'],
  ['a program that is not known', 'C', 'nproc'],
  ['Helm', 'HELM_NAMESPACE', 'true'],
  ['a well-known program', 'PGHOST', 'true'],
])('an input that %s may have read takes going back, although a later step names it', async (_, name, code) => {
  const box = sandbox()
  box.write('look.sh', '')
  const text = book(`inputs:\n  ${name}: {}`, step('look', sh(code, 'verify')), GATE, acting(`$${name}`))
  await box.runText(text, ['--input', `${name}=staging`])
  const refused = await box.run(['resume', 'last', '--yes', '--from', 'gate', '--input', `${name}=production`])
  expect(refused).toMatchObject({ exit: 2, stderr: expect.stringContaining(`"look" has already used ${name}`) })
})

test('a script that reads an exported variable is undone for each of its values', async () => {
  const box = sandbox()
  box.write('do.sh', 'echo "$1 $SITE" >> log')
  const act = step('do', sh('bash do.sh act'), tag('Rollback', {}, sh('bash do.sh undo')))
  box.write('site', 'east')
  await box.runText(book('', step('act', sh('export SITE=$(cat site)')), act, GATE))
  box.write('site', 'west')
  await box.run(BACK)
  await box.run(ROLL_BACK)
  expect(box.read('log')).toBe('act east\nact west\nundo west\nundo east\n')
})

test('a reload that changes the command of a secret reopens what used it, and each act keeps its own', async () => {
  const box = sandbox()
  const text = (name: string) => book(`inputs:\n  URL: { secret: true, from: cat ${name} }`, acting('$URL'), GATE)
  for (const name of ['east', 'west']) box.write(name, `walnut-${name}`)
  await box.runText(text('east'))
  box.write('book.mdx', text('west'))
  expect(await box.run(['resume', 'last', '--yes', '--reload'])).toMatchObject({ exit: 2 })
  await box.run([...BACK, '--reload'])
  await box.run(ROLL_BACK)
  expect(box.read('log')).toBe('act walnut-east\nact walnut-west\nundo walnut-west\nundo walnut-east\n')
})

test.each([
  ['SITE', sh('if true; then export SITE=east; fi')],
  ['SITE', sh('source ./east.env')],
  ['SITE', fence('zx', "process.env.SITE = 'east'")],
  ['AWS_PROFILE', sh('export AWS_PROFILE=east')],
])('a cell that sets %s to what the shell had already passes it on: %s', async (name, cell) => {
  const box = sandbox()
  box.write('east.env', 'SITE=east\n')
  await box.runText(book('', step('login', cell), GATE, acting(`$${name}`)), [], { [name]: 'east' })
  box.write('mended', '')
  await box.run(['resume', 'last', '--yes', '--recheck', '--accept-env', 'moved'], { [name]: 'west' })
  expect(box.read('log')).toBe('act east\n')
})

test('a step whose action ran under another shell than its check does not end as passed', async () => {
  const box = sandbox()
  const text = book('', step('act', log('act'), sh('test "$KUBECONFIG" = west', 'verify')))
  await box.runText(text, [], { KUBECONFIG: 'east' })
  const { steps } = await box.json(['resume', 'last', '--yes', '--recheck', '--accept-env', 'x'], {
    KUBECONFIG: 'west',
  })
  expect(steps).toEqual({ act: 'overridden' })
})

test('a confirmation in a step of its own does not carry over to another target', async () => {
  const box = sandbox()
  const text = book('inputs:\n  C: {}', step('sure', tag('Confirm', {}, 'It is backed up.')), GATE, acting('$C'))
  await box.runText(text, ['--input', 'C=staging', '--confirm', 'sure'])
  const refused = await box.run(['resume', 'last', '--yes', '--from', 'gate', '--input', 'C=production'])
  expect(refused).toMatchObject({ exit: 2, stderr: expect.stringContaining('"sure" has already used C') })
})

test('a reload cannot turn a rollback on another target than its action had', async () => {
  const box = sandbox()
  await box.runText(book('', acting('node-1'), GATE))
  box.write('book.mdx', book('', acting('node-2'), GATE))
  const refused = await box.run([...BACK, '--reload'])
  expect(refused).toMatchObject({ exit: 2, stderr: expect.stringContaining('has acted with "node-1"') })
  box.write('book.mdx', book('', step('act', log('act node-2'), tag('Rollback', {}, log('undo node-1 node-2'))), GATE))
  await box.run([...BACK, '--reload', '--accept-rollback', 'It undoes both.'])
  await box.run(ROLL_BACK)
  expect(box.read('log')).toBe('act node-1\nact node-2\nundo node-1 node-2\n')
})

test.each([
  ['fails', 'false'],
  ['is killed', 'kill -9 $$'],
])('a rollback does not get the old value of a variable that its action set before it %s', async (_, end) => {
  const box = sandbox()
  const text = (undo: string) =>
    book(
      '',
      step('first', sh('NODE=a')),
      step(
        'act',
        sh(`NODE=b\necho act $NODE >> log\n${end}`),
        tag('Rollback', {}, sh(`${undo}echo undo $NODE >> log`)),
      ),
    )
  await box.runText(text(''))
  const refused = await box.run(ROLL_BACK)
  expect(refused).toMatchObject({ exit: 2, stderr: expect.stringContaining('set NODE in an action that did not pass') })
  box.write('book.mdx', text('NODE=b\n'))
  await box.run(['resume', 'last', '--reload', '--accept-rollback', 'it was b'])
  expect(await box.run(ROLL_BACK)).toMatchObject({ exit: 0 })
  expect(box.read('log')).toBe('act b\nundo b\n')
})

test.each([
  ['exports a tool’s target', sh('export PGHOST=other\nfalse'), 2],
  ['captures it', sh('echo b; false', 'capture=NODE'), 2],
  ['fails before it sets it', sh('false\nNODE=b'), 0],
  ['sets it to what it was', sh('NODE=a\nfalse'), 0],
  ['sets only another variable', sh('OTHER=b\nfalse'), 0],
])('a rollback that reads NODE, after a failed action that %s', async (_, action, exit) => {
  const box = sandbox()
  await box.runText(
    book('', step('first', sh('NODE=a OTHER=a')), step('act', action, tag('Rollback', {}, log('$NODE')))),
  )
  expect(await box.run(ROLL_BACK)).toMatchObject({ exit })
  expect(box.read('log')).toBe(exit ? undefined : 'a\n')
})

test.each([
  ['--cwd', '', ['--cwd', 'current']],
  ['an earlier step', step('enter', sh('cd current')), []],
])(
  'each rollback runs where its action did, after the link that %s led through is repointed',
  async (_, above, flags) => {
    const box = sandbox()
    for (const name of ['one', 'two']) box.write(`${name}/name`, name)
    const point = (to: string) => execFileSync('ln', ['-sfn', to, box.path('current')])
    const saw = (verb: string) => sh(`echo ${verb} $(cat name) >> ../log`)
    point('one')
    await box.runText(book('', above, step('act', saw('act'), tag('Rollback', {}, saw('undo'))), GATE), flags)
    point('two')
    await box.run(BACK)
    expect(await box.run(ROLL_BACK)).toMatchObject({ exit: 0 })
    expect(box.read('log')).toBe('act one\nact two\nundo two\nundo one\n')
  },
)

test('a rollback whose folder has gone from behind a link waits for --cwd', async () => {
  const box = sandbox()
  for (const name of ['one', 'two', 'three']) box.write(`${name}/name`, name)
  const shell = (code: string) => execFileSync('sh', ['-c', code], { cwd: box.work })
  shell('ln -s one current')
  await box.runText(book('', step('act', sh('cd current'), tag('Rollback', {}, sh('cat name >> ../log'))), GATE))
  shell('ln -sfn two current && rm -r one')
  expect(await box.run(ROLL_BACK)).toMatchObject({ exit: 2, stderr: expect.stringContaining('one, which is gone') })
  expect(await box.run([...ROLL_BACK, '--cwd', 'three'])).toMatchObject({ exit: 0 })
  expect(box.read('log')).toBe('three')
})

test('a debt stands where the owed step has acted behind a repointed link', async () => {
  const box = sandbox()
  for (const name of ['one', 'two']) box.write(`${name}/name`, name)
  execFileSync('ln', ['-s', 'one', box.path('current')])
  const saw = (verb: string) => sh(`echo ${verb} $(cat name) >> ../log`)
  const steps = [
    step({ id: 'act', owes: 'pay' }, saw('act')),
    step('move', sh('ln -sfn two ../current')),
    step('pay', saw('pay')),
  ]
  expect(await box.runText(book('', ...steps), ['--cwd', 'current'])).toMatchObject({ exit: 3 })
  expect(await box.run(['resume', 'last', '--yes', '--rerun'])).toMatchObject({ exit: 0 })
  expect(box.read('log')).toBe('act one\npay two\npay one\n')
})
