// A run's values stand in the page wherever the author wrote `${NAME}`.
import type { Browser } from 'playwright-core'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { launchChromium } from '../support/chromium.ts'
import { openNotebook } from '../support/page.ts'
import { book, fence, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { serve } from '../support/serve.ts'
import { hasTool } from '../support/tools.ts'

const RUNBOOK = book(
  [
    'inputs:',
    '  WHO: { default: "<i>me</i>" }',
    '  WAIT: { default: 7s }',
    '  HOSTS: { type: list, default: [one, two] }',
    '  TOKEN: { secret: true }',
  ].join('\n'),
  tag('Guard', { id: 'calm', title: 'Calm for ${WHO}' }, sh('true', 'verify timeout=${WAIT}')),
  step('count', sh('COUNT=2')),
  step('wait', '<Confirm>Go on as `${WHO}`.</Confirm>'),
  tag(
    'Each',
    { item: 'HOST', of: 'HOSTS', parallel: '${COUNT}', tolerate: '${COUNT}' },
    step(
      { id: 'look', when: 'HOST != ${WHO}' },
      sh('echo "${HOST}"', 'title="Ask ${HOST}" within=${WAIT} verify'),
      fence('expect table rows=${COUNT}', 'NAME: ${WHO}\nKEY: ${TOKEN}\nPRICE: $${WHO}'),
      sh('true'),
      tag('Trouble', { title: 'Lost ${HOST}', match: 'no ${WHO}' }, sh('true', 'title="Find ${HOST}"')),
      tag('Rollback', {}, sh('true', 'title="Undo ${HOST}"')),
    ),
  ),
  '<Include src="./part.mdx" id="part" GUEST="${WHO}" />',
  tag(
    'Choose',
    { id: 'way', title: 'Which way' },
    ...['a', 'b'].map((id) => tag('Case', { id, title: `Way ${id} of \${WHO}` }, step(id, sh('true')))),
  ),
)

describe.skipIf(!hasTool('chromium'))('during a run', () => {
  let browser: Browser
  beforeAll(async () => void (browser = await launchChromium()))
  afterAll(() => browser?.close())

  test('each known value is shown as text, and a secret and the code stay as they were written', async () => {
    const box = sandbox()
    box.write('book.mdx', RUNBOOK)
    box.write('part.mdx', book('inputs:\n  GUEST:', step('greet', sh('true', 'title="Greet ${GUEST}"'))))
    const notebook = await openNotebook(browser, (await serve(box)).addressOf('/book/'))
    await notebook.start({ TOKEN: 'hunter2-hunter2' })
    const { page } = notebook
    const words = async () => (await page.locator('sg-runbook').textContent())!
    expect(await words()).toContain('It has COUNT rows.')
    await page.locator('.sg-bar [data-primary]').click()
    await expect.poll(words).toContain('It has 2 rows.')
    for (const phrase of [
      'Calm for <i>me</i>',
      'Go on as <i>me</i>.',
      'in batches of 2',
      'Up to 2 of the items',
      'Only if HOST is not "<i>me</i>"',
      '7s',
      'NAME: <i>me</i>\nKEY: ${TOKEN}\nPRICE: ${WHO}',
      'no <i>me</i>',
      'GUEST=<i>me</i>',
      'Way a of <i>me</i>',
    ]) {
      expect(await words()).toContain(phrase)
    }
    expect((await words()).match(/\$\{\w+\}/g)).toEqual(['${HOST}', '${TOKEN}', '${WHO}'])
    expect(await page.content()).not.toContain('hunter2')
    expect(await page.locator('sg-runbook i', { hasText: 'me' }).count()).toBe(0)
    expect(notebook.errors).toEqual([])
  })

  test('a value is hidden again once it becomes a secret', async () => {
    const box = sandbox()
    box.write('fetched', 'correct-horse-battery')
    const use = step(
      { id: 'use', title: 'Use ${RAW}' },
      '<Confirm>Ready.</Confirm>',
      sh('true'),
      fence('expect absent', '${RAW}'),
    )
    box.write(
      'book.mdx',
      book('secrets: [KEY]', step('fetch', sh('RAW=$(cat fetched)')), step('name', sh('KEY=$(cat fetched)')), use),
    )
    const notebook = await openNotebook(browser, (await serve(box)).addressOf('/book/'))
    await notebook.start()
    const next = notebook.page.locator('.sg-bar [data-primary]')
    await next.click()
    await notebook.until('Step 2 is next')
    expect(await notebook.step('use').textContent()).toContain('Use correct-horse-battery')
    await next.click()
    await expect.poll(() => notebook.step('use').textContent()).toMatch(/Use RAW[^]*\$\{RAW\}/)
    expect(await notebook.page.content()).not.toContain('correct-horse')
  })
})
