import type { Branch } from './sidebar.ts'

export interface Heading {
  depth: number
  slug: string
  text: string
}

/** What the server gives the prebuilt app, as `locals.frame`, to make one page of. */
export interface Frame {
  title: string
  description?: string
  /** The HTML has been sanitised already. */
  html: string
  /** With no headings, the page has no table of contents. */
  headings: Heading[]
  rehearses?: boolean
  /** `current` is this page's address. */
  sidebar: { branches: Branch[]; current: string }
}
