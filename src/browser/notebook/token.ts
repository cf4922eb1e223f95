const KEY = 'stepgate-token'

/**
 * Moves a token out of the address, where it would show on a shared screen, and says whether there was one.
 * Local storage, unlike a cookie, belongs to this port alone and is never sent unasked.
 */
export function takeToken(): boolean {
  const token = /^#token=(\w+)$/.exec(location.hash)?.[1]
  if (!token) return false
  localStorage.setItem(KEY, token)
  history.replaceState(null, '', location.pathname + location.search)
  return true
}

export function storedToken(): string {
  return localStorage.getItem(KEY) ?? ''
}
