declare module 'virtual:stepgate/pages' {
  /** Each page's path, and its `PublishedPage` as JSON. */
  const pages: [path: string, page: string][]
  export default pages
}

declare module 'virtual:stepgate/sidebar' {
  const branches: import('../contract/sidebar.ts').Branch[]
  export default branches
}

declare module 'virtual:starlight/user-config' {
  const config: { locales?: object }
  export default config
}

interface ImportMeta {
  readonly env: { readonly BASE_URL: string }
}

/** The script that Pagefind writes into a built site. */
declare module 'virtual:pagefind' {
  export interface PageData {
    /** What stands before a page's first heading has no `anchor`. */
    sub_results: { title: string; locations: number[]; anchor?: unknown }[]
  }
  export interface Found {
    /** The position of each hit among the page's words. */
    words: number[]
    data: () => Promise<PageData>
  }
  export function search(term: string, options?: unknown): Promise<{ results: Found[] }>
}
