// Raises a desktop notification when the run needs somebody who is looking elsewhere.
import { nothing } from 'lit-html'
import { noticeOf, noticeOfStall } from '../../report/notice.ts'
import { presetOf, withPreset } from '../../report/preset.ts'
import { button } from '../views/controls.ts'
import type { RunPage } from '../views/run-page.ts'

const isSupported = 'Notification' in globalThis
/** The notices that the page has seen. It is undefined until the first look, whose notices are no news. */
let seen: Set<string> | undefined

export function notifyButton(page: RunPage): unknown {
  if (!isSupported || Notification.permission !== 'default' || !page.isUnderWay) return nothing
  return button('Notify me on the desktop', () => Notification.requestPermission().then(page.changed))
}

export function notifyDesktop({ link }: RunPage): void {
  const state = link?.state
  if (!isSupported || !state || !link.isLive) return
  const notices = [
    noticeOf(state, link.isBusy),
    ...[...link.watches.values()].map((watch) => noticeOfStall(state, watch)),
  ]
  const news = notices
    .filter((notice) => notice !== undefined)
    .filter((notice) => seen && !seen.has(JSON.stringify(notice)))
  seen = new Set(notices.map((notice) => JSON.stringify(notice)))
  if (Notification.permission !== 'granted' || document.hasFocus()) return
  for (const { event, message } of news) {
    const title = `${withPreset(presetOf(state), state.created.plan.title)}: ${event}`
    new Notification(title, { body: message, tag: state.created.run }).addEventListener('click', () => focus())
  }
}
