import * as fc from 'fast-check'
import { execFileSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { formsOf } from '../../src/secrets/forms.ts'
import mask from '../../src/shell/paste/mask.bash'
import { book, fence, sh, step } from '../support/runbook.ts'
import { runsOf } from '../support/seed.ts'
import { startReader } from './reader.ts'

const MASKING = `${mask}\nremember() { :; }\nadd_patterns "$1"; shift; for text; do mask text; printf '%s\\0' "$text"; done`

test('the shell masks every form of a secret that the runner does', async () => {
  const signs = fc.constantFrom(...'abXY19 \'"\\$`!/+=&%#*?[]^-é日\n\t')
  const secrets = fc.string({ unit: signs, minLength: 2, maxLength: 60 }).map((middle) => `s3cr${middle}t0ken`)
  await fc.assert(
    fc.property(secrets, (secret) => {
      const forms = formsOf(secret)
      const masked = execFileSync('bash', ['-c', MASKING, 'mask', secret, ...forms.map((form) => `<${form}>`)], {
        encoding: 'utf8',
      }).split('\0')
      expect(forms.filter((form, index) => masked[index]!.includes(form))).toEqual([])
    }),
    runsOf(40),
  )
})

test('a secret that a cell prints encoded is not stored, and its blanks are kept', async () => {
  const secret = ` p@ss w/rd&${'long-'.repeat(20)} `
  const code = [
    'printf "[%s]" "$TOKEN" > typed',
    'node -p "encodeURIComponent(process.env.TOKEN)"',
    'printf %s "$TOKEN" | base64',
    'echo "Authorization: Basic $(printf "admin:%s" "$TOKEN" | base64 -w0)"',
  ]
  const cells = [sh(code.join('\n'), 'capture=SEEN'), fence('expect', 'Authorization: ...'), sh('echo "$SEEN" > seen')]
  const reader = await startReader(book('inputs:\n  TOKEN: { secret: true }', step('a', ...cells)))
  reader.shell.send(reader.copy())
  await reader.shell.sees(/TOKEN \(secret\): $/)
  reader.shell.type(`${secret}\r`)
  expect((await reader.pasteBack(await reader.shell.ended())).outcome).toBe('passed')
  await reader.finish()
  expect(reader.box.read('typed')).toBe(`[${secret}]`)
  const pieces = reader.box
    .read('seen')!
    .replace('Authorization: Basic ', '')
    .match(/\S{16}/g)!
  expect(pieces.length).toBeGreaterThan(15)
  expect(pieces.filter((piece) => reader.stored.includes(piece))).toEqual([])
})
