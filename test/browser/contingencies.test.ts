import { describe, expect, test } from 'vitest'
import { book, fence, log, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { hasTool } from '../support/tools.ts'
import { expectSound, sharedBrowser } from './setting.ts'

describe.skipIf(!hasTool('chromium'))('beside the steps', () => {
  const open = sharedBrowser()

  test('a matched symptom comes forward, and its cells run on request while the step is busy or failed', async () => {
    const { box, notebook, page } = await open(
      book(
        '',
        step(
          'apply',
          sh('echo "lock held by ci"; until [ -e freed ]; do sleep 0.1; done; false'),
          tag(
            'Trouble',
            { title: 'Disk full', match: 'ENOSPC' },
            sh('echo free: 0', 'verify'),
            fence('expect', 'free: 9'),
          ),
        ),
        step('later', log('later'), tag('Trouble', { title: 'Early' }, log('early'))),
        tag(
          'Trouble',
          { title: 'Stale lock', match: 'lock held' },
          'Free it.',
          sh('read -r -p "Who? " who; echo "$who" > freed'),
        ),
      ),
    )
    const symptom = (id: string) => page.locator(`[data-symptom="${id}"]`)
    const runCell = (id: string) => symptom(id).getByRole('button', { name: 'Run this cell' }).click()
    await notebook.start()
    expect(await symptom('stale-lock').getByText('Free it.').isVisible()).toBe(false)
    await notebook.press('Run on')
    await notebook.step('apply').getByText('Free it.').waitFor()
    await page.getByText('known symptom: Stale lock').waitFor()
    expect(await page.locator('[data-matched]').count()).toBe(1)
    expect(box.read('freed')).toBeUndefined()

    await runCell('stale-lock')
    await notebook.terminalShows('Who?')
    expect(await page.locator('sg-output[data-live]').count()).toBe(2)
    await page.keyboard.type('Ada\n')
    await notebook.until('Step 1 failed')
    expect(box.read('freed')).toBe('Ada\n')
    await symptom('stale-lock').getByText('Passed').waitFor()

    await symptom('disk-full').getByText('Disk full').click()
    await runCell('disk-full')
    await symptom('disk-full').getByText('Does not match').waitFor()
    await expectSound(notebook)
    await symptom('early').getByText('Early', { exact: true }).click()
    await symptom('early').getByText('is locked, and so are its symptoms').waitFor()
    expect(await symptom('early').getByRole('button').count()).toBe(0)
    expect(await notebook.rail()).toEqual({ apply: 'Failed', later: 'Locked' })
  })

  test('an included runbook brings its symptoms and rollbacks along', async () => {
    const box = sandbox()
    const act = step('act', sh('echo jammed; false'), tag('Rollback', {}, log('undo')))
    box.write('part.mdx', book('', act, tag('Trouble', { title: 'Jam', match: 'jammed' }, log('unjam'))))
    const { notebook, page } = await open(
      book('', step('one', sh('true')), '<Include src="./part.mdx" id="part" />'),
      {},
      box,
    )
    await notebook.start()
    await notebook.press('Run on')
    await notebook.until('Step 2 failed')
    await notebook.press('Run this cell')
    await page.locator('[data-matched]').getByText('Passed').waitFor()
    await notebook.press('Abort…')
    await notebook.press('Roll back this step')
    await page.locator('.sg-abort').getByText('Rolled back', { exact: true }).waitFor()
    expect(box.read('log')).toBe('unjam\nundo\n')
  })

  test('a rehearsal is marked in the history and on its page, and is not taken for the real run', async () => {
    const box = sandbox()
    const text = book('', step('one', sh('false')))
    box.write('book.rehearsal.yaml', 'inputs: {}')
    expect(await box.runText(text, ['--rehearse'])).toMatchObject({ exit: 1 })
    const { notebook, page } = await open(text, {}, box)
    await notebook.until('Not started')
    await page.getByRole('link', { name: 'History of runs' }).click()
    await page.locator('li[data-run]').filter({ hasText: 'Rehearsal: stand-ins only' }).getByRole('link').click()
    await notebook.until('Step 1 failed')
    expect(await page.locator('.sg-bar').innerText()).toContain('Rehearsal: stand-ins only')
  })

  test('aborting shows the debts and offers each rollback, newest first, and runs none unasked', async () => {
    const undo = [sh('echo "undo $NODE $TO" >> log'), sh('echo "$TO"', 'verify'), fence('expect', 'v1')]
    const { box, notebook, page } = await open(
      book(
        'lock: nodes\ninputs:\n  NODES: { type: list }\n  TO: { ask: later }',
        step('first', sh('true', 'verify')),
        tag(
          'Each',
          { item: 'NODE', of: 'NODES' },
          step(
            { id: 'drain', title: 'Drain ${NODE}', owes: 'open' },
            log('"drain $NODE"'),
            tag('Rollback', {}, 'Put it back.', ...undo),
          ),
          step({ id: 'open', title: 'Open ${NODE}' }, sh('[ "$NODE" = a ]')),
        ),
      ),
    )
    await notebook.start({ NODES: 'a\nb' })
    expect(await page.locator('sg-rail').innerText()).toContain('2. Drain NODE')
    await notebook.press('Run on')
    await notebook.until('Step 3 failed')
    expect(await page.locator('.sg-debts').innerText()).toBe('Owed: Step 3, “Open b”, because “Drain b” has acted.')

    await notebook.press('Abort…')
    await notebook.press('Keep the run')
    await notebook.button('Run again').waitFor()
    await notebook.press('Abort…')
    const panel = page.getByRole('region', { name: 'Abort this run' })
    await panel.getByText('“Open b”').waitFor()
    expect(await panel.locator('.sg-offer > summary > :first-child').allInnerTexts()).toEqual([
      '2. Drain b',
      '2. Drain a',
    ])
    const newest = panel.locator('[data-rollback="drain[b]"]')
    await newest.getByLabel('TO').fill('v2')
    await notebook.press('Use these values')
    await notebook.button('Roll back this step').waitFor()
    await expectSound(notebook)
    expect(box.read('log')).toBe('drain a\ndrain b\n')

    await notebook.press('Roll back this step')
    await newest.getByText('Rollback failed').waitFor()
    await page.reload()
    await notebook.until('Finish aborting')
    expect(await page.getByRole('button', { name: /^(Run again|Run on|Keep the run)$/ }).count()).toBe(0)
    await newest.getByText('Does not match').waitFor()
    await expectSound(notebook)
    await newest.getByText('Change TO').click()
    await newest.getByLabel('TO').fill('v1')
    await notebook.press('Use this value')
    await page.locator('.sg-values').getByText('v1').waitFor()
    await notebook.press('Roll back again, from the top')
    await newest.getByText('Rolled back', { exact: true }).waitFor()
    await notebook.fill('Why (optional)', 'Out of time')
    await notebook.press('Abort the run')
    await notebook.until('Run aborted')
    expect(box.read('log')).toBe('drain a\ndrain b\nundo b v2\nundo b v1\n')
    expect(await page.locator('.sg-abort').innerText()).toMatch(/Still owed.*Open b.*Drain a\s+Not rolled back/s)
    expect((await box.json(['runs'])).summary).toMatchObject([{ status: 'aborted', owes: [{ by: 'drain[b]' }] }])
  })

  test('a silent, idle cell shows its processes, and killing one child never lets it pass', async () => {
    const { box, notebook, page } = await open(
      book('', step('wait', sh('sleep 601 || echo "child gone" > log; sleep 602 || true'))),
      { STEPGATE_HANG_SECONDS: '2' },
    )
    await notebook.start()
    await notebook.press('Run step')
    await notebook.until('Step 1 may be stuck')
    await page.getByText(/\ds · silent for \d+s/).waitFor()
    // An endless animation would keep the browser drawing for as long as the cell runs.
    expect(
      await page.evaluate(
        () => document.getAnimations().filter(({ effect }) => effect!.getTiming().iterations === Infinity).length,
      ),
    ).toBe(0)
    await page.getByText('exit 0 on SIGTERM').waitFor()
    expect(await page.getByLabel('Signal', { exact: true }).inputValue()).toBe('SIGKILL')
    await expectSound(notebook)
    for (const child of ['sleep 601', 'sleep 602']) {
      await page.getByRole('radio', { name: child }).check()
      await notebook.press('Signal this process')
    }
    await notebook.until('Step 1 failed')
    expect(box.read('log')).toBe('child gone\n')
    expect(await page.locator('.sg-recovery').innerText()).toContain('SIGKILL was sent')
  })

  test('a run waits for its lock, leaves the queue on Stop, and starts by itself when its turn comes', async () => {
    const { box, notebook, page } = await open(book('lock: db', step('one', log('one'))))
    box.write('other.mdx', book('lock: db', step('fail', sh('false'))))
    const holder = await box.json(['run', 'other.mdx', '--yes'])
    await notebook.start()
    await notebook.press('Run on')
    await notebook.until('Step 1 waits for the lock')
    expect(await page.getByRole('group', { name: 'Lock' }).innerText()).toContain(holder.id)
    await expectSound(notebook)
    await notebook.press('Stop')
    await page.getByText('not in the queue').waitFor()
    await notebook.press('Run on')
    await notebook.until('Step 1 waits for the lock')
    expect(box.read('log')).toBeUndefined()
    await box.run(['abort', holder.id, '--yes'])
    await notebook.until('Run complete')
    expect(box.read('log')).toBe('one\n')
  })
})
