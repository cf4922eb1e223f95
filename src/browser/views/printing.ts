/** Paper cannot be clicked. The styles for print unfold everything too, but only in a recent browser. */
export function unfoldForPrinting(host: HTMLElement): void {
  addEventListener('beforeprint', () => {
    const closed = host.querySelectorAll('details:not([open], .sg-live *)')
    const setOpen = (isOpen: boolean): void => closed.forEach((details) => details.toggleAttribute('open', isOpen))
    setOpen(true)
    addEventListener('afterprint', () => setOpen(false), { once: true })
  })
}
