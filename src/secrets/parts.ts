// Finds the parts of a secret that a program may print by themselves. `mask.bash` looks for the same ones.
import { endsLikeSecret, SHORTEST_UNDECLARED } from './names.ts'

export interface Part {
  text: string
  /** Whether it stands where a password does. Another part may be a mere name, such as that of a cluster. */
  isCredential: boolean
}

const SHORTEST_URL_PASSWORD = 4
/** Matches a string of JSON, and the key before it if there is one. A key itself is followed by a colon. */
const QUOTED = /(?:"([\w.-]+)"\s*:\s*)?"((?:[^"\\]|\\.)*)"(\s*:)?/g
/** Matches a line of YAML or `.env`. */
const LINE = /^[ \t]*(?:(?:- +|export +)?([\w.-]+)(?: *= *|: +)|- +)(?:'(.*)'|"(.*)"|(.+?))(?:[ \t]+#.*)?[ \t\r]*$/gm
/** Matches one pair among several, as in a connection string or a query. */
const PAIR = /(?<![\w.-])([\w.-]+)(?:=|: +)'?([^\s,;&'"{}]+)/g
/** A long name with no password after it is a token. */
const URL_PASSWORD = /(?<=:\/\/[^\s/:"]{0,256}:)[^\s"']+(?=@)|(?<=:\/\/)[^\s/:@]{16,}(?=@)/g

/** Matches what `curl` takes after `-u`, or in an `Authorization` header. */
const CREDENTIAL = /^([\w.@-]+):(?!\1$)([^\s/]\S*)$|(?:Bearer|Basic) (\S+)$/

export function partsOf(secret: string): Part[] {
  const keyed = (key = '', ...texts: string[]): Part[] =>
    texts.map((text) => ({ text, isCredential: endsLikeSecret(key.replaceAll('-', '_')) }))
  const [, , password, token] = CREDENTIAL.exec(secret) ?? []
  const values = [
    { text: password ?? token ?? '', isCredential: token !== undefined },
    ...[...secret.matchAll(QUOTED)].flatMap(([, key, text = '', colon]) =>
      colon ? [] : keyed(key, text, ...attempt(() => JSON.parse(`"${text}"`) as string)),
    ),
    ...[...secret.matchAll(LINE)].flatMap(([, key, single, double, bare]) =>
      keyed(key, single ?? double ?? bare ?? ''),
    ),
    ...[...secret.matchAll(PAIR)].flatMap(([, key, text = '']) => keyed(key, text)).filter((part) => part.isCredential),
  ]
  const passwords = [...secret.matchAll(URL_PASSWORD)].flatMap(([text]) => [
    text,
    ...attempt(() => decodeURIComponent(text)),
  ])
  return [
    ...values.filter(({ text }) => text.trim().length >= SHORTEST_UNDECLARED),
    ...passwords.filter(({ length }) => length >= SHORTEST_URL_PASSWORD).map((text) => ({ text, isCredential: true })),
  ]
}

/** Text that cannot be decoded is printed as it is, and that form is listed anyway. */
function attempt(decode: () => string): string[] {
  try {
    return [decode()]
  } catch {
    return []
  }
}
