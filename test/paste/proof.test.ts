import fs from 'node:fs'
import { describe, expect, test } from 'vitest'
import { book, fence, log, sh, step } from '../support/runbook.ts'
import { startReader } from './reader.ts'

const single = (...blocks: string[]) => startReader(book('', step('a', ...blocks)))
const healthy = fence('expect', 'healthy')

describe('paste-back', () => {
  test('takes only this cell’s whole receipt, however the terminal wrapped it', async () => {
    const cell = [sh('cat <<EOF\nhealthy\nEOF', 'verify'), healthy]
    const reader = await single(...cell, ...cell)
    const text = reader.copy()
    const output = await reader.shell.run(text)
    const unread = [
      text,
      'healthy',
      output.slice(0, output.indexOf(' receipt]')),
      output.slice(0, output.indexOf(' ends: exit')),
      output.slice(output.indexOf(' receipt]')),
      output.replace(/(receipt\]\s+)\w/, '$1'),
      `${output}\n${output.slice(0, output.indexOf('begins]') + 'begins]'.length)}`,
    ]
    for (const each of unread) expect((await reader.pasteBack(each)).outcome).toBe('open')
    const wrapped = output.slice(output.lastIndexOf('begins]')).replace(/[ -~]{17}/g, '$&  \n')
    expect((await reader.pasteBack(wrapped)).outcome).toBe('passed')
    expect((await reader.pasteBack(output)).message).toContain('another cell')
  })

  test('takes no attempt from before one that failed', async () => {
    const reader = await single(sh('cat state', 'verify'), healthy)
    reader.box.write('state', 'healthy\n')
    const earlier = await reader.shell.run(reader.copy())
    reader.box.write('state', 'down\n')
    const later = await reader.shell.run(reader.copy())
    expect((await reader.pasteBack(earlier + later)).outcome).toBe('failed')
    reader.ask('rerun')
    expect((await reader.pasteBack(earlier)).message).toContain('earlier attempt')
    reader.box.write('state', 'healthy\n')
    await reader.finish()
  })

  test('waits for the words of a polled check whose exit code is right from the start', async () => {
    const code = 'echo >> tries; if [ $(wc -l < tries) -gt 2 ]; then echo healthy; else echo starting; fi'
    const reader = await single(sh(code, 'verify within=60s every=100ms'), healthy)
    expect([(await reader.next()).outcome, reader.box.read('tries')]).toEqual(['passed', '\n\n\n'])
  })

  test('keeps a polled check open while its output is wrong, and then takes no earlier try', async () => {
    const reader = await single(sh('cat state', 'verify within=5m'), fence('expect absent', 'down'))
    reader.box.write('state', 'up')
    const earlier = await reader.shell.run(reader.copy())
    reader.box.write('state', 'down')
    expect(await reader.next()).toMatchObject({ outcome: 'open', message: expect.stringContaining('time left') })
    reader.reload()
    expect((await reader.pasteBack(earlier)).message).toContain('before the try that failed')
    reader.box.write('state', 'up')
    await reader.finish()
  })

  test('leaves a long receipt in a file', async () => {
    const reader = await single(sh('head -c 20000 /dev/urandom | base64; echo healthy', 'verify'), healthy)
    const output = await reader.shell.run(reader.copy())
    expect((await reader.pasteBack(output)).message).toContain('in the file')
    const file = /^\/.*receipt-\d+\.txt/m.exec(output)![0]
    expect((await reader.pasteBack(fs.readFileSync(file, 'utf8'))).outcome).toBe('passed')
  })

  test('finds expected words neither in the echoed command nor on stderr, and judges each stream', async () => {
    const reader = await single(
      ...[sh('cat >&2 <<EOF\nhealthy\nEOF'), healthy],
      ...[sh('echo fine; echo ERROR >&2'), fence('expect absent', 'ERROR')],
      ...[
        sh('printf "a\\tb  \\n"; echo warn >&2'),
        fence('expect exact', 'a\tb  '),
        fence('expect stream=stderr', 'warn'),
      ],
    )
    for (const word of ['healthy', 'ERROR']) {
      expect(await reader.next()).toMatchObject({ outcome: 'failed', message: expect.stringContaining(word) })
      reader.override()
    }
    await reader.finish()
  })

  test.each([
    ['echo healthy; exit 3', '', 'saw 3'],
    ['echo healthy', 'exit=1,2', 'Expected exit code 1 or 2, but saw 0'],
    ['echo healthy; sleep 2', 'timeout=1s', 'timed out after 1s'],
    ['echo healthy; kill -KILL $$', 'exit=any', 'ended by a signal'],
    ['echo healthy; false', 'verify within=2s every=500ms', 'saw 1'],
  ])('fails `%s` with options "%s"', async (code, options, message) => {
    const reader = await single(sh(code, options), healthy)
    expect(await reader.next()).toMatchObject({ outcome: 'failed', message: expect.stringContaining(message) })
  })

  test('does not pass a check whose output has not kept matching for long enough', async () => {
    const code = 'if [ -e seen ]; then echo up; else touch seen; echo down; fi'
    const reader = await single(sh(code, 'verify within=30s every=3s stable=1s'), fence('expect absent', 'down'))
    expect(await reader.next()).toMatchObject({ outcome: 'open', message: expect.stringContaining('keep passing') })
  })

  test('polls until the exit code is right and stays so, and lets exit= and exec pass', async () => {
    const polled = sh('echo >> tries; [ $(wc -l < tries) -gt 2 ]', 'verify within=60s every=200ms stable=1s')
    const reader = await single(polled, sh('exit 2', 'exit=0,2'), sh('exec true'))
    await reader.finish()
    expect(reader.box.read('tries')!.length).toBeGreaterThan(3)
  })

  test('fails a cell that was interrupted, though it exits with 0', async () => {
    const reader = await single(sh('trap "exit 0" INT; echo wait$((1+1)); while :; do sleep 0.1; done'))
    reader.shell.send(reader.copy())
    await reader.shell.sees('wait2')
    reader.shell.type('\x03')
    expect((await reader.pasteBack(await reader.shell.ended(/check \d+\]/))).message).toContain('interrupted')
  })

  test('fails an empty capture, and a zx cell that throws or never settles', async () => {
    const reader = await single(
      sh('true', 'capture=X'),
      fence('zx', 'throw 1'),
      fence('zx', 'await new Promise(() => {})'),
    )
    for (const message of ['saw none', 'saw 1', 'saw 1']) {
      expect((await reader.next()).message).toContain(message)
      reader.override()
    }
  })
})

describe('the shell', () => {
  test('runs nothing of a paste that lost a character, or that has a syntax error', async () => {
    const reader = await single(sh('touch ran-long'), sh('touch ran\nif'))
    expect(await reader.shell.run(reader.copy().replace('ran-long', 'ran'))).toContain('changed on its way')
    reader.override()
    expect(await reader.runInSameShell()).toContain('syntax error')
    expect(reader.box.read('ran')).toBeUndefined()
  })

  test('asks before it runs an action a second time', async () => {
    const reader = await single(log('once'))
    const { shell, box } = reader
    await shell.run(reader.copy())
    for (const answer of ['\r', 'y\r']) {
      shell.send(reader.copy())
      await shell.sees('Run it again? [y/N]')
      shell.type(answer)
      await shell.ended()
    }
    expect(box.read('log')).toBe('once\nonce\n')
  })

  test('is left as it was by a cell that only the page finds to have failed', async () => {
    const reader = await single(sh('export WHO=lost; cd /; echo down'), healthy)
    expect((await reader.next()).outcome).toBe('failed')
    expect(await reader.shell.ask('echo "${WHO-unset} $PWD"')).toBe(`unset ${reader.box.work}`)
  })
})
