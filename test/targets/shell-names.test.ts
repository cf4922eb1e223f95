// A cell may take its target straight from the operator's shell, by a name that the runbook never declares.
import { expect, test } from 'vitest'
import { book, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'

const GATE = step('gate', sh('test -f mended', 'verify'))

test.each([
  ['TARGET_HOST', 'echo "$TARGET_HOST" >> log'],
  ['STAGE', 'echo "${STAGE:-staging}" >> log'],
  ['CLUSTER', 'CLUSTER=${CLUSTER:-staging}; echo "$CLUSTER" >> log'],
])('a run remembers %s, which only its cells name', async (name, code) => {
  const box = sandbox()
  box.env[name] = 'production'
  await box.runText(book('', step('act', sh(code), tag('Rollback', {}, sh(code))), GATE))
  box.env[name] = 'staging'
  const refused = { exit: 2, stderr: expect.stringContaining(`${name} was "production"`) }
  expect(await box.run(['resume', 'last', '--yes', '--from', 'act'])).toMatchObject(refused)
  await box.run(['abort', 'last', '--rollback', '--yes', '--accept-env', 'urgent'])
  expect(box.read('log')).toBe('production\nproduction\n')
})

test('a run does not remember what it sets itself, or what names no target', async () => {
  const box = sandbox()
  Object.assign(box.env, { NODE: 'one', HOST: 'one', AUTH: 'one' })
  await box.runText(book('', step('act', sh('echo a', 'verify capture=NODE'), sh('HOST=b; : $NODE $HOST $AUTH')), GATE))
  Object.assign(box.env, { NODE: 'two', HOST: 'two', AUTH: 'two' })
  box.write('mended', '')
  expect(await box.run(['resume', 'last', '--yes', '--recheck'])).toMatchObject({ exit: 0 })
})
