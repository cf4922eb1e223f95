import fs from 'node:fs'
import { describe, expect, test } from 'vitest'
import { hasSshd, startSshd } from '../remote/sshd.ts'
import { fence, log, sh } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { inTerminal } from '../support/terminal.ts'

function withDocument(...blocks: string[]) {
  const box = sandbox()
  box.write('a.md', blocks.join('\n\n'))
  return box
}

describe('a doubtful step', () => {
  const DOCUMENT = ['# Back up', '    echo <name> >> log', fence('yaml', 'a: 1'), '# Install', log('install')]

  test('is skipped on request, and the start, the closing lines and the report say so', async () => {
    const box = withDocument(...DOCUMENT)
    expect(await box.run(['run', 'a.md', '--yes'])).toMatchObject({
      exit: 2,
      stderr: expect.stringContaining('sh run'),
    })
    const { exit, stdout } = await box.run(['run', 'a.md', '--yes', '--doubtful', 'skip'])
    expect([exit, box.read('log')]).toEqual([0, 'install\n'])
    expect(stdout).toMatch(
      /1 code block will not run[^]*complete, with doubtful steps skipped.*\n▲ Skipped as doubtful: Back up \(back-up, line 3\)/,
    )
    expect((await box.run(['report', 'last'])).stdout).toMatch(
      /passed, with 1 doubtful step skipped[^]*Line 5: it is labelled yaml/,
    )
  })

  test('runs or refuses the start on request, and never leaves a run with nothing to do', async () => {
    const box = withDocument(...DOCUMENT)
    const run = (...flags: string[]) => box.run(['run', 'a.md', '--yes', ...flags])
    expect(await run('--doubtful', 'refuse')).toMatchObject({ exit: 2, stderr: expect.stringContaining('a.md:3:1') })
    expect(await run('--doubtful', 'run')).toMatchObject({ exit: 2, stderr: expect.stringContaining('--input name=') })
    expect(await run('--only', 'back-up', '--doubtful', 'skip')).toMatchObject({
      exit: 2,
      stderr: expect.stringContaining('nothing to run but doubtful'),
    })
    expect(box.read('log')).toBeUndefined()
    expect((await run('--doubtful', 'run', '--input', 'name=saved')).exit).toBe(0)
    expect(box.read('log')).toBe('saved\ninstall\n')
  })

  test('that a person chose to run is not skipped when it is tried again unattended', async () => {
    const box = withDocument('    cat mended', log('after'))
    const terminal = inTerminal(box, ['run', 'a.md'])
    await terminal.choose('Run it')
    await terminal.choose('Leave it')
    expect(await terminal.exit).toBe(1)
    expect((await box.run(['resume', 'last', '--yes', '--rerun'])).exit).toBe(1)
    box.write('mended', '')
    expect(Object.values((await box.json(['resume', 'last', '--yes', '--rerun'])).steps)).toEqual(['passed', 'passed'])
  })

  test('is in the plan, beside what is offered and what is only shown', async () => {
    const box = withDocument(...DOCUMENT, '# Rollback', log('back'))
    expect(JSON.parse((await box.run(['plan', 'a.md', '--json'])).stdout)).toMatchObject({
      steps: [{ doubtful: true, cells: [{ line: 3 }] }, { id: 'install' }],
      offered: [{ id: 'rollback', cells: [{ code: 'echo back >> log', line: 17 }] }],
      shown: [{ line: 5, why: 'it is labelled yaml' }],
    })
    box.write('none.md', fence('yaml', 'a: 1'))
    expect((await box.run(['plan', 'none.md'])).stdout).toMatch(/no steps.*Line 1: it is labelled yaml/)
  })
})

test('unattended, a prompt’s host is named, and never contacted', async () => {
  const box = withDocument(fence('console', 'root@db-1.invalid:~# echo here >> log'))
  box.write('bin/ssh', '#!/bin/sh\ntouch contacted\n')
  fs.chmodSync(box.path('bin/ssh'), 0o755)
  const { stdout } = await box.run(['run', 'a.md', '--yes', '--doubtful', 'run'], {
    PATH: `${box.path('bin')}:${process.env.PATH}`,
  })
  expect(stdout).toContain('The page means root@db-1.invalid, but the command runs on this machine.')
  expect([box.read('log'), box.read('contacted')]).toEqual(['here\n', undefined])
})

