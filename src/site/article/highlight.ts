import type { Element, ElementContent } from 'hast'
import { h } from 'hastscript'
import { createCssVariablesTheme, createHighlighterCore, type HighlighterCore } from 'shiki/core'
import { createOnigurumaEngine } from 'shiki/engine/oniguruma'
import { CEL_GRAMMAR } from './cel-grammar.ts'

const GRAMMARS = {
  bash: () => import('shiki/langs/bash.mjs'),
  typescript: () => import('shiki/langs/typescript.mjs'),
  json: () => import('shiki/langs/json.mjs'),
  yaml: () => import('shiki/langs/yaml.mjs'),
  hcl: () => import('shiki/langs/hcl.mjs'),
  sql: () => import('shiki/langs/sql.mjs'),
  python: () => import('shiki/langs/python.mjs'),
  ini: () => import('shiki/langs/ini.mjs'),
  cel: () => [CEL_GRAMMAR],
}
type Grammar = keyof typeof GRAMMARS

const LABELS: Record<Grammar, string[]> = {
  bash: ['sh', 'bash', 'shell', 'zsh'],
  typescript: ['zx', 'ts', 'typescript', 'js', 'javascript'],
  json: ['json'],
  yaml: ['yaml', 'yml'],
  hcl: ['hcl', 'tf', 'terraform'],
  sql: ['sql', 'psql'],
  python: ['python', 'py'],
  ini: ['ini', 'conf'],
  cel: ['cel'],
}

/** Longer lines are data, and colouring them can take seconds. */
const MAX_COLOURED_LINE = 1000
/** After this time, the rest of a line gets one colour. */
const MAX_LINE_MS = 500

const theme = createCssVariablesTheme({ name: 'stepgate', variablePrefix: '--sg-code-' })
let highlighter: Promise<HighlighterCore> | undefined

export type CodeBlock = (code: string, label: string) => Element

/** Loads only the grammars that these fence labels need. */
export async function codeBlockFor(labels: string[]): Promise<CodeBlock> {
  const grammars = new Set(labels.flatMap((label) => grammarOf(label) ?? []))
  if (!grammars.size) return textBlock
  highlighter ??= createHighlighterCore({ themes: [theme], engine: createOnigurumaEngine(import('shiki/wasm')) })
  const shiki = await highlighter
  await shiki.loadLanguage(...[...grammars].map((grammar) => GRAMMARS[grammar]))

  return (code, label) => {
    const lang = grammarOf(label)
    if (!lang) return textBlock(code)
    const options = {
      lang,
      theme: theme.name,
      tokenizeMaxLineLength: MAX_COLOURED_LINE,
      tokenizeTimeLimit: MAX_LINE_MS,
    }
    const began = Date.now()
    let tokens = shiki.codeToTokensBase(code, options)
    // A grammar is compiled as it is first used, which on a busy machine takes all of a line's time.
    if (Date.now() - began > MAX_LINE_MS) tokens = shiki.codeToTokensBase(code, options)
    // The highlighter only says where the colours go. Every character comes from the code itself.
    const pieces: (ElementContent | string)[] = []
    let from = 0
    for (const { offset, content, color } of tokens.flat()) {
      if (offset < from || color === theme.colors?.['editor.foreground']) continue
      const end = offset + content.length
      pieces.push(code.slice(from, offset), h('span', { style: `color:${color}` }, code.slice(offset, end)))
      from = end
    }
    return h('pre', h('code', ...pieces, code.slice(from)))
  }
}

export function textBlock(code: string): Element {
  return h('pre', h('code', code))
}

function grammarOf(label: string): Grammar | undefined {
  return (Object.keys(LABELS) as Grammar[]).find((grammar) => LABELS[grammar].includes(label.toLowerCase()))
}
