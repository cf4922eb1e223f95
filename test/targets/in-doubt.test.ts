// Steps whose one target is hard to tell, undone by the runner and by copy and paste. The cells log what they really saw.
import { execFileSync } from 'node:child_process'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { debtsOf } from '../../src/run/actions/debts.ts'
import { hasFailed } from '../../src/run/progress/status.ts'
import { dataOf, startReaderOf } from '../paste/reader.ts'
import { book, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { hasTool, toolPath } from '../support/tools.ts'

const GATE = step('gate', sh('false', 'verify'))
const log = (words: string) => `echo ${words} >> "$LOG"`
const saw = (verb: string, context = 'east') =>
  log(`${verb} $(kubectl --context ${context} config view --minify -o 'jsonpath={..namespace}')`)
const namespace = (name: string) => `kubectl config set-context east --namespace=${name}`
const acting = (actions: string[], undo: string) =>
  step('act', ...actions.map((code) => sh(code)), tag('Rollback', {}, sh(undo)))

function world() {
  const box = sandbox()
  const programs = path.dirname(toolPath('kubernetes-client'))
  const env = { HOME: box.work, LOG: box.path('log'), PATH: `${programs}:${process.env.PATH}` }
  Object.assign(box.env, env, { KUBECONFIG: undefined })
  const config = {
    'current-context': 'east',
    contexts: ['east', 'west'].map((name) => ({ name, context: { cluster: 'c', namespace: 'one' } })),
    clusters: [{ name: 'c', cluster: { server: 'https://127.0.0.1:1' } }],
  }
  box.write('.kube/config', JSON.stringify(config))
  for (const name of ['a', 'b']) box.write(`${name}/name`, name)
  const elsewhere = (code: string) => execFileSync('sh', ['-c', code], { env, cwd: box.work })
  elsewhere('ln -s a current')
  return { box, env, elsewhere, lines: () => box.read('log')?.trim().split('\n') }
}

/** Each runs a text up to its first failure. `rollBack` gives what was said, and `goOn` whether the run still owes a step. */
const WAYS = {
  async runner({ box }: ReturnType<typeof world>, text: string) {
    await box.runText(text)
    return {
      async rollBack() {
        const { stdout, stderr } = await box.run(['abort', 'last', '--rollback', '--yes'])
        return (stdout + stderr).replace(/\s+/g, ' ')
      },
      goOn: async () => (await box.run(['resume', 'last', '--yes', '--override', 'seen'])).exit !== 0,
      rerun: () => box.run(['resume', 'last', '--yes', '--rerun']),
    }
  },
  async pasted({ box, env }: ReturnType<typeof world>, text: string) {
    const reader = await startReaderOf(dataOf(text), box, { env })
    const untilStopped = async () => {
      while (reader.run.offered && !hasFailed(reader.current!)) await reader.next()
    }
    await untilStopped()
    return {
      async rollBack() {
        const refusal = reader.run.state.running.size ? undefined : reader.ask('rollback', { key: 'act' })
        return refusal ?? (await reader.next()).message ?? ''
      },
      async rerun() {
        reader.ask('rerun')
        await untilStopped()
      },
      async goOn() {
        reader.override()
        await untilStopped()
        return debtsOf(reader.run.state).length > 0
      },
    }
  },
}

describe.skipIf(!hasTool('kubernetes-client')).each(Object.entries(WAYS))('%s', (_, start) => {
  const SET = step('set', sh('NODE=a'))
  const FAILS = `NODE=b; ${log('act $NODE')}; false`
  const CHANGES_BETWEEN = [saw('act'), namespace('two'), saw('act')]
  const NAME = '$(cat name)'

  test.each([
    ['changes a context and then names it', '', [`${namespace('two')}\n${saw('act')}`], saw('undo'), 'two'],
    [
      'sets a context to what it was, between two commands',
      '',
      [`kubectl --context east config view; ${namespace('one')}; ${saw('act')}`],
      saw('undo'),
      'one',
    ],
    [
      'moves and fails, where its rollback enters a whole path',
      '',
      [`cd b; ${log('act b')}; false`],
      `cd ~/b
${log(`undo ${NAME}`)}`,
      'b',
    ],
    ['fails before it moves back', '', [`cd b; ${log(`act ${NAME}`)}; false; cd ..`], log('undo $(cat b/name)'), 'b'],
    [
      'moves and fails, where its rollback moves too',
      '',
      [`cd b; ${log(`act ${NAME}`)}; false`],
      `cd b; ${log(`undo ${NAME}`)}`,
      'b',
    ],
    [
      'fails, where its rollback loops over the variable',
      SET,
      [FAILS],
      `for NODE in b; do ${log('undo $NODE')}; done`,
      'b',
    ],
  ])('an action that %s is undone where it acted', async (_, above, actions, undo, target) => {
    const here = world()
    await (await start(here, book('', above, acting(actions, undo), GATE))).rollBack()
    expect(here.lines()).toEqual([`act ${target}`, `undo ${target}`])
  })

  test.each([
    ['changes a context between two cells', '', CHANGES_BETWEEN, saw('undo'), 'before and after'],
    ['changes a context between two commands', '', [CHANGES_BETWEEN.join('\n')], saw('undo'), 'before and after'],
    [
      'switches a context between two commands',
      '',
      ['kubectl config view; kubectl config use-context west; kubectl config view'],
      `kubectl config view; ${log('undo')}`,
      'before and after',
    ],
    [
      'repoints its folder between two cells',
      step('enter', sh('cd current')),
      ['ln -sfn b ../current', 'true'],
      log('undo'),
      'repointed',
    ],
    ['fails, where its rollback only gives a default', SET, [FAILS], `NODE=\${NODE:-b}; ${log('undo')}`, 'set NODE'],
    [
      'fails, where its rollback looks before it sets',
      SET,
      [FAILS],
      `if [ -z "$NODE" ]; then NODE=b; fi; ${log('undo')}`,
      'set NODE',
    ],
    ['sets a variable in a branch and fails', SET, ['if true; then NODE=b; fi; false'], log('undo $NODE'), 'set NODE'],
    ['moves and fails', '', ['cd b; false'], log(`undo ${NAME}`), 'changed folder'],
    ['moves and fails, where its rollback moves up', '', ['cd b; false'], `cd ..; ${log('undo')}`, 'changed folder'],
    [
      'moves and fails, where its rollback moves too late',
      '',
      ['cd b; false'],
      `rm -f name; cd /; ${log('undo')}`,
      'changed folder',
    ],
    [
      'fails in a folder that it removes',
      '',
      ['mkdir c; cd c; trap "rmdir ../c" EXIT; false'],
      log('undo'),
      'changed folder',
    ],
    [
      'sets KUBECONFIG and fails',
      '',
      ['export KUBECONFIG=other; false'],
      `kubectl config use-context east; ${saw('undo')}`,
      'set KUBECONFIG',
    ],
    ['sets HOME and fails', '', ['export HOME=$PWD/b; false'], log('undo ~'), 'set HOME'],
  ])('an action that %s is not undone on a guess', async (_, above, actions, undo, reason) => {
    const here = world()
    expect(await (await start(here, book('', above, acting(actions, undo), GATE))).rollBack()).toContain(reason)
    expect(String(here.lines())).not.toContain('undo')
  })

  test('an action under two contexts is undone by a rollback that sets each', async () => {
    const here = world()
    const undo = [namespace('two'), saw('undo'), namespace('one'), saw('undo')].join('\n')
    await (await start(here, book('', acting(CHANGES_BETWEEN, undo), GATE))).rollBack()
    expect(here.lines()).toEqual(['act one', 'act two', 'undo two', 'undo one'])
  })

  test.each([
    ['a loop', (verb: string) => `for C in east; do ${saw(verb, '"$C"')}; done`],
    ['a command', (verb: string) => `C=$(echo east)\n${saw(verb, '"$C"')}`],
  ])('a context that %s names is held to its namespace', async (_, code) => {
    const here = world()
    here.elsewhere('kubectl config use-context west')
    const run = await start(here, book('', step('set', sh('C=west')), acting([code('act')], code('undo')), GATE))
    here.elsewhere(namespace('two'))
    expect(await run.rollBack()).toContain('Switch that back')
    here.elsewhere(namespace('one'))
    await run.rollBack()
    expect(here.lines()).toEqual(['act one', 'undo one'])
  })

  test.each([
    ['set a variable and failed', [FAILS], log('pay $NODE'), []],
    ['failed, where the owed step sets the variable', [FAILS], `NODE=b; ${log('pay $NODE')}`, ['pay b']],
    ['moved and failed', ['cd b; false'], log('pay'), []],
    ['ran under two contexts', [...CHANGES_BETWEEN, 'false'], saw('pay'), []],
  ])('the debt of an action that %s is paid only on a known target', async (_, actions, pay, paid) => {
    const here = world()
    const act = step({ id: 'act', owes: 'pay' }, ...actions.map((code) => sh(code)))
    expect(await (await start(here, book('', SET, act, step('pay', sh(pay))))).goOn()).toBe(!paid.length)
    expect(here.lines()?.filter((line) => line.startsWith('pay')) ?? []).toEqual(paid)
  })

  test.each([
    ['$(cat current/name)', true],
    ['b', false],
  ])(
    'a rerun covers a first try that was killed, with NODE=%s, only if that cannot differ',
    async (value, isInDoubt) => {
      const here = world()
      const run = await start(
        here,
        book('', acting([`NODE=${value}\ntest -f mended || kill -9 $$`], log('undo $NODE')), GATE),
      )
      here.elsewhere('ln -sfn b current; touch mended')
      await run.rerun()
      const said = (await run.rollBack()) + (await run.rollBack())
      expect([here.lines(), said.includes('did not pass')]).toEqual([['undo b'], isInDoubt])
    },
  )

  test('an action that moves and fails is undone by a rollback that needs no folder', async () => {
    const here = world()
    const undo = `rm -f ${here.box.path('a/name')}\necho undo >> ${here.env.LOG}`
    await (await start(here, book('', acting(['cd b; false'], undo)))).rollBack()
    expect(here.lines()).toEqual(['undo'])
  })

  test.each([
    ['variable', 'a', 'NODE=$(cat current/name)', '$NODE'],
    ['variable', 'b', 'NODE=$(cat current/name)', '$NODE'],
    ['folder', 'a', 'cd "$(readlink current)"', NAME],
    ['folder', 'b', 'cd "$(readlink current)"', NAME],
  ])('a rerun covers its first try only with the same %s: a, then %s', async (_, second, choose, target) => {
    const here = world()
    const run = await start(here, book('', acting([`${choose}; test -f ~/mended`], log(`undo ${target}`)), GATE))
    here.elsewhere(`ln -sfn ${second} current; touch mended`)
    await run.rerun()
    const said = (await run.rollBack()) + (await run.rollBack())
    expect([here.lines(), said.includes('did not pass')]).toEqual([[`undo ${second}`], second !== 'a'])
  })
})

test.runIf(hasTool('kubernetes-client'))('steps that ran under two homes are each undone under their own', async () => {
  const { box, lines } = world()
  box.write('other/.kube/config', box.read('.kube/config')!.replaceAll('one', 'far'))
  const both = (id: string) => step(id, sh(saw(id, '""')), tag('Rollback', {}, sh(saw(`undo ${id}`, '""'))))
  await box.runText(book('', both('a'), step('wait', sh('test -f mended', 'verify')), both('b'), GATE))
  box.write('mended', '')
  const other = { HOME: box.path('other') }
  await box.run(['resume', 'last', '--yes', '--recheck', '--accept-env', 'sudo'], other)
  expect(await box.run(['abort', 'last', '--rollback', '--yes'], other)).toMatchObject({ exit: 0 })
  expect(lines()).toEqual(['a one', 'b far', 'undo b far', 'undo a one'])
})
