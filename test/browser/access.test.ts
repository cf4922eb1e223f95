import { once } from 'node:events'
import http from 'node:http'
import type { AddressInfo } from 'node:net'
import { describe, expect, onTestFinished, test } from 'vitest'
import { book, log, step } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { serve } from '../support/serve.ts'
import { hasTool } from '../support/tools.ts'
import { expectSound, sharedBrowser } from './setting.ts'

describe.skipIf(!hasTool('chromium'))('reading a served page', () => {
  const open = sharedBrowser()

  test('takes the token, which lasts through links, reloads and tabs, and reaches no other port', async () => {
    const box = sandbox()
    const { page, notebook } = await open('Prose', {}, box, 'first.md')
    const long = 'Filler.\n\n'.repeat(80)
    box.write('map.svg', '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>')
    box.write('vault.mdx', book('', 'Behind the heron. ![A map](map.svg) [On](far.md#end)', step('one', log('one'))))
    box.write('far.md', `# Far\n\n${long}## End\n\n${long}`)
    const server = await serve(box)

    await page.goto(`${server.origin}/vault?PORT=6380`)
    expect(await page.content()).not.toMatch(/heron|Far/)
    await page.getByText('Open the whole address').waitFor()
    expect(await notebook.violations()).toEqual([])
    await page.goto(server.addressOf('/vault?PORT=6380'))
    await notebook.until('Not started')
    expect(page.url()).toBe(`${server.origin}/vault/?PORT=6380`)
    await expect.poll(() => page.getByAltText('A map').evaluate((img: HTMLImageElement) => img.naturalWidth)).toBe(7)
    await expectSound(notebook)

    await page.getByRole('link', { name: 'On', exact: true }).click()
    await page.waitForURL('**/far/#end')
    await expect.poll(() => page.evaluate(() => scrollY)).toBeGreaterThan(1000)
    await page.evaluate(() => (history.replaceState(null, '', '/far/'), scrollTo(0, 500)))
    await page.reload()
    await expect.poll(() => page.evaluate(() => scrollY)).toBe(500)

    // An old address does not put the token that works out of use.
    const tab = await page.context().newPage()
    await tab.goto(`${server.origin}/vault/#token=0ld`)
    await tab.getByText('Behind the heron.').waitFor()

    const heard: unknown[] = []
    const neighbour = http.createServer(({ headers }, response) => (heard.push(headers.cookie), response.end('Hi')))
    onTestFinished(() => void neighbour.close())
    await once(neighbour.listen(0, '127.0.0.1'), 'listening')
    await tab.goto(`http://127.0.0.1:${(neighbour.address() as AddressInfo).port}/`)
    expect(new Set(heard)).toEqual(new Set([undefined]))
  })
})
