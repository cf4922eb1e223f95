/** Scrolls to a step and gives it the focus, or gives that to its terminal if the operator is to answer there. */
export function showStep(host: HTMLElement, id: string, isToAnswer = false): void {
  const step = host.querySelector<HTMLElement>(`sg-step[data-step="${CSS.escape(id)}"]`)
  if (!step) return
  unfoldAround(step)
  // On a phone the rail is in Starlight's menu, which keeps the page inert until it has closed.
  const menu = document.querySelector<HTMLElement>('sl-sidebar-pane[popover]:popover-open')
  const show = (): void => {
    step.tabIndex = -1
    step.focus({ preventScroll: true })
    if (isToAnswer) step.querySelector<HTMLElement>('[data-part] sg-output[data-live]')?.focus()
    ;(step.querySelector('.sg-panel, [data-live]') ?? step).scrollIntoView({ block: 'start' })
  }
  menu?.addEventListener('toggle', show, { once: true })
  if (menu) menu.hidePopover()
  else show()
}

export function unfoldAround(element: Element): void {
  for (let details; (details = element.closest<HTMLDetailsElement>('details:not([open])'));) details.open = true
}
