// The real kubectl keeps its context in a file, and each pasted cell writes down the one that it finds there.
import { execFileSync } from 'node:child_process'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { readContexts } from '../../server/runner/live/context-files.ts'
import { reportOf } from '../../src/browser/paste/report.ts'
import { cellsOf } from '../../src/plan/plan.ts'
import { openRollbacks } from '../../src/run/progress/undoing.ts'
import { cellByHand, setupByHand } from '../../src/site/article/by-hand.ts'
import { book, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { openShell } from '../support/shell.ts'
import { hasTool, toolPath } from '../support/tools.ts'
import { dataOf, startReaderOf, type Reader } from './reader.ts'

const saw = (verb: string) => sh(`echo ${verb} $(kubectl config current-context) >> log`)
const acting = (id: string, attributes = {}) =>
  step({ id, ...attributes }, saw(id), tag('Rollback', {}, saw(`undo ${id}`)))
const END = step('end', '<Confirm>Well.</Confirm>')
const MOVE = step('move', sh('kubectl config use-context west'))
const lines = (reader: Reader) => reader.box.read('log')?.trim().split('\n') ?? []
const configOf = (current: string) =>
  JSON.stringify({
    'current-context': current,
    contexts: ['east', 'west'].map((name) => ({ name, context: { cluster: name } })),
  })

async function clusters(...blocks: string[]) {
  const [box, program] = [sandbox(), toolPath('kubernetes-client')]
  const env = { HOME: box.work, PATH: `${path.dirname(program)}:/usr/bin:/bin` }
  box.write('.kube/config', configOf('east'))
  box.write('own.yaml', configOf('east'))
  const kubectl = (...args: string[]) => execFileSync(program, ['config', ...args], { env, cwd: box.work })
  const head = 'inputs:\n  ALL: { type: list, default: [east, west] }'
  const reader = await startReaderOf(dataOf(book(head, ...blocks)), box, { env })
  return { reader, env, kubectl, use: (name: string) => kubectl('use-context', name) }
}

function askForRollback(reader: Reader) {
  const { act } = openRollbacks(reader.run.state)[0]!
  return reader.ask('rollback', { key: act.stepRun.key, act: act.id })
}

async function withoutReceipt(reader: Reader) {
  await reader.shell.run(reader.copy())
  reader.override()
}

describe.skipIf(!hasTool('kubernetes-client'))('a context that is switched between two pasted cells', () => {
  test.each([
    'use-context west',
    'set-context east --namespace=other',
    'set-cluster east --server=https://127.0.0.1:1',
  ])('by %s stops the next until it is put back', async (change) => {
    const { reader, kubectl } = await clusters(step('first', sh('true')), acting('a'))
    await reader.next()
    kubectl(...change.split(' '))
    expect(await reader.shell.run(reader.copy())).toMatch(/refused\] kubectl's context in .* was "east", and is "/)
    reader.box.write('.kube/config', configOf('east'))
    await reader.finish()
    expect(lines(reader)).toEqual(['a east'])
  })

  test.each([
    ['', true],
    ['east', false],
  ])('stops a command whose --context is %j only if that is empty', async (context, isRefused) => {
    const named = step('a', sh('kubectl --context "$CTX" config view'))
    const { reader, use } = await clusters(step('first', sh(`CTX=${context}`)), named)
    await reader.next()
    use('west')
    expect(/refused\] kubectl's context/.test(await reader.shell.run(reader.copy()))).toBe(isRefused)
  })

  test.each(['a receipt', 'no receipt'])(
    'can be accepted, and an action with %s is undone only where it acted',
    async (proof) => {
      const { reader, use } = await clusters(acting('a'), acting('b'), END)
      await (proof === 'a receipt' ? reader.next() : withoutReceipt(reader))
      use('west')
      expect(await reader.accept(reader.shell)).toBeUndefined()
      await reader.finish()
      askForRollback(reader)
      await reader.next()
      askForRollback(reader)
      expect((await reader.next()).message).toContain('Switch that back')
      expect(await reader.accept(reader.shell)).toContain('cannot be accepted')
      use('east')
      await reader.next()
      expect(lines(reader)).toEqual(['a east', 'b west', 'undo b west', 'undo a east'])
      expect(reportOf(reader.run.state, reader.run.progress.events, 'md')).toMatch(/east.*west.*It has moved/)
    },
  )

  test.each(['a receipt', 'no receipt'])(
    'by a cell with %s is followed, but not by a step that the run goes back to',
    async (proof) => {
      const { reader } = await clusters(acting('a'), MOVE, acting('b'), acting('c'), END)
      await reader.next()
      await (proof === 'a receipt' ? reader.next() : withoutReceipt(reader))
      await reader.finish()
      reader.ask('from', { key: 'a' })
      expect(await reader.shell.run(reader.copy())).toContain('was "east", and is "west"')
      expect(lines(reader)).toEqual(['a east', 'b west', 'c west'])
    },
  )

  test('leaves a debt on the old one standing, until it is paid there', async () => {
    const { reader, use } = await clusters(acting('a', { owes: 'pay' }), MOVE, step('pay', saw('pay')))
    for (let cell = 0; cell < 3; cell++) await reader.next()
    expect(reader.ask('rerun')).toBeUndefined()
    expect((await reader.next()).message).toContain('Switch that back')
    use('east')
    await reader.finish()
    expect(lines(reader)).toEqual(['a east', 'pay west', 'pay east'])
  })

  test.each([
    ['export KUBECONFIG=$PWD/own.yaml', 'kubectl config view'],
    ['FILE=own.yaml', 'kubectl --kubeconfig "$FILE" config view'],
    ['k() { kubectl --kubeconfig own.yaml "$@"; }', 'k config view'],
    ['export KUBECONFIG=own.yaml; echo true > script.sh', 'bash script.sh'],
  ])('is seen in the file that follows from %j', async (first, code) => {
    const { reader, kubectl } = await clusters(step('set', sh(first)), step('a', sh(code)), step('b', sh(code)))
    await reader.next()
    await reader.next()
    kubectl('--kubeconfig', 'own.yaml', 'use-context', 'west')
    expect(await reader.shell.run(reader.copy())).toContain('own.yaml was "east", and is "west"')
  })

  test('does not concern a cell that names or chooses its own', async () => {
    const named = step('b', sh('kubectl --context east config get-contexts'))
    const { reader, use } = await clusters(acting('a'), named, MOVE, acting('c'))
    await reader.next()
    use('west')
    await reader.finish()
    expect(lines(reader)).toEqual(['a east', 'c west'])
  })

  test.each([
    ['set-context west --namespace=other', 'west'],
    ['set-cluster west --server=https://127.0.0.1:1', '"$CTX"'],
  ])('by `%s` stops a command with --context %s, unless a cell of the run did that', async (change, context) => {
    const named = (id: string) => sh(`kubectl --context ${context} config view; echo ${id} >> log`)
    const { reader, kubectl } = await clusters(
      step('first', sh('CTX=west')),
      step('one', named('one'), tag('Rollback', {}, named('undo'))),
      step('two', named('two')),
      step('own', sh(`kubectl config ${change}`)),
      step('three', named('three')),
      END,
    )
    await reader.next()
    await reader.next()
    kubectl(...change.split(' '))
    expect(await reader.shell.run(reader.copy())).toMatch(
      /refused\] the context west in .* was "west", and is "west \(/,
    )
    reader.box.write('.kube/config', configOf('east'))
    await reader.finish()
    expect(reader.run.state.contexts).toMatchObject(
      readContexts([`the context west in ${reader.box.path('.kube/config')}`]),
    )
    askForRollback(reader)
    expect((await reader.next()).message).toContain('Switch that back')
    expect(lines(reader)).toEqual(['one', 'two', 'three'])
  })

  test('by nobody lets a rollback name another context than its action did, or one that has been made since', async () => {
    const view = (name: string) => sh(`kubectl --context ${name} config get-contexts; echo ${name} >> log`)
    const { reader, kubectl } = await clusters(step('a', view('west'), tag('Rollback', {}, view('we'))), END)
    await reader.finish()
    kubectl('set-context', 'we', '--namespace=new')
    askForRollback(reader)
    await reader.next()
    expect(lines(reader)).toEqual(['west', 'we'])
  })

  test('by another HOME stops the next cell, and a rollback keeps the old one', async () => {
    const { reader, env } = await clusters(acting('a'), step('b', sh('echo "${HOME##*/}" >> log')), END)
    await reader.next()
    reader.box.write('far/.kube/config', configOf('west'))
    const other = await reader.newShell({ ...env, HOME: reader.box.path('far') })
    expect(await other.run(reader.copy())).toContain('refused] HOME was')
    expect(await reader.accept(other)).toBeUndefined()
    await reader.finish()
    askForRollback(reader)
    await reader.next()
    expect(lines(reader)).toEqual(['a east', 'far', 'undo a east'])
  })

  test('is seen on another machine, where the file has another name', async () => {
    const { reader, env } = await clusters(acting('a'), END)
    await reader.next()
    reader.ask('from', { key: 'a' })
    reader.box.write('far/.kube/config', configOf('west'))
    const other = await reader.newShell({ ...env, HOME: reader.box.path('far'), TMPDIR: reader.box.path('far') })
    await reader.accept(other)
    expect(await other.run(reader.copy())).toContain('was "east", and is "west"')
  })

  test('while a check runs fails that check', async () => {
    const { reader } = await clusters(step('look', sh('bash elsewhere.sh', 'verify')))
    reader.box.write('elsewhere.sh', 'kubectl config use-context west')
    expect(await reader.next()).toMatchObject({ outcome: 'failed', message: expect.stringContaining('switched while') })
  })

  test('twice within an action leaves its rollback to choose', async () => {
    const twice = sh('kubectl config use-context west\nkubectl config view\nkubectl config use-context east')
    const { reader } = await clusters(step('a', twice, tag('Rollback', {}, saw('undo'))), END)
    await reader.next()
    expect(askForRollback(reader)).toContain('more than once')
  })

  test('by the items of a batch is refused', async () => {
    const steps = [step('choose', sh('kubectl config use-context $C')), acting('a')]
    const { reader } = await clusters(tag('Each', { item: 'C', of: 'ALL', parallel: '2' }, ...steps))
    await reader.next()
    expect(await reader.shell.run(reader.copy())).toMatch(/refused\] The items of this batch would all switch/)
  })

  test('has the name and the value that the runner gives it', async () => {
    const { reader, kubectl } = await clusters(acting('a'))
    kubectl('set-context', 'east', '--namespace=web')
    kubectl('set-cluster', 'east', '--server=https://127.0.0.1:1')
    await reader.finish()
    expect(reader.run.state.contexts).toEqual(readContexts([`kubectl's context in ${reader.box.path('.kube/config')}`]))
  })
})

