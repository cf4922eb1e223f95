// A browser opens an address without the token, and gets a page that has only this script. It fetches the real one.
import { TOKEN_HEADER } from '../../site/contract/routes.ts'
import { FORBIDDEN, storedToken, TOKEN_KEY } from './call.ts'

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
if (reply.status === FORBIDDEN) addEventListener('storage', () => location.reload())
const isPage = reply.getResponseHeader('content-type')?.startsWith('text/html')
const text = reply.responseText
document.write(isPage ? text : `<title>Stepgate</title><main><h1>Stepgate</h1><p>${text.replaceAll('<', '&lt;')}`)
