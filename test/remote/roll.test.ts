import fs from 'node:fs'
import { describe, expect, onTestFinished, test } from 'vitest'
import { expectSound, sharedBrowser } from '../browser/setting.ts'
import { WINDOW } from '../fleets/books.ts'
import { book, log, sh, step, tag } from '../support/runbook.ts'
import { hasTool } from '../support/tools.ts'
import { hasSshd, startSshd } from './sshd.ts'

const HOSTS = Array.from({ length: 30 }, (_, index) => (index === 3 ? 'down' : `web-${index + 1}`))
const ROLL = book(
  'inputs:\n  HOSTS: { type: list }',
  WINDOW,
  tag(
    'Each',
    { item: 'HOST', of: 'HOSTS', parallel: '1, 5, 25%', tolerate: '10%' },
    step(
      { id: 'drain', title: 'Drain ${HOST}', owes: 'enable' },
      log('drain "$HOST"'),
      tag('Rollback', {}, log('undrain "$HOST"')),
    ),
    step(
      { id: 'update', title: 'Update ${HOST}' },
      sh('echo "$HOST" >> updated', 'host=${HOST}'),
      sh('grep -x "$HOST" updated', 'verify host=${HOST}'),
    ),
    step({ id: 'enable', title: 'Enable ${HOST}' }, sh('[ "$HOST" != web-13 ] || touch closed')),
  ),
)

describe.skipIf(!hasSshd() || !hasTool('chromium'))('a fleet', () => {
  const open = sharedBrowser()

  test('of 30 hosts is rolled from the page, past a dead host and up to a window that closes', async () => {
    const sshd = await startSshd()
    onTestFinished(sshd.stop)
    const { box, notebook, page } = await open(ROLL, { PATH: sshd.PATH })
    await notebook.fill('HOSTS', HOSTS.join('\n'))
    const batches = page.getByRole('list', { name: 'Batches' }).getByRole('listitem')
    await expect.poll(() => batches.count()).toBe(6)
    expect(await batches.nth(1).innerText()).toBe('Batch 2 web-2, web-3, down, web-5, web-6')
    await notebook.start()
    await notebook.press('Run batch 1 of 6')
    await notebook.button('Run batch 2 of 6').waitFor()
    expect(sshd.read('updated')).toBe('web-1\n')
    await notebook.press('Run on')
    await notebook.until('Step 1 failed')
    await notebook.step('drain').locator('sg-guard .sg-cell-message').waitFor()
    await expectSound(notebook)

    const report = (await box.run(['report', 'last'])).stdout
    expect(report).toMatch(/\| down +\| dropped +\| update +\| drain, update +\| enable +\|/)
    expect(report).toMatch(
      new RegExp(`\\| ${HOSTS.slice(13, 20).join(', ')} +\\| failed +\\| drain +\\| no +\\|.*The window is open`),
    )
    expect(report).toMatch(new RegExp(`\\| ${HOSTS.slice(20).join(', ')} +\\| not started`))

    await notebook.press('Roll back down')
    await page.locator('.sg-dropped').getByText('Rolled back').waitFor()
    fs.rmSync(box.path('closed'))
    await notebook.press('Try the guard again')
    await notebook.until('Step 2 is next')
    await notebook.press('Run on')
    await notebook.until('Step 3 needs you')
    await page.getByText('Override with a reason').click()
    await page.getByLabel('Reason', { exact: true }).first().fill('It was put back.')
    await notebook.press('Override')
    await notebook.until(/^Run complete, with dropped items/)
    expect(await page.locator('.sg-dropped > pre').innerText()).toContain('--retry-dropped')
    expect(sshd.read('updated')!.trim().split('\n').toSorted()).toEqual(
      HOSTS.filter((host) => host !== 'down').toSorted(),
    )
    await expectSound(notebook)
  })
})
