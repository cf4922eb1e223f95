import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import { promisify } from 'node:util'
import { expect, onTestFinished, test } from 'vitest'
import { setUpForAstro } from '../../server/publish/environment.ts'
import { book, sh, step } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { ASTRO, makeTeamSite } from '../support/team-site.ts'

const DEV = `import { dev } from 'astro'
const { address } = await dev({ logLevel: 'silent', server: { host: '127.0.0.1', port: 0 } })
process.send(address.port)`
const OWN_PAGE = `---
import StarlightPage from '@astrojs/starlight/components/StarlightPage.astro'
---
<StarlightPage frontmatter={{ title: 'Unowned' }} />`

test("a mistake shows on its runbook's page alone in astro dev, and fails a build", async () => {
  const box = sandbox()
  makeTeamSite(box)
  box.write('ops/typo.mdx', book('', step('one', sh('true', 'verfy'))))
  box.write('src/pages/unowned.astro', OWN_PAGE)
  box.write('dev.mjs', DEV)
  const env = setUpForAstro(box.env)
  await expect(promisify(execFile)(process.execPath, [ASTRO, 'build'], { cwd: box.work, env })).rejects.toThrow(
    /ops\/typo\.mdx:8:\d+: error/,
  )

  const server = spawn(process.execPath, ['dev.mjs'], {
    cwd: box.work,
    // Astro serves no pages where it takes itself to be running inside Vitest.
    env: { ...env, NODE_ENV: 'development', VITEST: undefined },
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  })
  onTestFinished(() => void server.kill())
  const [port] = await once(server, 'message')
  const get = async (page: string) => {
    const reply = await fetch(`http://127.0.0.1:${port}/wiki/${page}`)
    return `${reply.status} ${await reply.text()}`
  }
  expect(await get('')).toMatch(/^200 [^]*We run 42 hosts/)
  expect(await get('ops/cache/')).toMatch(/^200 [^]*Flush every shard/)
  expect(await get('ops/')).toContain('Has errors')
  expect(await get('ops/typo/')).toMatch(/ops\/typo\.mdx:8:\d+<\/code> error: .*verfy/)
  // The schema still holds for the team's own pages.
  expect(await get('unowned/')).toMatch(/^500 /)

  const soon = { timeout: 30_000 }
  box.write('ops/typo.mdx', book('', step('one', sh('true', 'verify'))))
  await expect.poll(() => get('ops/typo/'), soon).toContain('Only checks')
  for (const name of ['typo.mdx', 'cache/index.mdx']) fs.rmSync(box.path(`ops/${name}`))
  await expect.poll(() => get(''), soon).toMatch(/^200 [^]*The runbooks cannot be shown/)
  expect(await get('_stepgate/problem/')).toContain('but found none')
})
