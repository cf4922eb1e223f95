// Rewrites other dialects' fences, line for line, into forms that the Markdown parser knows. Every line keeps its number.

interface Open {
  closes: (line: string) => boolean
  /** What the closing line becomes. */
  closer?: string
  isCode: boolean
}

const PREFIX = /^[\s>]*(?:(?:[-*+]|\d+[.)]) +)?/
const FENCE = /^(`{3,}(?!.*`)|~{3,}|:{3,})\s*(?:\{([\w-]+)\})?(.*)/
/** The MyST directives that hold Markdown, although they are often written with backticks. */
const HOLDS_MARKDOWN =
  /^(note|warning|tip|hint|important|caution|danger|error|attention|seealso|admonition|dropdown|toggle|tabs?|tab-set|tab-item|group-tab|card|grid|grid-item(-card)?|only|container|div|margin|sidebar|topic|version(added|changed)|deprecated)$/
/** The MyST directives that hold code, although they are often written with colons. */
const HOLDS_CODE = /^(code-block|code-cell|code|sourcecode|prompt|literalinclude|terminal|eval-rst|raw|mermaid|math)$/
/** Matches the tags in which Hugo and Jekyll keep code. */
const CODE_TAG =
  /^(?:\{\{[<%]|\{%-?)\s*(highlight|text|codeblock)\s+(?:(?:lang|syntax)[=:])?"?([\w-]+).*(?:[>%]\}\}|%\})\s*$/
const OPTION = /^:[\w-]+:(\s|$)/

function closedBy(marker: string): Open['closes'] {
  return (line) => line.startsWith(marker) && /^(.)\1*\s*$/.test(line)
}

export function rewriteOtherFences(text: string): string {
  if (!/(```|~~~|:::)\s*\{|\{[{%]/.test(text)) return text
  const stack: Open[] = []
  let isAtOptions = false

  function open(line: string): string {
    const [, tag, label] = CODE_TAG.exec(line) ?? []
    if (tag) {
      const end = new RegExp(`^\\{[{%][<%-]?\\s*(/|end)\\s*${tag}\\b`)
      stack.push({ closes: (each) => end.test(each), closer: '~~~~~~', isCode: true })
      return `~~~~~~{code-block} ${label}`
    }
    const [, marker, name = '', rest = ''] = FENCE.exec(line) ?? []
    const isColons = marker?.startsWith(':')
    if (!marker || (isColons && !name && !rest.trim())) return line
    const isCode = isColons ? HOLDS_CODE.test(name) : !HOLDS_MARKDOWN.test(name)
    const closer = isCode === isColons ? (isCode ? '~~~~~~' : ':::') : undefined
    stack.push({ closes: closedBy(marker), closer, isCode })
    isAtOptions = !isCode && name !== ''
    return isAtOptions ? `::: ${name}${rest}` : closer ? `${closer}{${name}}${rest}` : line
  }

  const lines = text.split('\n').map((whole) => {
    const [prefix = ''] = PREFIX.exec(whole) ?? []
    const line = whole.slice(prefix.length)
    const last = stack.at(-1)
    if ((isAtOptions &&= OPTION.test(line))) return prefix
    if (last?.closes(line)) return prefix + (stack.pop()?.closer ?? line)
    return last?.isCode ? whole : prefix + open(line)
  })
  return lines.join('\n')
}
