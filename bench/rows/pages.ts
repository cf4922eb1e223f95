import assert from 'node:assert/strict'
import { once } from 'node:events'
import fs from 'node:fs'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { ROOT } from '../../bin/launcher/setup.js'
import { launchChromium } from '../../test/support/chromium.ts'
import type { Server } from '../../test/support/serve.ts'
import { atMost, medians, type Result, type Sample, timed } from '../measure.ts'
import { runbook, times } from '../texts.ts'
import type { Workplace } from '../workplace.ts'

const LIBRARY = 300

function library(place: Workplace, folder: string, count: number, hasGates = true): string {
  times(count, (n) => place.write(`${folder}/runbook-${n}.${hasGates ? 'mdx' : 'md'}`, runbook(n, hasGates)))
  return folder
}

function building(place: Workplace, folder: string): Sample {
  return () => timed(() => place.node(place.command, ['build', folder, '--out', `${folder}-site`]))
}

export async function* serve(place: Workplace): AsyncGenerator<Result> {
  const many = library(place, 'many', LIBRARY)
  const browser = await launchChromium()
  const page = await browser.newPage()
  const firstPage = (get: (server: Server) => Promise<unknown>): Sample => {
    return async () => {
      const start = performance.now()
      const { server, child } = await place.serve(many)
      await get(server)
      const ms = performance.now() - start
      await page.goto('about:blank')
      child.kill()
      await once(child, 'exit')
      return ms
    }
  }
  const [sent = NaN, loaded = NaN, build = NaN] = await medians(
    7,
    firstPage(async (server) => assert.match((await server.get('/runbook-1/')).text, /<sg-step/)),
    firstPage((server) => page.goto(server.addressOf('/runbook-1/'))),
    building(place, library(place, 'few', 3)),
  )
  yield atMost('`serve` to the first page’s HTML, 300 runbooks', '`build` of 3', 0.2, [sent, build])

  const { server, child } = await place.serve(many)
  await page.goto(server.addressOf('/runbook-1/'))
  let edits = 0
  const edit: Sample = async () => {
    // An edit comes at no particular moment of the page's own rhythm.
    await sleep(500 + 137 * (edits % 7))
    const text = `${runbook(1, true)}\nEdit ${++edits}.\n`
    const start = performance.now()
    place.write(`${many}/runbook-1.mdx`, text)
    for (;;) {
      await page.waitForEvent('load')
      const ms = performance.now() - start
      if ((await page.content()).includes(`Edit ${edits}.`)) return ms
    }
  }
  yield atMost('Edit to refreshed page, in Chromium', 'the first page there', 0.25, [
    ...(await medians(11, edit)),
    loaded,
  ])
  child.kill()
  await browser.close()
}

export async function* build(place: Workplace): AsyncGenerator<Result> {
  // Astro does not build with a linked node_modules, so this project lies where it finds ours.
  const project = fs.mkdtempSync(path.join(ROOT, 'dist/bare-'))
  process.once('exit', () => fs.rmSync(project, { recursive: true }))
  fs.symlinkSync(project, place.path('bare'))
  library(place, 'bare/src/content/docs', LIBRARY, false)
  const starlight = "import starlight from '@astrojs/starlight'"
  const settings =
    "cacheDir: 'cache', vite: { cacheDir: 'cache/vite' }, image: { service: { entrypoint: 'astro/assets/services/noop' } }"
  place.write(
    'bare/astro.config.mjs',
    `${starlight}\nexport default { ${settings}, integrations: [starlight({ title: 'Bare' })] }`,
  )
  place.write(
    'bare/package.json',
    JSON.stringify({ type: 'module', dependencies: { astro: '*', '@astrojs/starlight': '*' } }),
  )
  place.write(
    'bare/src/content.config.ts',
    [
      "import { defineCollection } from 'astro:content'",
      "import { docsLoader } from '@astrojs/starlight/loaders'",
      "import { docsSchema } from '@astrojs/starlight/schema'",
      'export const collections = { docs: defineCollection({ loader: docsLoader(), schema: docsSchema() }) }',
    ].join('\n'),
  )
  const bare: Sample = () => {
    // Ours keeps no cache between builds either.
    for (const name of ['cache', '.astro']) fs.rmSync(place.path(`bare/${name}`), { recursive: true, force: true })
    return timed(() => place.node(path.join(ROOT, 'node_modules/astro/bin/astro.mjs'), ['build'], 'bare'))
  }
  yield atMost(
    '`build`, 300 runbooks',
    'bare Starlight',
    1.2,
    await medians(3, building(place, library(place, 'many', LIBRARY)), bare),
  )
}
