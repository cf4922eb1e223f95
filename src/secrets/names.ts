// Says which variables are secrets: those that the runbook declares, and those whose names give them away.
import { soundsSecret } from '../plan/names.ts'
import { includesIn, variableOf, type Plan } from '../plan/plan.ts'
import { choosesATarget } from '../plan/shell.ts'
import { namesIn } from '../plan/template.ts'

/** Matches the end of an upper-case name. Bash and JavaScript both use it. */
export const SECRET_ENDING =
  '(PASSWORD|PASSWD|PASSPHRASE|_PASS|SSHPASS|MYSQL_PWD|REDISCLI_AUTH|SECRET|TOKEN|(PRIVATE|ACCESS|SECRET|API)_?KEY)$'
/** A shorter value that nobody has declared is more likely a word such as "true", and would be masked everywhere. */
export const SHORTEST_UNDECLARED = 8

export const IF_NO_SECRET = 'If a variable has been taken for a secret and holds none, list it in "not-secret".'

const ENDING = new RegExp(SECRET_ENDING, 'i')
/** A quote that ends a string of JSON is no part of a password. */
export const PASSWORD_SIGN = String.raw`(?:[^\s/"]|"(?![,:}\]]))`
/** Base64 may have a slash. Where no port stands before it, it starts no path. A NUL stands for a colour code. */
export const WITH_SLASH = String.raw`(?![\d\0]*/)(?<!@[^\s/]{0,256})[\w+=/\0-]{1,512}`
export const AFTER_PASSWORD = '@(?:sha256:)?'
/** A user's name may be an address, with an `@` in it. */
export const USER_SIGN = String.raw`[^\s/:"]`
const URL_PASSWORD = new RegExp(
  String.raw`:\\?/\\?/(${USER_SIGN}*):(${PASSWORD_SIGN}{1,8192}|${WITH_SLASH})(${AFTER_PASSWORD})`,
  'g',
)
/**
 * Matches, in upper case and with what follows it, what only stands where a password does: a word or stars in its
 * place, a variable, a port before a query or a path, or an image's tag before its digest. Bash and JavaScript both use it.
 */
export const NO_PASSWORD = `^(${[
  '[[*]*(PASSWORD|SECRET|REDACTED|X+|[*])(]|[*]*)',
  '[$]?[{<]+[-.:A-Z0-9_]+[}>]+',
  '[$][A-Z0-9_]*(PASS|PW|TOKEN|SECRET|KEY)[A-Z0-9_]*',
  '[0-9]+[?,;&][A-Z_]+=.*',
  '[0-9]*/.*',
].join('|')})@$|@SHA256:$`
const NO_PASSWORD_PATTERN = new RegExp(NO_PASSWORD, 'i')
/**
 * Matches the end of a name that has a secret after it. In lower case, `secret=` mostly has the name of one.
 * Bash and JavaScript use this and the next.
 */
