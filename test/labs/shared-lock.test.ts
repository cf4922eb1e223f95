import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { blankLease } from '../../server/locks/lease.ts'
import { expectSound } from '../browser/setting.ts'
import { launchChromium } from '../support/chromium.ts'
import { openNotebook } from '../support/page.ts'
import { book, log, sh, step, tag } from '../support/runbook.ts'
import { type Sandbox, sandbox } from '../support/sandbox.ts'
import { serve } from '../support/serve.ts'
import { hasTool } from '../support/tools.ts'
import { ApiServer, hasKubernetes, START_LIMIT_MS } from './kubernetes/api-server.ts'

vi.setConfig({ testTimeout: 2 * START_LIMIT_MS })

const untilFile = (name: string) => `until [ -e ${name} ]; do sleep 0.1; done`
const leasePath = (lock: string) =>
  `/apis/coordination.k8s.io/v1/namespaces/default/leases/${blankLease(lock).metadata.name}`

describe.skipIf(!hasKubernetes())('a lock shared through a real API server', () => {
  const api = new ApiServer()
  beforeAll(() => api.start(), START_LIMIT_MS)
  afterAll(() => api.dispose())

  /** Another person's machine, with a state folder of its own. */
  function laptop(lock: string, ...steps: string[]) {
    const box = sandbox()
    Object.assign(box.env, api.env, { STEPGATE_SHARED_LOCK: 'lab/default' })
    box.write('book.mdx', book(`lock: ${lock}`, ...steps))
    return box
  }
  const start = (box: Sandbox, ...more: string[]) => box.start(['run', 'book.mdx', '--yes', ...more])
  const run = (box: Sandbox, ...more: string[]) => box.json(['run', 'book.mdx', '--yes', ...more])
  const holderOf = async (lock: string) => (await api.request('GET', leasePath(lock))).spec.holderIdentity

  test('of ten contenders with separate state folders, exactly one holds it at a time', async () => {
    const cluster = sandbox()
    const write = (words: string) => `echo ${words} >> ${cluster.path('log')}`
    const contenders = Array.from({ length: 10 }, (_, n) =>
      start(
        laptop(
          'Ten/Ways',
          step('in', sh(`${write(`in ${n}`)}; ${untilFile(cluster.path('go'))}`)),
          step('out', sh(write(`out ${n}`))),
        ),
      ),
    )
    const waiting = () => contenders.filter(({ seen }) => seen.stdout.includes('is held by run')).length
    await expect.poll(waiting).toBe(9)
    await expect.poll(() => cluster.read('log')).toMatch(/^in \d\n$/)
    cluster.write('go', '')
    expect(await Promise.all(contenders.map(async ({ done }) => (await done).exit))).toEqual(Array(10).fill(0))
    expect(cluster.read('log')).toMatch(/^(in (\d)\nout \2\n){10}$/)
    expect(await holderOf('Ten/Ways')).toBeUndefined()
  })

  test('a failed run keeps it and goes quiet, but is not displaced; abort frees it', async () => {
    const [first, second] = [laptop('quiet', step('drain', sh('false'))), laptop('quiet', step('a', log('a')))]
    const { id } = await run(first)
    const refused = await run(second, '--no-wait')
    expect(refused.exit).toBe(3)
    expect(refused.messages).toMatch(new RegExp(`run ${id} \\("Test", started by .+ on .+"drain" is failed\\.$`))
    await api.request('PATCH', leasePath('quiet'), { spec: { renewTime: '2020-01-01T00:00:00.000000Z' } })
    // A run keeps the place that it began with, whatever the command that resumes it is told.
    const untold = { STEPGATE_SHARED_LOCK: '', KUBECONFIG: '' }
    expect(
      await second.json(['resume', refused.id, '--yes', '--no-wait', '--accept-env', 'none'], untold),
    ).toMatchObject({
      exit: 3,
      messages: expect.stringContaining('quiet since 2020-01-01'),
    })
    expect(await holderOf('quiet')).toBe(id)
    expect((await first.run(['abort', id], untold)).exit).toBe(0)
    expect((await second.run(['resume', refused.id, '--yes', '--no-wait'], untold)).exit).toBe(0)
  })

  test('once it is taken away, the running cell ends and no further action starts', async () => {
    const first = laptop(
      'taken',
      step('a', sh(`echo a >> log; ${untilFile('go')}`), log('same-step')),
      step('b', log('b')),
    )
    const second = laptop('taken', step('a', log('a')))
    const running = start(first, '--json')
    await expect.poll(() => first.read('log')).toBe('a\n')
    expect(await second.run(['unlock', 'taken', '--reason', 'wrong cluster'])).toMatchObject({ exit: 0 })
    // It is free again by the time the first run looks, which must not make it that run's.
    expect((await run(second)).exit).toBe(0)
    first.write('go', '')
    const { exit, stdout } = await running.done
    const { run: id, lockProblem } = JSON.parse(stdout)
    expect([exit, lockProblem]).toEqual([3, expect.stringMatching(/has lost the lock .*"wrong cluster"/)])
    expect((await first.run(['resume', id, '--yes'])).exit).toBe(3)
    expect(first.read('log')).toBe('a\n')
    expect((await first.run(['resume', id, '--yes', '--retake-lock', 'checked'])).exit).toBe(0)
    expect(first.read('log')).toBe('a\nsame-step\nb\n')
    expect((await first.run(['report', id])).stdout).toMatch(/wrong cluster.*checked/s)
  })

  test('an API restart loses nothing; meanwhile an action starts only by override, and a failed release is said', async () => {
    const steps = [
      step('a', sh(`echo a >> log; ${untilFile('go')}; echo a-ended >> log`)),
      step('b', sh('echo check >> log', 'verify'), log('b')),
    ]
    const [patient, hurried] = [laptop('patient', ...steps), laptop('hurried', ...steps)]
    const undone = laptop('undone', step('a', log('a'), sh('false'), tag('Rollback', {}, log('undo'))))
    const [waiter, other, failed] = [start(patient), start(hurried), await run(undone)]
    for (const box of [patient, hurried]) await expect.poll(() => box.read('log')).toBe('a\n')
    const id = await holderOf('hurried')
    await api.stop()
    onTestFinished(() => api.start(), START_LIMIT_MS)
    for (const box of [patient, hurried]) box.write('go', '')
    for (const { seen } of [waiter, other]) await expect.poll(() => seen.stdout).toContain('cannot be confirmed')

    expect((await hurried.run(['resume', id, '--without-lock', 'the API is what we are fixing'])).exit).toBe(0)
    expect(await other.done).toMatchObject({ exit: 0, stdout: expect.stringContaining('could not be released') })
    expect(hurried.read('log')).toBe('a\na-ended\ncheck\ncheck\nb\n')
    expect((await hurried.run(['report', id])).stdout).toContain('the API is what we are fixing')
    const rollBack = ['abort', failed.id, '--rollback', '--yes']
    expect((await undone.run(rollBack)).stderr).toContain('cannot be confirmed')
    expect(undone.read('log')).toBe('a\n')
    await undone.run([...rollBack, '--without-lock', 'urgent'])
    expect(undone.read('log')).toBe('a\nundo\n')
    expect(patient.read('log')).toBe('a\na-ended\ncheck\n')

    await api.start()
    expect((await waiter.done).exit).toBe(0)
    // The precondition ran again after the wait, and no action did.
    expect(patient.read('log')).toBe('a\na-ended\ncheck\ncheck\nb\n')
    expect([await holderOf('patient'), await holderOf('hurried')]).toEqual([undefined, id])
    expect((await hurried.run(['unlock', 'hurried', '--reason', 'it is over'])).exit).toBe(0)
  })

  test.skipIf(!hasTool('chromium'))(
    'the page takes it away from another run, and asks again once it has lost it',
    async () => {
      const other = laptop('page', step('drain', sh('false')))
      const box = laptop('page', step('a', log('a')), step('b', log('b')))
      await run(other)
      const browser = await launchChromium()
      onTestFinished(() => browser.close())
      const notebook = await openNotebook(browser, (await serve(box, 'book.mdx')).address)
      const { page } = notebook
      const decide = async (summary: string, reason: string, button: string) => {
        await page.getByText(`${summary}, on record`, { exact: true }).click()
        await page.getByLabel('Reason', { exact: true }).fill(reason)
        await expectSound(notebook)
        await notebook.press(button)
      }
      await notebook.start()
      await notebook.press('Run step')
      await notebook.until('Step 1 waits for the lock')
      await decide('Take the lock away from that run', '<b>agreed</b> by phone', 'Unlock')
      await notebook.until('Step 2 is next')
      await page.getByText('shared through lab/default').waitFor()

      // It is the runner's own renewal that finds this out.
      expect((await other.run(['unlock', 'page', '--reason', '<i>mine</i>'])).stdout).toContain(
        '<b>agreed</b> by phone',
      )
      await page.locator('.sg-bar').getByText('saying "<i>mine</i>"').waitFor({ timeout: START_LIMIT_MS })
      await notebook.until('Step 2 has lost its lock')
      expect(await notebook.button('Run step').count()).toBe(0)
      expect(box.read('log')).toBe('a\n')
      await decide('Ask for the lock again', 'nothing changed', 'Ask again')
      await notebook.press('Run step')
      await notebook.until('Run complete')
      expect(box.read('log')).toBe('a\nb\n')
    },
  )
})
