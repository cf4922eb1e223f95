/** Starlight route middleware: adds the runbooks to the end of each page's sidebar. */
import branches from 'virtual:stepgate/sidebar'
import { starlightEntryOf } from '../contract/sidebar.ts'

interface Context {
  url: URL
  locals: { starlightRoute: { sidebar: unknown[] } }
}

export function onRequest({ url, locals }: Context): void {
  locals.starlightRoute.sidebar.push(...branches.map((branch) => starlightEntryOf(branch, url.pathname)))
}
