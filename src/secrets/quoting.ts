// Lists the ways in which shells and common programs write a text between quotes, without the outer quotes.

/** A password may be quoted twice, as when `set -x` traces an ssh command. A longer text would make too many forms. */
const LONGEST_QUOTED_TWICE = 256
const NAMED: Record<string, string> = { '\x07': 'a', '\b': 'b', '\t': 't', '\n': 'n', '\v': 'v', '\f': 'f', '\r': 'r' }
/** What a program takes for unprintable: in a UTF-8 locale, and in the C locale. */
const UNPRINTABLE = [/\p{Cc}/gu, /[^ -~]/gu]

type Quoter = (text: string) => string

function escapeSign(sign: string): string {
  const octal = (byte: number): string => `\\${byte.toString(8).padStart(3, '0')}`
  return sign in NAMED ? `\\${NAMED[sign]}` : [...new TextEncoder().encode(sign)].map(octal).join('')
}

const backslashed =
  (signs: RegExp): Quoter =>
  (text) =>
    text.replace(signs, '\\$&')

/** Escapes as C does. Bash's `$'…'` and the messages of mkdir, git and Python use this style. */
function likeC(signs: RegExp, unprintable: RegExp): Quoter[] {
  const quoter: Quoter = (text) => backslashed(signs)(text).replace(unprintable, escapeSign)
  return [quoter, (text) => quoter(text).replaceAll('\\033', '\\E')]
}

/** GNU programs put each unprintable run in a `$'…'` of its own, as in `ls: cannot access 'a'$'\t''b'`. */
function likeLs(unprintable: RegExp): Quoter {
  const run = new RegExp(`(?:${unprintable.source})+`, 'gu')
  return (text) =>
    text.replaceAll("'", String.raw`'\''`).replace(run, (signs, at: number, whole: string) => {
      const end = at + signs.length
      const closing = end === whole.length || whole[end] === "'" ? '' : "''"
      return `${at ? "'$'" : ''}${signs.replace(unprintable, escapeSign)}${closing}`
    })
}

/** Bash's `printf %q` escapes `~` and `#` only at a word's start, and since 5.0 a `~` after `=` or `:` too. */
const SPECIAL = String.raw`[ !"$&'()*,;<>?[\\\]^${'`'}{|}]`
const BACKSLASH_SIGNS = ['', '|^[#~]', '|(?<=[=:])~', '|^[#~]|(?<=[=:])~', '|^~|(?<=[=:])~', '|[#~]']

const QUOTERS: Quoter[] = [
  (text) => text.replaceAll("'", String.raw`'\''`),
  (text) => text.replaceAll("'", `'"'"'`),
  // SQL, YAML and CSV double the quote.
  (text) => text.replaceAll("'", "''"),
  (text) => text.replaceAll('"', '""'),
  backslashed(/[$`"\\]/g),
  ...BACKSLASH_SIGNS.map((more) => backslashed(new RegExp(SPECIAL + more, 'g'))),
  ...UNPRINTABLE.flatMap((unprintable) => [
    ...[/\\/g, /['\\]/g, /["\\]/g].flatMap((signs) => likeC(signs, unprintable)),
    likeLs(unprintable),
  ]),
]

function quoteAll(texts: string[]): string[] {
  return [...new Set(texts.flatMap((text) => QUOTERS.map((quoter) => quoter(text))))]
}

export function quotedForms(text: string): string[] {
  const once = quoteAll([text])
  return text.length > LONGEST_QUOTED_TWICE ? once : [...once, ...quoteAll(once)]
}
