import { folderOf, joinPath } from '../plan/paths.ts'
import { isMarkdownFile } from './syntax/tree.ts'

const FENCE = /^[ \t>]*(`{3,}(?!.*`)|~{3,})/
/** A tag, unless it is an example in backticks or has been commented out. */
const INCLUDE = /(?<!`)(`+)(?!`).*?\1|\{\/\*[^]*?(?:\*\/\}|$)|<Include(?:\s+[\w-]+\s*=\s*(?:"[^"]*"|'[^']*'))*/g
const ATTRIBUTE = /([\w-]+)\s*=\s*(["'])([^]*?)\2/g

/** The files that a runbook's own `<Include>` tags name. A list of pages asks this of every file, so none is parsed. */
export function includedFiles(text: string, file: string): string[] {
  if (isMarkdownFile(file) || !text.includes('<Include')) return []
  return [...withoutFences(text).matchAll(INCLUDE)].flatMap(([found]) => {
    const attributes = found.startsWith('<') ? [...found.matchAll(ATTRIBUTE)] : []
    const src = attributes.find(([, name]) => name === 'src')?.[3]
    return src ? joinPath(folderOf(file), src) : []
  })
}

function withoutFences(text: string): string {
  let opening = ''
  const isOutside = (line: string): boolean => {
    const fence = FENCE.exec(line)?.[1] ?? ''
    if (!opening) return !(opening = fence)
    if (fence.startsWith(opening) && line.trimEnd().endsWith(fence)) opening = ''
    return false
  }
  return text.split('\n').filter(isOutside).join('\n')
}
