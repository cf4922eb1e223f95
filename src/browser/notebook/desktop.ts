// Raises a desktop notification when the run needs somebody who is looking elsewhere.
import { nothing } from 'lit-html'
import { noticeOfStall, noticesOf } from '../../report/notice.ts'
import { presetOf, withPreset } from '../../report/preset.ts'
import { button } from '../views/controls.ts'
import type { RunPage } from '../views/run-page.ts'

type Page = Pick<RunPage, 'link' | 'isUnderWay' | 'changed'>

const isSupported = 'Notification' in globalThis
/** The occasions of the latest notices. It is undefined until the first look, whose notices are no news. */
let seen: Set<string> | undefined

export function notifyButton(page: Page): unknown {
  if (!isSupported || Notification.permission !== 'default' || !page.isUnderWay) return nothing
  return button('Notify me on the desktop', () => Notification.requestPermission().then(page.changed))
}

export function notifyDesktop({ link }: Page): void {
  const state = link?.state
  if (!isSupported || !state || !link.isLive) return
  const stalls = [...link.watches.values()].flatMap((watch) => noticeOfStall(state, watch) ?? [])
  const notices = [...noticesOf(state, link.isBusy), ...stalls]
  const news = notices.filter(({ occasion }) => seen && !seen.has(occasion))
  seen = new Set(notices.map(({ occasion }) => occasion))
  if (Notification.permission !== 'granted' || document.hasFocus()) return
  for (const { event, message } of news) {
    const title = `${withPreset(presetOf(state), state.created.plan.title)}: ${event}`
    new Notification(title, { body: message, tag: state.created.run }).addEventListener('click', () => focus())
  }
}
