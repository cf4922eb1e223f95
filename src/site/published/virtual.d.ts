declare module 'virtual:stepgate/pages' {
  /** Each page's path, and its `PublishedPage` as JSON. */
  const pages: [path: string, page: string][]
  export default pages
}

declare module 'virtual:stepgate/sidebar' {
  const branches: import('../contract/sidebar.ts').Branch[]
  export default branches
}
