declare module '*.mdx' {
  const text: string
  export default text
}
