import { expect, test } from 'vitest'
import { versionsIn } from '../../src/expect/output/versions.ts'
import { book, sh, step } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { verdictOf } from './verdict-of.ts'

const DOTTED = 'RC1 rc1 RC.1 Beta2 M1 CR1 Alpha SNAPSHOT BUILD-SNAPSHOT dev0 pre a1'.split(' ')

test.each([
  ...DOTTED.map((tag) => [`2.0.0.${tag}`, tag]),
  ['2.0.0_rc1', 'rc1'],
  ['2.0.0M1', 'M1'],
  ['2.0.RC1', 'RC1'],
  ['2.0.0.RC1.', 'RC1'],
  ['2.0.0.RC1.2.3', 'RC1.2.3'],
])('%s is the pre-release %s', (text, tag) => {
  expect(versionsIn(`broker ${text}`)).toEqual([`2.0.0-${tag}`])
  expect(verdictOf('semver', '>=2.0.0', text).message).toContain('the pre-release')
})

test.each(
  '.Final .RELEASE .GA .tar.gz .el9 .post1 . ... .Then .Development .deb .m4a .a1b2c3d .crt _392 _amd64.deb'
    .split(' ')
    .concat('. Beta is next', '...beta'),
)('2.0.0%s is the release', (ending) => {
  expect(versionsIn(`broker 2.0.0${ending}`)).toEqual(['2.0.0'])
})

test('a release candidate does not meet what a runbook requires', async () => {
  const run = (version: string) =>
    sandbox().runText(
      book(`requires:\n  bash: { range: '>=2.0.0', version: 'echo ${version}' }`, step('a', sh('true'))),
    )
  expect(await run('2.0.0.RC1')).toMatchObject({ exit: 2, stderr: expect.stringContaining('says 2.0.0-RC1') })
  expect(await run('2.0.0.Final')).toMatchObject({ exit: 0 })
  expect(await run('2.0.0-eks-1')).toMatchObject({ exit: 0 })
})
