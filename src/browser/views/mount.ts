import { nothing, render } from 'lit-html'

const mounts = new WeakMap<Element, Partial<Record<InsertPosition, HTMLElement>>>()

/** Renders a view beside an element of the article, and returns what holds it. */
export function mount(beside: Element | null, position: InsertPosition, view: unknown): HTMLElement | undefined {
  if (!beside) return undefined
  const known = mounts.get(beside) ?? {}
  mounts.set(beside, known)
  if (!known[position]) {
    known[position] = Object.assign(document.createElement('div'), { className: 'sg-live not-content' })
    beside.insertAdjacentElement(position, known[position])
  }
  render(view ?? nothing, known[position])
  return known[position]
}

export function setText(element: Element | null, text: string): void {
  if (element && element.textContent !== text) element.textContent = text
}
