import { describe, expect, test } from 'vitest'
import { HISTORY_PAGE } from '../../src/site/contract/routes.ts'
import { book, log, step } from '../support/runbook.ts'
import { hasTool } from '../support/tools.ts'
import { team, WAIT } from '../team/team.ts'
import { expectSound, sharedBrowser } from './setting.ts'

describe.skipIf(!hasTool('chromium'))('a hand-off in the page', () => {
  const open = sharedBrowser()

  test('freezes the page, shows in the team’s history, and is taken by another person on the same login', async () => {
    const { box, day, person } = team()
    day.env.STEPGATE_HOME = box.home
    const { notebook, page, server } = await open(
      book('lock: db', step('first', log('first')), WAIT, step('second', log('second'))),
      day.env,
      box,
    )
    await notebook.start()
    await notebook.press('Run on')
    await notebook.until('Step 2 needs you')
    await page.getByText('Hand this run off…').click()
    await notebook.fill('To whom', 'night')
    await notebook.fill('What they should know', 'Mind <b>the lag</b>')
    await expectSound(notebook)
    await notebook.press('Hand off')
    await page.getByText('Whoever goes on with this run').waitFor()
    await notebook.until('Handed off')
    await expectSound(notebook)

    const history = await page.context().newPage()
    await history.goto(server.addressOf(HISTORY_PAGE))
    await history.getByRole('link', { name: 'Show the team’s' }).click()
    await history.getByText('These are the team’s runs').waitFor()
    await history.getByText('Waiting, handed off to night').waitFor()

    const night = person('night', { STEPGATE_HOME: box.home })
    await night.does('take', 'last')
    await notebook.until('Step 2 needs you')
    expect([(await night.finish('last')).exit, box.read('log')]).toEqual([0, 'first\nsecond\n'])
    expect(await night.does('report', 'last', '--team')).toMatch(/night: wait, second/)
  })
})
