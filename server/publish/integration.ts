import type { AstroConfig, AstroIntegration } from 'astro'
import fs from 'node:fs'
import path from 'node:path'
import { fileURLToPath } from 'node:url'
import type { UrlStyle } from './addresses.ts'
import { serveFiles, watchFolders } from './dev-server.ts'
import { COMPILED, prepare, preview, type Publication } from './publication.ts'
import type declared from './stepgate.d.ts'
import { lenientSchema, titlesFirst } from './starlight-plugins.ts'
import { distantComponents, vitePlugin } from './vite-plugin.ts'
import { limitPatterns } from '../system/time-limit.ts'

limitPatterns()

/** The package's export. Runbooks never enter the site's Markdown or MDX pipeline, and it is left as it is. */
const stepgate: typeof declared = (...given) => {
  const folders = (given.length ? given : ['runbooks']).map((each) =>
    typeof each === 'string' ? { folder: each } : each,
  )
  let publication: Promise<Publication> | undefined
  let make: () => Promise<Publication>
  let root: string
  let isDev = false
  const current = (): Promise<Publication> => (publication ??= make())
  const { name, hooks } = publishing(current)

  return {
    name,
    hooks: {
      ...hooks,
      'astro:config:setup': (options) => {
        isDev = options.command === 'dev'
        return hooks['astro:config:setup']?.(options)
      },
      'astro:config:done': ({ config, logger }) => {
        root = fileURLToPath(config.root)
        for (const { folder } of folders) refuseIfCompiled(folder, config)
        make = async () => {
          const made = await (isDev ? preview : prepare)(folders, root, styleOf(config))
          for (const warning of made.warnings) logger.warn(warning)
          return made
        }
      },
      // A mistake is reported by itself, and not as a bundler's failure to load a module.
      'astro:build:start': async () => void (await current()),
      'astro:server:setup': ({ server }) => {
        const watched = folders.map(({ folder }) => path.resolve(root, folder))
        serveFiles(server, current)
        watchFolders(server, watched, () => (publication = undefined))
      },
    },
  }
}
export default stepgate

/** Puts a publication into a Starlight site. */
export function publishing(current: () => Promise<Publication>): AstroIntegration {
  let hasSidebar = false
  return {
    name: 'stepgate',
    hooks: {
      'astro:config:setup': ({ config, injectRoute, updateConfig }) => {
        if (!config.integrations.some(({ name }) => name === '@astrojs/starlight')) {
          throw new Error('Stepgate expected a Starlight site, but found no starlight() among the integrations.')
        }
        injectRoute({ pattern: '[...runbook]', entrypoint: path.join(COMPILED, 'site/Page.astro'), prerender: true })
        const pages = vitePlugin(current, () => (hasSidebar = true))
        updateConfig({ vite: { plugins: [pages, distantComponents(), lenientSchema(), titlesFirst()] } })
      },
      'astro:build:done': async ({ dir, logger }) => {
        if (!hasSidebar)
          logger.warn('This version of Starlight did not take the runbooks into its sidebar. Link to them.')
        for (const [name, file] of (await current()).files) {
          const target = path.join(fileURLToPath(dir), name)
          fs.mkdirSync(path.dirname(target), { recursive: true })
          // The file is written anew, because a copy would keep the mode of a read-only install.
          fs.writeFileSync(target, fs.readFileSync(file))
        }
      },
    },
  }
}

function refuseIfCompiled(folder: string, { root, srcDir }: AstroConfig): void {
  const ours = path.join(path.resolve(fileURLToPath(root), folder), path.sep)
  for (const name of ['content/docs/', 'pages/']) {
    const compiled = fileURLToPath(new URL(name, srcDir))
    if (ours.startsWith(compiled) || compiled.startsWith(ours)) {
      throw new Error(
        `${folder} overlaps ${compiled}, where Astro evaluates MDX. Keep runbooks in a folder of their own.`,
      )
    }
  }
}

function styleOf({ base, build, trailingSlash }: AstroConfig): UrlStyle {
  if (build.format !== 'directory') return { base, ending: '.html' }
  return { base, ending: trailingSlash === 'never' ? '' : '/' }
}
