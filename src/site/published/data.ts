/** What the integration hands to the route and the sidebar, through virtual modules. */
import type { Heading } from '../contract/frame.ts'

export interface PublishedPage {
  title: string
  description?: string
  /** The HTML has been sanitised already. */
  html: string
  headings: Heading[]
  /** The addresses of the script and the stylesheet, which only a page with steps loads. */
  script?: string
  stylesheet?: string
}