export const PAIR_KEY = [
  'password|Password|passwd|passphrase|client_secret|api_key|secret_access_key|(access|refresh|session)_token',
  'SecretAccessKey|SessionToken',
  SECRET_ENDING.slice(0, -1),
].join('|')
/** Matches what stands in such a value's place: a stand-in, a variable, a path, or words such as "required". */
export const NO_VALUE = `^(${[
  '[`<{]|[*]{3}|---|ENC[[]|[[]secret|[[(][-A-Za-z_ .:]*(]|[)])|[[(][A-Za-z]+$',
  '[$][({]|[$]([A-Za-z_]+|[A-Z0-9_]+)([ ,;&)@]|$)|%[(s]|%[A-Z_]+%',
  '[.~]*/[-_.a-z0-9]+/',
  '[a-z]+( [a-z]+)?[.,:;)]? *$|[A-Z][a-z]+( [a-z]+)+[.]? *$|[A-Z_]+$|(null|true|false|undefined|None)[, ]|[0-9]+ bytes',
].join('|')})`
const PAIR = pairPattern('')
const NO_VALUE_PATTERN = new RegExp(NO_VALUE)
const texts = new WeakMap<Plan, string>()

/**
 * Matches from the sign after a name to the end of the value. `mask.bash` has the same forms.
 * @param filler A character that may stand anywhere in the name, and counts for nothing.
 */
export function pairPattern(filler: string): RegExp {
  const gap = filler && `${filler}*`
  const spread = (text: string): string => text.replace(/[A-Za-z]|_\??/g, `$&${gap}`)
  const [key, quote, blank] = [`(?:${spread(PAIR_KEY)})`, String.raw`\\?${gap}["']${gap}`, `[ ${filler}]`]
  const space = String.raw`[\s${filler}]{0,200}`
  // In a sentence, as in "wrong password: try again", no secret follows the name.
  const ownKey = String.raw`(?:^|[:{,])[-+> ${filler}]{0,200}[\w.${filler}-]{0,64}${key}`
  const signs = [
    `(?<=${key}=)`,
    `(?<=${key}${quote}:)${blank}*`,
    // Kubernetes gives a variable's name and its value as two fields.
    `(?<=${key}(?:${quote},)?${space}(?:${quote})?${spread('value')}(?:${quote})?:)${blank}*`,
    String.raw`(?<=${key}(?::|${blank}+=))(?<=${ownKey}${blank}*.)${gap} ${blank}*(?:[|>]${gap}[-+]?${gap}(?=[\r\n])${space})?`,
  ]
  const values = [
    String.raw`(?<=[^\\${filler}]${gap}"${gap})(?!\s)(?:[^"\\\r\n]|\\.?)*`,
    String.raw`(?<='${gap})(?!\s)[^'\r\n]*`,
    String.raw`(?<=\s${gap})[^"'\r\n]*`,
    String.raw`[^\s"']*`,
  ]
  const sign = `[=:](?<=[A-Za-z"' ${filler}].)(?:${signs.join('|')})`
  return new RegExp(`${sign}${gap}(?:${quote})?(?<value>${values.join('|')})`, 'gm')
}

export function declaredSecrets({ inputs, secrets = [] }: Plan): string[] {
  return [...inputs.filter(({ secret }) => secret).map(variableOf), ...secrets]
}

export function endsLikeSecret(name: string): boolean {
  return ENDING.test(name)
}

/** Whether a variable of this name may hold a secret. */
export function isSecretName(plan: Plan, name: string): boolean {
  const isLikely = (endsLikeSecret(name) || plan.secretSources?.includes(name)) && !plan.notSecret?.includes(name)
  return isLikely || declaredSecrets(plan).includes(name)
}

/** Whether a run that remembers this variable of the shell may store none of its value. */
export function isHiddenInShell(plan: Plan, name: string): boolean {
  const isInSecret = [plan, ...includesIn(plan.body)].some(({ env = {} }) =>
    Object.entries(env).some(([made, template]) => isSecretName(plan, made) && namesIn(template).includes(name)),
  )
  return isInSecret || isSecretName(plan, name) || (soundsSecret(name) && !plan.notSecret?.includes(name))
}

/** Whether the runbook's own text has this value, which every reader of it then knows. */
export function isSpeltIn(plan: Plan, value: string): boolean {
  if (!texts.has(plan)) texts.set(plan, JSON.stringify(plan))
  return texts.get(plan)?.includes(JSON.stringify(value).slice(1, -1)) ?? false
}

/** Whether this value of this variable is a secret. */
export function holdsSecret(plan: Plan, name: string, value: string): boolean {
  if (declaredSecrets(plan).includes(name)) return true
  return isSecretName(plan, name) && mayBeUndeclared(plan, value)
}

function mayBeUndeclared(plan: Plan, value: string): boolean {
  return value.trim().length >= SHORTEST_UNDECLARED && !isSpeltIn(plan, value.trim())
}

/** Whether this text, from a password's place in a URL, may be a password that nobody has declared. */
export function isPassword(text: string, after: string): boolean {
  return text.length >= SHORTEST_UNDECLARED && !NO_PASSWORD_PATTERN.test(text + after)
}

/** The passwords of the URLs in this text, however short or well known. */
export function urlPasswordsIn(text: string): string[] {
  return [...text.matchAll(URL_PASSWORD)].map(([, , password = '']) => password)
}

/** Whether this text, from after a name such as `DB_PASSWORD=`, may be a secret that nobody has declared. */
export function isPairValue(text: string): boolean {
  return text.length >= SHORTEST_UNDECLARED && !NO_VALUE_PATTERN.test(text)
}

/** What follows each name such as `DB_PASSWORD=` in this text, however short or well known. */
export function pairValuesIn(text: string): string[] {
  return [...text.matchAll(PAIR)].flatMap(({ groups }) => groups?.value || [])
}

/** The secrets in this value of this variable: all of it, or else the passwords of its URLs and pairs. */
export function secretsIn(plan: Plan, name: string, value: string): string[] {
  if (holdsSecret(plan, name, value)) return [value]
  if (plan.notSecret?.includes(name)) return []
  const inUrls = [...value.matchAll(URL_PASSWORD)].flatMap(([, user, password = '', after = '']) => {
    if (!isPassword(password, after) || isSpeltIn(plan, password)) return []
    // A user's name is printed everywhere, so it is a secret only where it stands for the password.
    return password === user ? `${user}:${password}` : password
  })
  // Nothing says whether one of these signs ends the value, as it does in a connection string.
  const inPairs = pairValuesIn(value)
    .filter(isPairValue)
    .flatMap((each) => [each, each.replace(/[ ;&,\\].*/, '')])
  return [...inUrls, ...new Set(inPairs.filter((each) => isPairValue(each) && !isSpeltIn(plan, each)))]
}

/** A pattern, for bash or JavaScript, that matches in upper case every name that may be a secret, and these others. */
export function secretNamesPattern(plan: Plan, others: string[] = []): string {
  const names = [...declaredSecrets(plan), ...(plan.secretSources ?? []), ...others]
  return [SECRET_ENDING, ...names.map((name) => `^${name.toUpperCase()}$`)].join('|')
}

const NAMES_A_PLACE =
  /(HOST(NAME)?|ADDR(ESS)?|ENDPOINT|SERVER|DATABASE|CLUSTER|ACCOUNT|PROJECT|BUCKET|TENANT|TARGET|NODE|NAMESPACE|(^|_)IP)(S|_?ID)?$/i

/** Whether all of a secret with this name is an address, as that of `DB_HOST` is. */
export function namesAPlace(name: string): boolean {
  return (NAMES_A_PLACE.test(name) || choosesATarget(name)) && !soundsSecret(name)
}
