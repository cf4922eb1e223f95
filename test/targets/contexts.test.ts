// The real kubectl keeps its context in a file, and each cell writes down the one that it finds there.
import { execFileSync } from 'node:child_process'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { approve, makeKey, signText } from '../support/approvers.ts'
import { book, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { hasTool, toolPath } from '../support/tools.ts'

const saw = (verb: string) => sh(`echo ${verb} $(kubectl config current-context) >> log`)
const acting = (attributes: Record<string, string> = {}) =>
  step({ id: 'act', ...attributes }, saw('act'), tag('Rollback', {}, saw('undo')))
const GATE = step('gate', sh('test -f mended', 'verify'))
const RESUME = ['resume', 'last', '--yes']
const ROLL_BACK = ['abort', 'last', '--rollback', '--yes']

function clusters() {
  const box = sandbox()
  const program = toolPath('kubernetes-client')
  Object.assign(box.env, { HOME: box.work, KUBECONFIG: undefined, PATH: `${path.dirname(program)}:${box.env.PATH}` })
  const kubectl = (...args: string[]) => execFileSync(program, ['config', ...args], { env: box.env })
  const contexts = ['east', 'west'].map((name) => ({ name, context: { cluster: name } }))
  box.write('.kube/config', JSON.stringify({ 'current-context': 'east', contexts }))
  return { box, kubectl, use: (name: string) => kubectl('use-context', name) }
}

describe.skipIf(!hasTool('kubernetes-client'))('a context that is switched', () => {
  test('stops a resumed run until it is put back', async () => {
    const { box, use } = clusters()
    await box.runText(book('', GATE, acting()))
    box.write('mended', '')
    use('west')
    const paused = await box.run([...RESUME, '--recheck'])
    expect(paused).toMatchObject({ exit: 3, stdout: expect.stringMatching(/was\s+"east",\s+and\s+is\s+"west"/) })
    expect(await box.run(RESUME)).toMatchObject({ exit: 2, stderr: expect.stringContaining('--accept-env') })
    use('east')
    expect(await box.run(RESUME)).toMatchObject({ exit: 0 })
    expect(box.read('log')).toBe('act east\n')
  })

  test.each([
    ['its namespace', 'set-context east --namespace=other'],
    ['its server', 'set-cluster east --server=https://127.0.0.1:1'],
    ['its name', 'use-context west'],
  ])('in %s while a script runs stops the step between its actions, and repeats neither', async (_, change) => {
    const { box } = clusters()
    box.write('elsewhere.sh', `kubectl config ${change}`)
    const original = box.read('.kube/config')!
    const text = book('', step('both', sh('echo first >> log; bash elsewhere.sh'), saw('second')))
    expect(await box.runText(text)).toMatchObject({ exit: 3, steps: { both: 'waiting' } })
    box.write('.kube/config', original)
    expect(await box.run(RESUME)).toMatchObject({ exit: 0 })
    expect(box.read('log')).toBe('first\nsecond east\n')
  })

  test('by another HOME stops a resumed run, and a rollback keeps the old one', async () => {
    const { box } = clusters()
    box.write('other/.kube/config', box.read('.kube/config')!.replace('east', 'west'))
    await box.runText(book('', acting(), GATE))
    const elsewhere = { HOME: box.path('other') }
    expect(await box.run(RESUME, elsewhere)).toMatchObject({ exit: 2, stderr: expect.stringContaining('HOME was') })
    expect(await box.run([...ROLL_BACK, '--accept-env', 'sudo'], elsewhere)).toMatchObject({ exit: 0 })
    expect(box.read('log')).toBe('act east\nundo east\n')
  })

  test.each(['set-context west --namespace=other', 'set-cluster west --server=https://127.0.0.1:1'])(
    'by `%s` stops a command that names it, unless a cell of the run did that',
    async (change) => {
      const { box, kubectl } = clusters()
      const original = box.read('.kube/config')!
      const named = (id: string) => step(id, sh(`kubectl --context west config view; echo ${id} >> log`))
      await box.runText(
        book('', named('one'), GATE, named('two'), step('own', sh(`kubectl config ${change}`)), named('three')),
      )
      box.write('mended', '')
      kubectl(...change.split(' '))
      const paused = await box.run([...RESUME, '--recheck'])
      expect(paused).toMatchObject({ exit: 3, stdout: expect.stringMatching(/the\s+context\s+west\s+in/) })
      expect(box.read('log')).toBe('one\n')
      box.write('.kube/config', original)
      expect(await box.run(RESUME)).toMatchObject({ exit: 0 })
      expect(box.read('log')).toBe('one\ntwo\nthree\n')
    },
  )

  test('by nobody lets a rollback name another context than its action did', async () => {
    const { box } = clusters()
    const view = (name: string) => sh(`kubectl --context ${name} config view; echo ${name} >> log`)
    await box.runText(book('', step('move', view('west'), tag('Rollback', {}, view('east'))), GATE))
    expect(await box.run(ROLL_BACK)).toMatchObject({ exit: 0 })
    expect(box.read('log')).toBe('west\neast\n')
  })

  test('can be accepted, after which each act is undone only where it acted', async () => {
    const { box, use } = clusters()
    await box.runText(book('', acting(), GATE))
    use('west')
    await box.run([...RESUME, '--from', 'act', '--accept-env', 'moved on'])
    const refused = await box.run([...ROLL_BACK, '--accept-env', 'please'])
    expect(refused).toMatchObject({ exit: 2, stderr: expect.stringContaining('"act" acted on another target') })
    use('east')
    expect(await box.run(ROLL_BACK)).toMatchObject({ exit: 0 })
    expect(box.read('log')).toBe('act east\nact west\nundo west\nundo east\n')
    expect((await box.run(['report', 'last'])).stdout).toMatch(/east.*west.*moved on/s)
  })

  test('does not pay the debt of an act on the old one', async () => {
    const { box, use } = clusters()
    await box.runText(book('', acting({ owes: 'pay' }), GATE, step('pay', saw('pay'))))
    box.write('mended', '')
    use('west')
    expect(await box.run([...RESUME, '--recheck', '--accept-env', 'moved on'])).toMatchObject({ exit: 3 })
    expect(await box.run([...RESUME, '--rerun'])).toMatchObject({ exit: 2 })
    use('east')
    expect(await box.run([...RESUME, '--rerun'])).toMatchObject({ exit: 0 })
    expect(box.read('log')).toBe('act east\npay west\npay east\n')
  })

  test('by a later cell, to another file, does not pay the debt either', async () => {
    const { box } = clusters()
    box.write('other.yaml', box.read('.kube/config')!.replace('east', 'west'))
    const move = step('move', sh('export KUBECONFIG=$PWD/other.yaml'))
    expect(await box.runText(book('', acting({ owes: 'pay' }), move, step('pay', saw('pay'))))).toMatchObject({
      exit: 3,
    })
    expect(await box.run([...RESUME, '--rerun'])).toMatchObject({ exit: 0 })
    expect(box.read('log')).toBe('act east\npay west\npay east\n')
  })

  test('to the cluster that a script has made pays the script’s debt', async () => {
    const { box } = clusters()
    box.write('make.sh', 'sed s/east/west/ .kube/config > new.yaml')
    const make = step({ id: 'make', owes: 'pay' }, sh('bash make.sh'))
    const move = step('move', sh('export KUBECONFIG=$PWD/new.yaml'))
    expect(await box.runText(book('', make, move, step('pay', saw('pay'))))).toMatchObject({ exit: 0 })
  })

  test.each([
    ['kubectl --context "$CTX" config view', '', 3],
    ['kubectl --context="${CTX:-}" config view', '', 3],
    ['kubectl config get-contexts -- --context east || true', '', 3],
    ['kubectl --context "$CTX" config view', 'east', 0],
  ])('stops `%s` with CTX=%j only if that names no context of its own', async (command, context, exit) => {
    const { box, use } = clusters()
    const text = book('inputs:\n  CTX: { optional: true }', GATE, step('act', sh(command)))
    await box.runText(text, ['--input', `CTX=${context}`])
    box.write('mended', '')
    use('west')
    expect(await box.run([...RESUME, '--recheck'])).toMatchObject({ exit })
  })

  test('by the run itself is followed, and its baseline and rollbacks stay with their clusters', async () => {
    const { box, use } = clusters()
    const choose = step('choose', sh('kubectl config use-context "$C"'))
    const baseline = step(
      'before',
      sh('kubectl config current-context', 'verify capture=WAS keep'),
      sh('echo $WAS >> log'),
    )
    await box.runText(book('inputs:\n  C: {}', choose, baseline, acting(), GATE), ['--input', 'C=west'])
    await box.run([...RESUME, '--from', 'choose', '--input', 'C=east'])
    expect(await box.run(ROLL_BACK)).toMatchObject({ exit: 2 })
    use('west')
    await box.run(ROLL_BACK)
    expect(box.read('log')).toBe('west\nact west\neast\nact east\nundo east\nundo west\n')
  })

  test('by a later step does not reach a step that the run goes back to', async () => {
    const { box } = clusters()
    await box.runText(book('', acting(), step('move', sh('kubectl config use-context west')), GATE))
    expect(await box.run([...RESUME, '--from', 'act'])).toMatchObject({ exit: 3 })
    expect(box.read('log')).toBe('act east\n')
  })

  test.each([
    'cp ~/.kube/config backup.yaml',
    'choose() { kubectl config use-context "$1"; }',
    'kubectl config set-context --current --namespace=web',
    'if false; then\nkubectl config use-context east\nfi',
    'kubectl --context east config view | kubectl config view',
    'kubectl config view # no --context is needed',
    'kubectl ${NONE:+--context $NONE} config view',
  ])('is not taken for the run’s own by %j', async (code) => {
    const { box, use } = clusters()
    await box.runText(book('', GATE, step('next', sh(`${code}\necho ran >> log`))))
    box.write('mended', '')
    use('west')
    expect([(await box.run([...RESUME, '--recheck'])).exit, box.read('log')]).toEqual([3, undefined])
  })

  test.each([
    'export KUBECONFIG=$PWD/own.yaml; kubectl config view',
    'KUBECONFIG=own.yaml kubectl config view',
    'FILE=own.yaml\nkubectl \\\n  --kubeconfig "$FILE" config view',
  ])('in a file that the cell names holds its rollback back: %j', async (code) => {
    const { box, kubectl } = clusters()
    box.write('own.yaml', box.read('.kube/config')!)
    await box.runText(book('', step('act', sh(code), tag('Rollback', {}, sh(code))), GATE))
    kubectl('--kubeconfig', box.path('own.yaml'), 'use-context', 'west')
    expect(await box.run(ROLL_BACK)).toMatchObject({ exit: 2, stderr: expect.stringContaining('own.yaml') })
  })

  test.each([
    'kubectl config use-context west\nkubectl config view\nkubectl config use-context east',
    'export KUBECONFIG=own.yaml\nkubectl config view\nfalse',
  ])('within an action leaves no rollback on the context that happens to be current: %j', async (code) => {
    const { box } = clusters()
    box.write('own.yaml', box.read('.kube/config')!.replace('east', 'west'))
    await box.runText(book('', step('act', sh(code), tag('Rollback', {}, saw('undo'))), GATE))
    expect([(await box.run(ROLL_BACK)).exit, box.read('log')]).toEqual([2, undefined])
  })

  test('by the run itself leaves a debt on the old one standing', async () => {
    const { box } = clusters()
    const move = step('move', sh('kubectl config use-context west'))
    const { exit, summary } = await box.runText(book('', acting({ owes: 'pay' }), move, step('pay', saw('pay'))))
    expect([exit, summary.owes]).toEqual([3, [expect.objectContaining({ step: 'pay' })]])
  })

  test('by the items of a batch is refused', async () => {
    const { box } = clusters()
    const steps = [step('choose', sh('kubectl config use-context $C')), acting()]
    const text = book(
      'inputs:\n  ALL: { type: list, default: [east, west] }',
      tag('Each', { item: 'C', of: 'ALL', parallel: '2' }, ...steps),
    )
    const { exit, messages } = await box.runText(text)
    expect([exit, messages, box.read('log')]).toEqual([1, expect.stringContaining('would all switch'), undefined])
  })

  test('while a check polls fails that check', async () => {
    const { box, use } = clusters()
    const poll = sh('touch polled; test $(kubectl config current-context) = west', 'verify within=1m every=100ms')
    const running = box.runText(book('', step('wait', poll)))
    await expect.poll(() => box.read('polled'), { timeout: 60_000 }).toBe('')
    use('west')
    expect(await running).toMatchObject({ exit: 1, messages: expect.stringContaining('switched while this cell ran') })
  })

  test('holds back the rollback section of plain Markdown, whatever shell is accepted', async () => {
    const { box, use } = clusters()
    box.write('a.md', ['# Page', saw('act'), sh('false'), '## Rollback', saw('undo')].join('\n\n'))
    await box.run(['run', 'a.md', '--yes'])
    use('west')
    expect([(await box.run([...ROLL_BACK, '--accept-env', 'please'])).exit, box.read('log')]).toEqual([2, 'act east\n'])
  })

  test('does not concern cells that name their own', async () => {
    const { box, use } = clusters()
    await box.runText(book('', GATE, step('act', sh('kubectl --context east config get-contexts'))))
    box.write('mended', '')
    use('west')
    expect(await box.run([...RESUME, '--recheck'])).toMatchObject({ exit: 0 })
  })

  test('is not covered by a signature for the old one', async () => {
    const { box, use } = clusters()
    box.write('approvers', makeKey(box, 'key'))
    await box.runText(book('', step('approved', approve()), acting()))
    const request = (await box.run(['request', 'last'])).stdout
    expect(request).toMatch(/kubectl's context in .* = east/)
    box.write('key.sig', signText(box, 'key', request))
    use('west')
    await box.run([...RESUME, '--approval', 'key.sig'])
    const { steps } = await box.json([...RESUME, '--accept-env', 'moved on'])
    expect([steps.approved, box.read('log')]).toEqual(['waiting', undefined])
  })
})

test.each([
  ['talosctl', '.talos/config', 'context: NAME\n'],
  ['docker', '.docker/config.json', '{ "currentContext": "NAME" }'],
  ['gcloud', '.config/gcloud/configurations/config_default', '[core]\r\nproject = NAME\r\n'],
  ['az', '.azure/azureProfile.json', '\uFEFF{ "subscriptions": [{ "name": "NAME", "isDefault": true }] }'],
  ['tofu', '.terraform/environment', 'NAME'],
  ['tofu -chdir=infra', 'infra/.terraform/environment', 'NAME'],
  ['cd infra && tofu', 'infra/.terraform/environment', 'NAME'],
])('the context of %s is remembered too', async (program, file, text) => {
  const box = sandbox()
  box.env.HOME = box.work
  box.write('.config/gcloud/active_config', 'default')
  box.write(file, text.replace('NAME', 'east'))
  await box.runText(book('', step('look', sh(`false && ${program} list`, 'verify'))))
  box.write(file, text.replace('NAME', 'west'))
  const refused = await box.run([...RESUME, '--recheck'])
  expect(refused).toMatchObject({ exit: 2, stderr: expect.stringMatching(/was\s+"east",\s+and\s+is\s+"west"/) })
})
