// Says which variables are secrets: those that the runbook declares, and those whose names give them away.
import { soundsSecret } from '../plan/names.ts'
import { includesIn, variableOf, type Plan } from '../plan/plan.ts'
import { choosesATarget } from '../plan/shell.ts'
import { namesIn } from '../plan/template.ts'

/** Matches the end of an upper-case name. Bash and JavaScript both use it. */
export const SECRET_ENDING = '(PASSWORD|PASSWD|PASSPHRASE|SECRET|TOKEN|(PRIVATE|ACCESS|SECRET|API)_?KEY)$'
/** A shorter value that nobody has declared is more likely a word such as "true", and would be masked everywhere. */
export const SHORTEST_UNDECLARED = 8

export const IF_NO_SECRET = 'If a variable has been taken for a secret and holds none, list it in "not-secret".'

const ENDING = new RegExp(SECRET_ENDING, 'i')
/** A quote that ends a string of JSON is no part of a password. */
export const PASSWORD_SIGN = String.raw`(?:[^\s/"]|"(?![,:}\]]))`
export const AFTER_PASSWORD = '@(?:sha256:)?'
const URL_PASSWORD = new RegExp(String.raw`://[^\s/:@]*:(${PASSWORD_SIGN}{1,8192})(${AFTER_PASSWORD})`, 'g')
/**
 * Matches, in upper case and with what follows it, what only stands where a password does: a word or stars in its
 * place, a variable, a port before a query, or an image's tag before its digest. Bash and JavaScript both use it.
 */
export const NO_PASSWORD = `^(${[
  '[[*]*(PASSWORD|SECRET|REDACTED|X+|[*])(]|[*]*)',
  '[$]?[{<]+[-.:A-Z0-9_]+[}>]+',
  '[$][A-Z0-9_]*(PASS|PW|TOKEN|SECRET|KEY)[A-Z0-9_]*',
  '[0-9]+[?][A-Z_]+=.*',
].join('|')})@$|@SHA256:$`
const NO_PASSWORD_PATTERN = new RegExp(NO_PASSWORD, 'i')
const texts = new WeakMap<Plan, string>()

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
  return [...text.matchAll(URL_PASSWORD)].map(([, password = '']) => password)
}

/** The secrets in this value of this variable: all of it, or else the passwords of its URLs. */
export function secretsIn(plan: Plan, name: string, value: string): string[] {
  if (holdsSecret(plan, name, value)) return [value]
  if (plan.notSecret?.includes(name)) return []
  return [...value.matchAll(URL_PASSWORD)].flatMap(([, password = '', after = '']) =>
    isPassword(password, after) && !isSpeltIn(plan, password) ? password : [],
  )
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
