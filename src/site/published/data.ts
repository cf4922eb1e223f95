/** What the integration hands to the route and the sidebar, through virtual modules. */
import type { Heading } from '../contract/frame.ts'

export interface PublishedPage {
  title: string
  description?: string
  /** Already sanitised. */
  html: string
  headings: Heading[]
  /** Addresses of what only a page with steps loads. */
  script?: string
  stylesheet?: string
}
