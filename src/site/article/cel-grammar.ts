import type { LanguageRegistration } from 'shiki/core'

/** The highlighter comes with no grammar for CEL. */
export const CEL_GRAMMAR: LanguageRegistration = {
  name: 'cel',
  scopeName: 'source.cel',
  repository: {},
  patterns: [
    { name: 'comment.line', match: '//.*' },
    { name: 'string.quoted', match: String.raw`\b[rR](?:"[^"]*"|'[^']*')` },
    { name: 'string.quoted', match: String.raw`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'` },
    { name: 'constant.numeric', match: String.raw`\b\d[\w.]*` },
    { name: 'constant.language', match: String.raw`\b(?:true|false|null)\b` },
    { name: 'keyword.operator', match: String.raw`\bin\b|&&|\|\||[=!<>]=?` },
    { name: 'entity.name.function', match: String.raw`\b[A-Za-z_]\w*(?=\()` },
  ],
}
