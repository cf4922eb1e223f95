// Generated secrets, as real programs quote them, appear nowhere.
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { Masker } from '../../src/secrets/masker.ts'
import { book, sh, step } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { runsOf, SCALED } from '../support/seed.ts'

/** No quoting changes it, so it shows wherever any part of a secret has got through. */
const WORD = 'zq7x'
const SIGNS = [...' !"#$%&\'()*+,-:;<=>?@[\\]^`{|}~', '\t', 'é', '\x1b', '\x01']
const signs = fc.array(fc.constantFrom(...SIGNS), { minLength: 1, maxLength: 3 }).map((some) => some.join(''))
const secrets = fc
  .tuple(fc.option(signs, { nil: '' }), fc.array(signs, { minLength: 1, maxLength: 3 }), fc.option(signs, { nil: '' }))
  .map(([start, between, end]) => [start, ...between, end].join(WORD).trim())

const QUOTINGS = [
  'echo "$KEY"',
  'printf "%q\\n" "$KEY" "user:$KEY" "$KEY/path"',
  'echo "${KEY@Q}" "${KEY@A}"',
  'export -p | grep -a " KEY="',
  'set | grep -a ^KEY=',
  'list=("$KEY"); declare -p list',
  '(set -x; : "$KEY" "Bearer $KEY"; other=$KEY)',
  '(set -x; : "$(printf %q "$KEY")")',
  'ls -- "$KEY"',
  'cat -- "$KEY"',
  'mkdir -- "missing/$KEY"',
  'rm -- "$KEY"',
  'cd -- "$KEY"',
  'env printf "%q\\n" "$KEY"',
]

test('a secret is masked however bash and GNU’s programs quote it', SCALED, async () => {
  const box = sandbox()
  const quotings = fc.subarray(QUOTINGS, { minLength: 4 })
  await fc.assert(
    fc.property(secrets, quotings, fc.constantFrom('C', 'C.UTF-8'), (KEY, lines, LC_ALL) => {
      const env = { PATH: process.env.PATH, KEY, LC_ALL }
      const { stdout } = spawnSync('bash', ['-c', `exec 2>&1\n${lines.join('\n')}`], { cwd: box.work, env })
      const masker = new Masker()
      masker.learn(KEY)
      expect(String(stdout)).toContain(WORD)
      expect(masker.mask(String(stdout))).not.toContain(WORD)
    }),
    runsOf(150),
  )
})

test('no quoted secret reaches the screen, a message, the report or the state folder', SCALED, async () => {
  const box = sandbox()
  const cell = sh(`set +e\n${QUOTINGS.join('\n')}\nset -e\nkept=$(printf %q "$KEY")`)
  const text = book('inputs:\n  KEY: { secret: true }', step('a', cell), step('b', sh('ls -- "$KEY"', 'capture=OUT')))
  await fc.assert(
    fc.asyncProperty(secrets, async (KEY) => {
      const { id, steps, stdout, stderr } = await box.runText(text, [], { KEY })
      const files = fs.readdirSync(box.home, { recursive: true, withFileTypes: true }).filter((each) => each.isFile())
      const stored = files.map(({ parentPath, name }) => fs.readFileSync(path.join(parentPath, name), 'utf8'))
      expect(steps).toEqual({ a: 'passed', b: 'failed' })
      expect([stdout, stderr, (await box.run(['report', id])).stdout, ...stored].join()).not.toContain(WORD)
    }),
    runsOf(3),
  )
})
