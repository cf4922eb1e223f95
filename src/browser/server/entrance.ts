// A browser opens an address without the token, and gets a page that has only this script. It fetches the real one.
import { TOKEN_HEADER } from '../../site/contract/routes.ts'
import { FORBIDDEN, storedToken, TOKEN_KEY } from './call.ts'

/** The link that this tab was opened on while it had no token. */
const WAITING_KEY = 'stepgate-waiting-link'
const LINK_WAITS = ' Open it in this tab or another: this link then opens, with its values.'

const tokenInAddress = (): string | undefined => /^#token=(\w+)$/.exec(location.hash)?.[1]

/** The parser waits for this, so that the browser loads the page, and scrolls in it, as it would any other. */
function fetchPage(token: string): XMLHttpRequest {
  const request = new XMLHttpRequest()
  request.open('GET', location.href, false)
  request.setRequestHeader(TOKEN_HEADER, token)
  request.send()
  return request
}

const offered = tokenInAddress()
let reply = fetchPage(offered ?? storedToken())
if (offered && reply.status === FORBIDDEN) reply = fetchPage(storedToken())
// Local storage, unlike a cookie, belongs to this port alone and is never sent unasked.
else if (offered) localStorage.setItem(TOKEN_KEY, offered)
// The token leaves the address, where it would show on a shared screen.
history.replaceState(history.state, '', reply.responseURL + (offered ? '' : location.hash))
addEventListener('hashchange', () => tokenInAddress() && location.reload())
const isRefused = reply.status === FORBIDDEN
if (isRefused) addEventListener('storage', () => location.reload())
const waiting = sessionStorage.getItem(WAITING_KEY)
if (!isRefused) sessionStorage.removeItem(WAITING_KEY)
else if (location.search) sessionStorage.setItem(WAITING_KEY, location.href)
const isPage = reply.getResponseHeader('content-type')?.startsWith('text/html')
const text = reply.responseText + (isRefused && location.search ? LINK_WAITS : '')
const head = '<title>Stepgate</title><meta name="viewport" content="width=device-width">'
if (waiting && offered && !isRefused && !location.search) location.replace(waiting)
else document.write(isPage ? text : `${head}<main><h1>Stepgate</h1><p>${text.replaceAll('<', '&lt;')}`)
