import { describe, expect, test } from 'vitest'
import { fence, log, sh } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { serve } from '../support/serve.ts'
import { hasTool } from '../support/tools.ts'
import { expectSound, sharedBrowser } from './setting.ts'

const DOCUMENT = [
  '# Tidy',
  '> [!WARNING]\n> Mind <name> and {braces}.',
  ':::info Version gate\nFrom 1.2 on.\n:::',
  `<details>\n<summary>Mark it</summary>\n\n${sh('touch example')}\n\n</details>`,
  '!!! danger "Careful"\n\n    Slowly.',
  '=== "Debian"\n\n    ```sh\n    echo apt >> log\n    ```',
  '=== "Fedora"\n\n    ```sh\n    echo dnf >> log\n    ```',
  fence('console', '$ echo <the node> >> log\nsample words'),
  log('end'),
].join('\n\n')

describe.skipIf(!hasTool('chromium'))('plain Markdown', () => {
  const open = sharedBrowser()

  test('asks for a variable whose step was skipped, and lists only those that nothing sets', async () => {
    const { box, notebook, page } = await open(
      [sh('OWN=page'), log('$OWN $TENANT')].join('\n\n'),
      {},
      sandbox(),
      'a.md',
    )
    expect(await page.locator('sg-setup dt').allTextContents()).toEqual(['TENANT'])
    await notebook.start()
    await notebook.press('Skip')
    await notebook.fill('OWN', 'mine')
    await notebook.fill('TENANT', 'one')
    await notebook.press('Continue')
    await notebook.press('Run on')
    await notebook.until('Run complete')
    expect(box.read('log')).toBe('mine one\n')
  })

  test('is read in its dialects, and run with a skip, a tab and a placeholder', async () => {
    const { box, notebook, page } = await open(DOCUMENT, {}, sandbox(), 'a.md')
    await notebook.start()
    expect(await page.locator('.starlight-aside').allInnerTexts()).toEqual([
      expect.stringMatching(/Warning\s+Mind <name> and \{braces\}\./),
      expect.stringMatching(/Version gate\s+From 1\.2 on\./),
      expect.stringMatching(/Careful\s+Slowly\./),
    ])
    expect(await page.getByText('touch example').isVisible()).toBe(true)
    expect(await page.locator('.sg-sample pre').innerText()).toBe('sample words')
    await notebook.press('Skip')
    await notebook.fill('TAB', 'Fedora')
    await notebook.press('Continue')
    await notebook.press('Run on')
    await notebook.fill('the node', 'a "b"')
    await expectSound(notebook)
    await notebook.press('Continue')
    await notebook.press('Run on')
    await notebook.until('Run complete')
    expect(Object.values(await notebook.rail())).toEqual(['Skipped', 'Skipped', 'Passed', 'Passed', 'Passed'])
    expect([box.read('log'), box.read('example')]).toEqual(['dnf\na "b"\nend\n', undefined])
  })

  test('asks before a doubtful step and a prompt’s host, and offers its rollback at a failure', async () => {
    const text = [
      '# Upgrade',
      '    echo saved >> log',
      fence('yaml', 'a: 1'),
      fence('console', 'root@db-1.invalid:~# false'),
      '## Rollback',
      log('<version>'),
    ]
    const { box, notebook, page } = await open(text.join('\n\n'), {}, sandbox(), 'a.md')
    expect(await page.locator('.sg-left-out').innerText()).toMatch(/^1 code block will not run.* 2 steps are doubtful/)
    await notebook.press('Start run')
    await notebook.press('Run it')
    await notebook.button('Run it on root@db-1.invalid, through ssh').waitFor()
    await expectSound(notebook)
    await notebook.press('Run it here')
    await notebook.press('Show “Rollback”')
    await notebook.fill('version', '1.2')
    await page.locator('sg-symptom form button').click()
    await notebook.press('Run this cell')
    await notebook.until('Finish aborting')
    await expect.poll(() => box.read('log')).toBe('saved\n1.2\n')
    await expectSound(notebook)
  })

  test('shows a run with the steps that it has, where --only took a rollback into its sequence', async () => {
    const { box, notebook, page } = await open(
      ['# Upgrade', log('up'), '## Rollback', log('back')].join('\n\n'),
      {},
      sandbox(),
      'a.md',
    )
    await box.run(['run', 'a.md', '--only', 'rollback'])
    await page.reload()
    await notebook.step('rollback').waitFor()
    await notebook.press('Run step')
    await notebook.until('Run complete')
    expect(box.read('log')).toBe('back\n')
  })

  test('is listed by folder, and only the folder of the open page is unfolded', async () => {
    const { box, notebook, page } = await open('# Alone', undefined, sandbox(), 'alone/index.md')
    box.write('a <b> #1/drain.md', '# Drain')
    box.write('a <b> #1/index.md', '# The pool')
    box.write('etcd/deep/defrag.md', '# Defragment')
    const sidebar = page.locator('#starlight__sidebar')
    const shown = () => sidebar.locator(':is(li a, summary):visible').allInnerTexts()
    await page.goto((await serve(box)).address)
    expect((await shown()).join('|')).toBe('In this folder|All runbooks|The pool|Alone|Etcd|History of runs')
    await page.locator('.sg-library').getByRole('link', { name: 'Drain' }).click()
    await sidebar.locator('[aria-current=page]').getByText('Drain').waitFor()
    expect((await shown()).join('|')).toBe(
      'In this folder|All runbooks|The pool|Start here|Drain|Alone|Etcd|History of runs',
    )
    await expectSound(notebook)
  })
})

test('a broken file shows its error on its own page, and leaves the others working', async () => {
  const box = sandbox()
  box.write('broken.md', Buffer.from([0xff, 0, 1]))
  box.write('Good one.MARKDOWN', log('good'))
  const server = await serve(box)
  expect((await server.get('/broken/')).text).toContain('not valid UTF-8')
  expect((await server.get('/Good%20one/')).text).toContain('<sg-step')
})
