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
