// A team's own Starlight site, with Stepgate installed in it.
import fs from 'node:fs'
import path from 'node:path'
import { PROJECT, type Sandbox } from './sandbox.ts'

export const ASTRO = path.join(PROJECT, 'node_modules/.bin/astro')

export function makeTeamSite(box: Sandbox) {
  fs.cpSync(path.join(PROJECT, 'test/fixtures/team-site'), box.work, { recursive: true })
  // Only the launcher and what is compiled are installed, so the integration cannot lean on our sources.
  for (const name of ['package.json', 'bin', 'dist/site', 'dist/browser']) {
    fs.cpSync(path.join(PROJECT, name), box.path(`node_modules/stepgate/${name}`), { recursive: true })
  }
  fs.symlinkSync(path.join(PROJECT, 'node_modules'), path.join(box.root, 'node_modules'))
}
