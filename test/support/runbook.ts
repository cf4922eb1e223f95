// Builds the text of small runbooks.
export function fence(info: string, code: string) {
  return ['```' + info, code, '```'].join('\n')
}

export function sh(code: string, options = '') {
  return fence(`sh ${options}`.trim(), code)
}

export function tag(name: string, attributes: Record<string, string | true>, ...body: string[]) {
  const written = Object.entries(attributes).map(([key, value]) => (value === true ? ` ${key}` : ` ${key}="${value}"`))
  return `<${name}${written.join('')}>\n\n${body.join('\n\n')}\n\n</${name}>`
}

export function step(id: string | { id: string; [attribute: string]: string | true }, ...body: string[]) {
  const attributes = typeof id === 'string' ? { id } : id
  return tag('Step', { title: `Step ${attributes.id}`, ...attributes }, ...body)
}

/** Front matter, then blocks. */
export function book(frontMatter: string, ...blocks: string[]) {
  return [`---\ntitle: Test\n${frontMatter}\n---`, ...blocks].join('\n\n') + '\n'
}

/** An action that appends a line to the file `log`. */
export function log(words: string) {
  return sh(`echo ${words} >> log`)
}
