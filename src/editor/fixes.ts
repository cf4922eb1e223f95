// Turns a diagnostic's remedy into an edit of one line, where the remedy says exactly what to write.
import { nearest } from '../plan/suggest.ts'
import type { Diagnostic } from '../runbook/source/diagnostic.ts'

/** Replaces the columns `from` to `to`, which count from 0, of a line that counts from 1. */
export interface Fix {
  title: string
  line: number
  from: number
  to: number
  text: string
}

const FENCE = /^([\s>]*(?:`{3,}|~{3,}))(\S*)/

export function fixesFor(
  { place, reason, remedy, severity, rule }: Diagnostic,
  lines: string[],
  isMdx: boolean,
): Fix[] {
  const { line, column } = place
  const text = lines[line - 1] ?? ''
  const fixes: Fix[] = []
  const add = (title: string, from: number, to: number, written: string, at = line): unknown =>
    fixes.push({ title, line: at, from, to, text: written })

  const [, meant] = /^(?:Did you mean "?|Write <)([\w./-]+)(?:"?\?|>\.)/.exec(remedy) ?? []
  const words = [...text.matchAll(/[\w./-]*\w/g)].filter(
    ({ 0: word, index }) => index + word.length >= column && word !== meant && reason.includes(word),
  )
  const wrong = meant === undefined ? undefined : words.find(([word]) => nearest(word, [meant]))
  if (meant && wrong) add(`Change to ${meant}`, wrong.index, wrong.index + wrong[0].length, meant)

  const [, name] = /^Write \$\{(\w+)\}/.exec(remedy) ?? []
  const bare = name === undefined ? -1 : text.indexOf(`$${name}`)
  if (name && bare >= 0) add(`Write \${${name}}`, bare, bare + name.length + 1, `\${${name}}`)

  const [head, marker = ''] = FENCE.exec(text) ?? []
  const [, label] = /^Label it "([^"]+)"/.exec(remedy) ?? []
  if (head && label) add(`Label it ${label}`, marker.length, head.length, label)
  for (const [, option = ''] of head && head !== marker ? remedy.matchAll(/\b[Aa]dd "(norun|verify)"/g) : [])
    if (option) add(`Add ${option}`, text.length, text.length, ` ${option}`)

  // A comment above a block covers all of it, so it goes above the fence that the finding is in.
  const markers = lines.slice(0, line).flatMap((each, index) => (FENCE.test(each) ? index + 1 : []))
  const block = markers.length % 2 ? markers.at(-1) : /^\s*<[A-Z]/.test(text) ? line : undefined
  if (severity === 'warning' && block) {
    const [indent] = /^[\s>]*/.exec(lines[block - 1] ?? '') ?? ['']
    const mark = `stepgate-ignore ${rule}: the reason`
    add(`Switch ${rule} off here`, 0, 0, `${indent}${isMdx ? `{/* ${mark} */}` : `<!-- ${mark} -->`}\n`, block)
  }
  return fixes
}