test.skipIf(!hasSshd())('a host that a person chose stays chosen for the rest of the run', async () => {
  const sshd = await startSshd()
  try {
    const box = sandbox()
    box.env.PATH = sshd.PATH
    const cell = fence('console', `posix@node:~$ test "$SSH_CONNECTION" -a -e ${sshd.file('mended')}`)
    box.write('a.md', `${cell}\n\n${cell}`)
    const terminal = inTerminal(box, ['run', 'a.md'])
    await terminal.choose('Run it on posix@node')
    await terminal.choose('Leave it')
    await terminal.exit
    fs.writeFileSync(sshd.file('mended'), '')
    const { exit, stdout } = await box.run(['resume', 'last', '--yes', '--rerun'])
    expect(exit, stdout).toBe(0)
    const { attempts } = JSON.parse((await box.run(['report', 'last', '--format', 'json'])).stdout)
    expect(attempts).toMatchObject(Array(3).fill({ host: 'posix@node' }))
  } finally {
    await sshd.stop()
  }
})

describe('a rollback section', () => {
  const DOCUMENT = [
    '# Upgrade',
    log('up'),
    sh('test -e mended'),
    '## Rollback',
    sh('OLD=<version>'),
    log('"$OLD"'),
    '## Troubleshooting',
    log('look'),
  ]

  test('is named at a failure, and run by an abort that asks for it', async () => {
    const box = withDocument(...DOCUMENT)
    expect((await box.run(['run', 'a.md', '--yes'])).stdout).toMatch(
      /--trouble rollback .*\n.*--trouble troubleshooting /,
    )
    expect((await box.run(['resume', 'last', '--trouble', 'troubleshooting'])).exit).toBe(0)
    expect((await box.run(['abort', 'last', '--rollback'])).exit).toBe(3)
    expect(await box.run(['abort', 'last', '--rollback', '--yes'])).toMatchObject({
      exit: 2,
      stderr: expect.stringContaining('--input version='),
    })
    expect((await box.run(['abort', 'last', '--rollback', '--yes', '--input', 'version=1.2'])).exit).toBe(0)
    expect(box.read('log')).toBe('up\nlook\n1.2\n')
  })

  test('leaves a run that can only be aborted', async () => {
    const box = withDocument(...DOCUMENT)
    await box.run(['run', 'a.md', '--yes'])
    await box.run(['resume', 'last', '--trouble', 'rollback', '--input', 'version=1.2'])
    box.write('mended', '')
    expect(await box.run(['resume', 'last', '--yes', '--rerun'])).toMatchObject({
      exit: 2,
      stderr: expect.stringContaining('rolled back'),
    })
  })

  test('is followed command by command in a terminal', async () => {
    const box = withDocument(...DOCUMENT)
    const terminal = inTerminal(box, ['run', 'a.md'])
    for (const words of ['Run on', 'Follow the section “Rollback”', 'Show “Rollback”', 'Run it'])
      await terminal.choose(words)
    await terminal.answer('What <version> stands for', '1.2\r')
    for (const words of ['Run it', 'Abort now']) await terminal.choose(words)
    await terminal.answer('Why?', '\r')
    await terminal.sees('is aborted')
    expect(box.read('log')).toBe('up\n1.2\n')
  })

  test('runs alone with --only, and the rest is on record as skipped', async () => {
    const box = withDocument(...DOCUMENT)
    const { steps } = await box.json(['run', 'a.md', '--yes', '--only', 'rollback', '--input', 'version=1.2'])
    expect([Object.values(steps), box.read('log')]).toEqual([['skipped', 'skipped', 'passed', 'passed'], '1.2\n'])
  })
})

test('a run of some steps refuses a reload that moves the blocks', async () => {
  const first = ['# Page', '## A', sh('test -e ok'), '## B']
  const box = withDocument(...first, log('kept'), log('wanted'))
  await box.run(['run', 'a.md', '--yes', '--only', 'a', '--only', 'b-2'])
  box.write('a.md', [...first, log('new'), log('kept'), log('wanted')].join('\n\n'))
  box.write('ok', '')
  expect([(await box.run(['resume', 'last', '--yes', '--reload', '--rerun'])).exit, box.read('log')]).toEqual([
    2,
    undefined,
  ])
})

test('the rollback of one part is not followed before that part has begun, and is converted onto it', async () => {
  const box = withDocument(
    '# Page',
    '## Web',
    sh('touch web'),
    sh('false'),
    '## Db',
    sh('touch db'),
    '### Rollback',
    log('undo'),
  )
  await box.run(['run', 'a.md', '--yes'])
  await box.run(['abort', 'last', '--rollback', '--yes'])
  expect(box.read('log')).toBeUndefined()
  expect((await box.run(['convert', 'a.md'])).stdout).toContain('rollback of the step “Db”')
})

test.each(['if false; then T=one; fi', 'T=""', 'echo "${T:-none}"'])(
  'after %j, an empty variable is no part of a path',
  async (code) => {
    const box = withDocument(sh(code), sh('echo "data/$T/" >> log'))
    expect([(await box.run(['run', 'a.md', '--yes'])).exit, box.read('log')]).toEqual([1, undefined])
  },
)
