import fs from 'node:fs'
import { describe, expect, test } from 'vitest'
import { approve, makeKey, signText } from '../support/approvers.ts'
import { book, log, step } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { serve } from '../support/serve.ts'
import { hasTool } from '../support/tools.ts'
import { expectSound, sharedBrowser } from './setting.ts'

const HEAD = `inputs:
  CLUSTER: {}
  SIZE: { default: 1 }
  CONTEXT: { options-from: 'touch asked; printf "%s\\n" "$CLUSTER-a" "$CLUSTER-<b>"' }
  TOKEN: { secret: true, from: touch asked; cat vault }
presets:
  staging: { CLUSTER: west, SIZE: 9 }
  production: { CLUSTER: east }`
const TEXT = book(HEAD, step('wipe', approve(), log('"$CONTEXT $SIZE $TOKEN"')))

describe.skipIf(!hasTool('chromium') || !hasTool('openssh'))('a team in the page', () => {
  const open = sharedBrowser()

  async function opened() {
    const box = sandbox()
    box.write('approvers', makeKey(box, 'one'))
    box.write('vault', 'capst4n')
    return open(TEXT, {}, box)
  }

  test('picks a preset, lists choices, fetches a secret, is notified, adds a note and gives a signature', async () => {
    const { box, server, notebook, page } = await opened()
    // Headless Chromium shows no notification, and always has the focus.
    await page.addInitScript(`document.hasFocus = () => false
      window.told = []
      window.Notification = class extends EventTarget { static permission = 'granted'; constructor(title, { body }) { super(); told.push(title + ' ' + body) } }`)
    await page.reload()
    for (const preset of ['staging', 'production']) await notebook.fill('Preset', preset)
    expect(box.read('asked')).toBeUndefined()
    await notebook.press('List the choices')
    await notebook.press('east-<b>')
    await expectSound(notebook)
    await notebook.start()
    await notebook.press('Run on')
    await notebook.until('Step 1 needs you')
    expect(await page.title()).toMatch(/^production \| Step 1 of 1 needs you/)
    expect(await page.evaluate('told')).toContainEqual(
      expect.stringMatching(/^\[production\] Test: waiting .*approval/),
    )

    await notebook.fill('A note for the record', 'Asked <i>on call</i>')
    await notebook.press('Add note')
    await page.getByText('Asked <i>on call</i>').waitFor()
    const [download] = await Promise.all([page.waitForEvent('download'), notebook.press('Download request.txt')])
    const request = fs.readFileSync(await download.path(), 'utf8')
    expect(request).toBe((await box.run(['request', 'last'])).stdout)
    await notebook.fill('The text of request.txt.sig', signText(box, 'one', 'another text'))
    await notebook.press('Give the signature and run')
    await page.getByText('is not for this request').waitFor()
    await page.getByText('Read the request').click()
    await expectSound(notebook)

    box.powerCut()
    await page.goto((await serve(box, 'book.mdx')).address)
    expect(page.url()).not.toContain(server.origin)
    await notebook.fill('The text of request.txt.sig', signText(box, 'one', request))
    await notebook.press('Give the signature and run')
    await notebook.press('Fetch TOKEN again')
    await notebook.press('Run on')
    await notebook.until('Run complete')
    expect(box.read('log')).toBe('east-<b> 1 capst4n\n')
    expect(await page.content()).not.toContain('capst4n')
  })

  test('by copy and paste has presets, and says that it runs no command and checks no signature', async () => {
    const { box, notebook, page } = await opened()
    await notebook.until('Not started')
    box.powerCut()
    await notebook.press('Use copy and paste')
    await page.getByText('This page runs no command, so get TOKEN').waitFor()
    await notebook.fill('Preset', 'staging')
    await notebook.fill('CONTEXT', 'west-a')
    await notebook.press('Start run')
    await page.getByText('Copy and paste cannot check a signature.').waitFor()
    expect(await page.locator('.sg-preset').innerText()).toBe('staging')
    expect(await page.content()).not.toContain('ssh-ed25519')
  })
})
