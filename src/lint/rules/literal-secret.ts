import { positionAt, type LintedFile } from '../code/linted-file.ts'
import { action, fence, front, step, type Finding, type Rule } from './rule.ts'

/** Only real credentials have these shapes, so they are reported anywhere in the file. */
const SHAPES: [what: string, pattern: RegExp][] = [
  ['an AWS access key', /\b(AKIA|ASIA)(?!\w*EXAMPLE)[A-Z2-7]{16}\b/g],
  ['a GitHub token', /\b(gh[pousr]_[A-Za-z\d]{36}|github_pat_\w{60})/g],
  ['a GitLab token', /\bglpat-[\w-]{20}/g],
  ['a Slack token', /\bxox[abpr]-\d{8,}-[\w-]{10}/g],
  ['a Vault token', /\bhv[sb]\.[\w-]{24}/g],
  ['an age key', /\bAGE-SECRET-KEY-1[A-Z\d]{58}/g],
  ['a private key', /-----BEGIN [A-Z ]*PRIVATE KEY-----\s+[\w+/]{40}/g],
]
const NAME = String.raw`[\w-]{0,40}(?:password|passwd|passphrase|secret|token|api[_-]?key|secret[_-](?:access[_-])?key)`
const VALUE = String.raw`([^\s"'\x60;,)&]+)(?=[\s"';,)&]|$)`
/** Places in a cell where a secret goes. The first group is the value. */
const IN_SHELL = [
  new RegExp(String.raw`(?<![\w-])${NAME}=["']?${VALUE}`, 'gi'),
  new RegExp(String.raw`(?<![\w-])--(?:password|token|api-key) +["']?${VALUE}`, 'gi'),
]
const IN_ZX = [new RegExp(String.raw`(?<![\w-])${NAME}\s*[=:]\s*["']${VALUE}`, 'gi')]
const IN_ANY = [/(?<=:\/\/)[\w.-]+:([^\s@/]+)@/g, /\bBearer ([\w.~+/=-]{16,})/g]
/** A variable, a path, a placeholder, an option, or a name such as that of a Kubernetes Secret is not a secret. */
const NO_SECRET = /[$<{(*]|^[-/.~@]|:\/\/|\.\.\.|^([a-z]+[-_./])+([a-z]+|\d)$|^[A-Z_]+$|^.{0,5}$/
const SAMPLE = /xxx|example|change-?me|your|redacted|^(my)?(secret|password|token)$/i
const REMEDY = 'Take it from an input with "secret: true". If it is real, replace it: the file and its history hold it.'

function* shapesIn({ file, lines }: LintedFile): Generator<Finding> {
  const text = lines.join('\n')
  for (const [what, pattern] of SHAPES) {
    for (const { index, 0: found } of text.matchAll(pattern)) {
      if (/x{8}/i.test(found)) continue
      const before = text.slice(0, index).split('\n')
      const place = { file, line: before.length, column: (before.at(-1)?.length ?? 0) + 1 }
      yield { place, reason: `This looks like ${what}.`, remedy: REMEDY }
    }
  }
}

function* valuesIn(linted: LintedFile): Generator<Finding> {
  for (const { cell } of linted.codes) {
    for (const pattern of [...(cell.lang === 'sh' ? IN_SHELL : IN_ZX), ...IN_ANY]) {
      for (const { index, 1: value = '' } of cell.code.matchAll(pattern)) {
        if (NO_SECRET.test(value) || SAMPLE.test(value)) continue
        const place = positionAt(linted, cell, index)
        yield { place, reason: 'This looks like a password or a token.', remedy: REMEDY }
      }
    }
  }
}

function* defaultsIn({ file, lines, plan }: LintedFile): Generator<Finding> {
  for (const { name } of plan.inputs.filter((input) => input.secret && input.default)) {
    const key = new RegExp(`\\b${name.replace(/\W/g, '.')}["']?:`)
    const index = lines.findIndex((line) => key.test(line))
    if (index < 0) continue
    const place = { file, line: index + 1, column: (lines[index]?.search(key) ?? 0) + 1 }
    yield { place, reason: `The secret ${name} has a default, which anybody can read.`, remedy: 'Remove the default.' }
  }
}

/** No message repeats the value, since lint's output goes to logs. */
export const literalSecret: Rule = {
  name: 'literal-secret',
  check(linted) {
    const all = [...valuesIn(linted), ...shapesIn(linted), ...defaultsIn(linted)]
    return new Map(all.map((finding) => [finding.place.line, finding])).values()
  },
  examples: [
    step(action("export ▸PGPASSWORD='tr0ub4dor'\nlogin ▸--password tr0ub4dor\npsql postgres://▸app:tr0ub4dor@db")),
    step(action(`curl -H "Authorization: ▸Bearer ${'a1'.repeat(10)}"`), fence('zx', "const ▸apiKey = 'tr0ub4dor'")),
    step(`Sign in with ▸ghp_${'a1'.repeat(18)}.`, action(`TOKEN=▸glpat-${'a1'.repeat(10)}`)),
    front('inputs:\n  ▸TOKEN: { secret: true, default: tr0ub4dor }', step(action('true'))),
    step(action('TOKEN=$(vault read x)\nPASSWORD="$GIVEN"\nlogin --token "$TOKEN" --password-file /run/secret')),
    step(action('SECRET=db-credentials\nTOKEN=YOUR_TOKEN\nPASSWORD=changeme\nUSE_TOKEN=true\ncurl "https://a:$B@c"')),
    step(action('TOKEN=my-cluster-1\nbackup --s3-secret-key=secret')),
    step(fence('zx', 'const token = process.env.TOKEN')),
  ],
}
