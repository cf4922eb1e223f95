import { entriesOf } from '../../expect/cel/read.ts'
import type { Expectation } from '../../plan/plan.ts'
import { namesIn } from '../../plan/template.ts'
import type { Code } from '../code/linted-file.ts'
import { bashErrorIn, canFail } from '../../bash/tree.ts'
import { changesOf } from '../code/variables.ts'
import { withoutComments } from '../code/zx.ts'
import { check, fence, step, type Rule } from './rule.ts'

/** A line that only prints, or that runs a command and drops its status. */
const HARMLESS_ZX =
  /^((console\.\w+|echo)\([^()]*\)|await (\$`[^`]*`\.nothrow\(\)|\$\(\{ nothrow: true \}\)`[^`]*`))?;?$/
/** Finds patterns such as `.*`, `(ok)?` or `ok|`. Lint never runs an author's pattern, since it may take for ever. */
const MATCHES_ANYTHING = /^\^?\.\*\$?$|^(\([^()]*\)|\[[^\]]*\]|\\?.)[*?]$|^\||[^\\]\|$/
/** Finds CEL such as `true`, `… || true` or `size(…) >= 0`. */
const ALWAYS_TRUE = /(^|\|\|)\s*true\s*$|^size\([\w.]+\)\s*>=\s*0\s*$/

function codeCanFail({ cell, visits }: Code): boolean {
  // The parser itself warns of exit=any.
  if (cell.exit !== undefined && !cell.exit.split(',').includes('0')) return true
  if (cell.lang === 'sh') return canFail(visits[0]?.node) || bashErrorIn(visits) !== undefined
  const lines = withoutComments(cell.code).split('\n')
  return !lines.every((line) => HARMLESS_ZX.test(line.trim()))
}

function acceptsAnything({ mode, body }: Expectation): boolean {
  if (mode === 'cel') return entriesOf(body).some(({ text }) => ALWAYS_TRUE.test(text))
  const lines = body.split('\n').filter((line) => line.trim())
  if (!lines.length || namesIn(body).length) return false
  if (mode === 'regex') return lines.some((line) => MATCHES_ANYTHING.test(line))
  return mode === 'lines' && lines.every((line) => line.trim() === '...')
}

export const checkCannotFail: Rule = {
  name: 'check-cannot-fail',
  *check({ codes, host }) {
    for (const code of codes) {
      const { cell, owner } = code
      for (const { place } of cell.expectations.filter(acceptsAnything)) {
        const remedy = 'Write something that only a good result prints.'
        yield { place, reason: 'This expect has a line that any output satisfies.', remedy }
      }
      // A symptom's cells are there to show things, and a cell that works out a value is no check.
      if (!cell.verify || cell.evidence || owner.kind === 'trouble' || cell.expectations.length || codeCanFail(code))
        continue
      const { sets, exports } = changesOf(code, host)
      if (cell.capture || exports.length || (sets.length && !code.calls.length)) continue
      const reason = 'This check passes whatever it finds: it always exits 0, and its output is not judged.'
      const remedy = 'Add an "expect" block, or let it exit with an error when the result is bad.'
      yield { place: cell.place, reason, remedy }
    }
  },
  examples: [
    step(`▸${check('systemctl is-active nginx || true')}`),
    step(`▸${check('grep -q ok log && echo good || echo bad')}`),
    step(`▸${check('if healthy; then echo up; else echo down; fi')}`),
    step(`▸${check('echo "version: $(app --version)"')}`),
    step(`▸${fence('zx verify', "await $`healthy`.nothrow()\nconsole.log('done')")}`),
    step(check('status'), `▸${fence('expect', '...')}`, `▸${fence('expect regex', 'Ready|')}`),
    step(check('list'), `▸${fence('expect cel', 'size(lines) >= 0')}`, fence('expect cel', 'json.ok == true')),
    step(check('healthy || { echo down; exit 1; }'), check('broken && exit 1 || true'), check('v=$(app)\necho "$v"')),
    step(check('healthy || true'), fence('expect regex', '^ok.*'), check('echo "${URL:?}"')),
    step(fence('sh verify capture=NOW', 'date'), fence('zx verify', 'console.log(await requireHealthy())')),
  ],
}
