/** Starlight route middleware: adds the runbooks to the end of each page's sidebar. */
import config from 'virtual:starlight/user-config'
import branches from 'virtual:stepgate/sidebar'
import { starlightEntryOf, type Branch } from '../contract/sidebar.ts'
import { inLanguage } from './languages.ts'

interface Context {
  url: URL
  locals: { starlightRoute: { sidebar: unknown[]; locale?: string } }
}

export function onRequest({ url, locals: { starlightRoute } }: Context): void {
  const translated = (branch: Branch): Branch =>
    'branches' in branch
      ? { ...branch, branches: branch.branches.map(translated) }
      : { ...branch, href: inLanguage(branch.href, import.meta.env.BASE_URL, starlightRoute.locale, config.locales) }
  starlightRoute.sidebar.push(...branches.map((branch) => starlightEntryOf(translated(branch), url.pathname)))
}
