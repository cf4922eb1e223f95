// What a published page can do beyond being read: CEL, which it loads only at need, and following it with no script.
import fs from 'node:fs'
import path from 'node:path'
import type { Browser } from 'playwright-core'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { launchChromium } from '../support/chromium.ts'
import { openPastePage } from '../support/paste-page.ts'
import { book, fence, log, sh, step, tag } from '../support/runbook.ts'
import { PROJECT, Sandbox, sandbox } from '../support/sandbox.ts'
import { openShell } from '../support/shell.ts'
import { Site } from '../support/site.ts'

const FILES = {
  'plain.mdx': book('', step('a', sh('echo up', 'verify'), fence('expect', 'up'))),
  'cel.mdx': book(
    'inputs:\n  SIZE: { default: 3 }\n  TF: { options: [tofu, terraform], default: tofu }\nrequires:\n  ${TF}: ">=1.5"',
    step({ id: 'big', when: 'cel: int(vars.SIZE) > 9' }, log('big')),
    step(
      { id: 'small', when: "cel: int(vars.SIZE) < 9 && now > timestamp('2020-01-01T00:00:00Z')" },
      sh(`echo '[1,2,3]'`, 'verify'),
      fence(
        'expect cel',
        'size(json) == int(vars.SIZE)\ntext.matches(r"[[:digit:]]]\\z") && timestamp(json.sum()) < now',
      ),
    ),
    step('sign', '<Confirm>I counted `${SIZE}`.</Confirm>'),
  ),
  'hand/index.mdx': book(
    'inputs:\n  WHO: { default: "it\'s me" }\n  HOSTS: { type: list, default: [one] }',
    step('shell', sh('LOCAL="$WHO!"\nshout() { echo "$1" >> log; }'), sh('echo 1.2.3', 'verify capture=VERSION')),
    step(
      'zx',
      fence(
        'zx',
        "import semver from 'semver'\nimport { twice } from '../lib.mjs'\nconst next: string = semver.inc(process.env.VERSION, 'minor')\nprocess.env.NEXT = twice(`${await $`printf %s ${next}`}\\n`)",
      ),
    ),
    step('with', fence('text with="cat >> log"', '$NEXT')),
    tag('Each', { item: 'HOST', of: 'HOSTS' }, step('far', sh('echo "$WHO on $FAR" >> log', 'host=root@${HOST}'))),
    '<Include src="./part.mdx" id="part" WHO="you" />',
    step('end', sh('shout "$LOCAL $WHO $NEXT"'), sh('false\nshout never\nexit 1')),
  ),
  'hand/part.mdx': book('inputs:\n  WHO:\n  WORD: { default: hello }', step('greet', log('"$WORD $WHO"'))),
  'lib.mjs': 'export const twice = (text) => text + text\n',
}

let browser: Browser
let site: Site
let built: Sandbox
beforeAll(async () => {
  built = new Sandbox()
  for (const [name, text] of Object.entries(FILES)) built.write(`books/${name}`, text)
  expect(await built.run(['build', 'books', '--out', 'site'])).toMatchObject({ exit: 0 })
  ;[browser, site] = await Promise.all([launchChromium(), new Site(built.path('site')).listen()])
})
afterAll(async () => {
  site?.close()
  await browser?.close()
  await built?.dispose()
})

test('copy and paste judges CEL, and only a page that has some loads the library', async () => {
  const loadsCel = async (page: string, inputs?: Record<string, string>) => {
    const reader = await openPastePage(browser, site.addressOf(page))
    const shell = await openShell(sandbox(), { shell: 'bash', isBracketed: true })
    await reader.begin(inputs)
    await reader.setUp(shell)
    await reader.runCell(shell)
    const loaded = await reader.page.evaluate(() => performance.getEntriesByType('resource').map(({ name }) => name))
    const scripts = loaded
      .filter((name) => name.endsWith('.js'))
      .map((name) => site.read(name.slice(site.addressOf('').length)))
    expect(reader.errors).toEqual([])
    const statuses = await reader.page
      .locator('sg-step')
      .evaluateAll((steps) => steps.map(({ dataset }) => dataset.status))
    return {
      statuses,
      hasLibrary: scripts.some((text) => text.includes('google.protobuf')),
      asks: await reader.page.locator('sg-confirm').allInnerTexts(),
    }
  }
  expect(await loadsCel('plain/')).toEqual({ statuses: ['passed'], hasLibrary: false, asks: [] })
  expect(await loadsCel('cel/', {})).toEqual({
    statuses: ['skipped', 'passed', 'waiting'],
    hasLibrary: true,
    asks: [expect.stringContaining('I counted 3.')],
  })
})

test('a card and a confirmation name a variable in words', async () => {
  const page = await browser.newPage({ javaScriptEnabled: false })
  await page.goto(site.addressOf(''))
  expect(await page.locator('.sg-library').innerText()).toContain('Needs tofu or terraform >=1.5.')
  await page.goto(site.addressOf('cel/'))
  expect(await page.locator('sg-confirm').innerText()).toContain('I counted SIZE.')
})

test('with no script and no Stepgate, what the page shows can be pasted into bash, block by block', async () => {
  const page = await browser.newPage({ javaScriptEnabled: false })
  await page.goto(site.addressOf('hand/'))
  expect(await page.locator('.sg-by-hand:visible').count()).toBe(0)
  await page.getByLabel('to follow by hand').check()
  const blocks = await page.locator('.sg-by-hand pre:visible, sg-cell pre:visible').allTextContents()

  // These two stand in for the package registry and for the other host.
  const box = sandbox()
  const programs = {
    npm: `mkdir -p "$4" && ln -s ${path.join(PROJECT, 'node_modules')} "$4"`,
    ssh: 'FAR=$2; shift 2; env -i FAR=$FAR PATH=$PATH "$@"',
  }
  for (const [name, code] of Object.entries(programs)) {
    box.write(`bin/${name}`, `#!/bin/sh\n${code}\n`)
    fs.chmodSync(box.path(`bin/${name}`), 0o700)
  }
  const shell = await openShell(box, { shell: 'bash', isBracketed: true }, { PATH: `${box.path('bin')}:/usr/bin:/bin` })
  let last = ''
  for (const block of blocks) {
    shell.send(`${block}\necho "done $((6*7))"`)
    if (block.includes('\npass HOST')) await shell.sees(/one\r\nHOST for this pass/).then(() => shell.type('one\r'))
    last = await shell.ended(/done 42[^]*reader> /)
  }
  expect(box.read('log')).toBe("$NEXT\nit's me on root@one\nhello you\nit's me! it's me 1.3.0\n1.3.0\n\n")
  expect(last).toContain('[exit code 1]')
})