test.each([
  ['helm', '.kube/config', 'current-context: "NAME"\n'],
  ['talosctl', '.talos/config', 'context: NAME\n'],
  ['docker', '.docker/config.json', '{ "currentContext": "NAME" }'],
  ['gcloud', '.config/gcloud/configurations/config_default', '[core]\r\nproject = NAME\r\n'],
  [
    'az',
    '.azure/azureProfile.json',
    '\uFEFF{ "subscriptions": [{ "name": "other" }, { "name": "NAME", "user": { "name": "me" }, "isDefault": true }] }',
  ],
  ['tofu', '.terraform/environment', 'NAME'],
  ['tofu -chdir=infra', 'infra/.terraform/environment', 'NAME'],
  ['cd infra && tofu', 'infra/.terraform/environment', 'NAME'],
])('a pasted cell is held to the context of %s too', async (program, file, text) => {
  const box = sandbox()
  box.write('.config/gcloud/active_config', 'default')
  box.write(file, text.replace('NAME', 'east'))
  const data = dataOf(book('', step('first', sh('true')), step('look', sh(`false && ${program} list`, 'verify'))))
  const reader = await startReaderOf(data, box, { env: { HOME: box.work } })
  await reader.next()
  box.write(file, text.replace('NAME', 'west'))
  expect(await reader.shell.run(reader.copy())).toContain('was "east", and is "west"')
})

test.each([
  ['n', 'first\n'],
  ['y', 'first\nsecond\n'],
])('by hand, a cell asks after a switch that no cell made, and takes %s for an answer', async (answer, logged) => {
  const box = sandbox()
  box.write('.talos/config', 'context: east\n')
  const cells = [
    'echo context: west > .talos/config',
    'echo first >> log',
    'false && talosctl list; echo second >> log',
  ]
  const { plan } = dataOf(book('', step('a', ...cells.map((code) => sh(code)))))
  const [own, first, second] = cellsOf(plan).map((cell) => cellByHand(cell, '', plan))
  const shell = await openShell(box, { shell: 'bash', isBracketed: true }, { HOME: box.work })
  shell.send([setupByHand(plan, {}), own, first, 'echo "ready $((6 * 7))"'].join('\n'))
  await shell.ended(/ready 42[^]*reader> /)
  box.write('.talos/config', 'context: north\n')
  shell.send(`${second}\necho "over $((6 * 7))"`)
  expect(await shell.ended(/\[y\/N\]|over 42/)).toContain('was "west", and is "north"')
  shell.type(`${answer}\r`)
  await shell.ended(/over 42/)
  expect(box.read('log')).toBe(logged)
})
