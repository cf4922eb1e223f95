// A terminal echoes what is typed before a prompt has turned the echo off. Only the person who types may see that.
import fs from 'node:fs'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { hasSshd, type Sshd, startSshd } from '../remote/sshd.ts'
import { book, fence, log, sh, step } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { inTerminal } from '../support/terminal.ts'
import { expectNoTrace, storedIn } from './traces.ts'

const PASSWORD = 'walnut-7741-key'
/** Any telling stretch of it, also where other output stands between its characters. */
const TRACE = /waln|nut-|-7741|41-key|n\W*u\W*t\W*-\W*7/
const ASKS = 'read -rsp "Pi""n? " pin'

describe.for([
  ['on this machine', ''],
  ['on a host', 'host=node'],
] as const)('%s', ([, host]) => {
  let sshd: Sshd | undefined
  const isSkipped = host !== '' && !hasSshd()
  beforeAll(async () => void (sshd = host && !isSkipped ? await startSshd() : undefined))
  afterAll(() => sshd?.stop())
  const it = test.skipIf(isSkipped)

  /** Starts a cell with a typist and an onlooker at it. In its code, WAIT lasts until `letOn` is called. */
  async function start(code: string, options = '', ...checks: string[]) {
    const box = sandbox()
    if (sshd) box.env.PATH = sshd.PATH
    // The host's user cannot enter the sandbox.
    const place = (name: string) => sshd?.file(`${name}-${box.root.slice(-6)}`) ?? box.path(name)
    const waits = (file: string, meanwhile = ':') => `until test -e ${place(file)}; do ${meanwhile}; sleep 0.03; done`
    const body = code.replace('WAIT', waits('go')).replace('DOTS', waits('go', 'printf .'))
    const cell = sh(`echo "be""gun"; ${waits('joined')}; ${body.replaceAll('OUT', place('out'))}`, `${host} ${options}`)
    box.write('a.mdx', book('', step('a', cell, ...checks), step('b', log('b'))))
    const typist = inTerminal(box, ['run', 'a.mdx', '--yes'])
    await typist.sees('begun')
    const [{ run }] = (await box.json(['runs'])).summary
    const onlooker = inTerminal(box, ['resume', run])
    await onlooker.sees('begun')
    fs.writeFileSync(place('joined'), '')
    return {
      box,
      typist,
      onlooker,
      letOn: () => fs.writeFileSync(place('go'), ''),
      written: () => fs.readFileSync(place('out'), 'utf8'),
      /** Types as a person does: each key once the last one has been echoed. */
      async typeSlowly(text: string) {
        for (const key of text) {
          typist.pty.write(key)
          await typist.sees(key)
        }
      },
      /** All that anybody but the typist gets to see, once the step has ended. */
      async seenByOthers(ending = 'passed') {
        await onlooker.sees(ending)
        return onlooker.text() + (await box.run(['report', run, '--format', 'md'])).stdout
      },
    }
  }

  it.each([
    ['is pasted while the cell works', 'echo "wor""king"'],
    ['is pasted after a line of progress that looks like a prompt', 'printf "wor""king: "'],
  ])('a password that %s reaches its prompt and nobody else', async (_, before) => {
    const { box, typist, letOn, written, seenByOthers } = await start(
      `${before}; WAIT; ${ASKS}; echo "got $pin" | tee OUT`,
    )
    await typist.answer('working', `${PASSWORD}\r`)
    await expect.poll(() => storedIn(box)).toContain('[secret]')
    letOn()
    expectNoTrace(box, await seenByOthers(), TRACE)
    expect(written()).toBe(`got ${PASSWORD}\n`)
  })

  it.each([
    ['in silence', 'WAIT'],
    ['among other output', 'DOTS'],
  ])('a password that is begun %s, and finished at its prompt, reaches nobody else', async (_, waits) => {
    const { box, typist, letOn, written, typeSlowly, seenByOthers } = await start(
      `echo "wor""king"; ${waits}; ${ASKS}; echo "got $pin" | tee OUT`,
    )
    await typist.sees('working')
    await typeSlowly('walnut-77')
    letOn()
    await typist.answer('Pin? ', '41-key\r')
    const seen = await seenByOthers()
    expect(seen).toContain('got [secret]')
    expectNoTrace(box, seen, TRACE)
    expect(written()).toBe(`got ${PASSWORD}\n`)
  })

  it.for([
    'stty -echo; read -r pin; stty echo',
    'sh -c "stty -echo"; read -r pin; stty echo',
    'hide() { stty -echo; }; hide; stty echo; hide; test -t 0 || stty echo; read -r pin; stty echo',
  ])('a password that is pasted ahead of `%s` reaches nobody else', async (asks) => {
    const { box, typist, letOn, written, seenByOthers } = await start(
      `echo "wor""king"; WAIT; ${asks}; echo "got $pin" | tee OUT`,
    )
    await typist.answer('working', `${PASSWORD}\r`)
    await expect.poll(() => storedIn(box)).toContain('[secret]')
    letOn()
    expectNoTrace(box, await seenByOthers(), TRACE)
    expect(written()).toBe(`got ${PASSWORD}\n`)
  })

  it('of a name and a password in one paste, the name is seen', async () => {
    const { box, typist, letOn, written, seenByOthers } = await start(
      `read -rp "Na""me? " name; WAIT; ${ASKS}; echo "$name $pin" > OUT`,
    )
    await typist.answer('Name? ', `Ada Byron\r${PASSWORD}\r`)
    await expect.poll(() => storedIn(box)).toContain('[secret]')
    letOn()
    const seen = await seenByOthers()
    expect(seen).toContain('Name? Ada Byron')
    expectNoTrace(box, seen, TRACE)
    expect(written()).toBe(`Ada Byron ${PASSWORD}\n`)
  })

  it('a password is masked where the prompt drops what was typed ahead, and it is typed again', async () => {
    const drops = 'while read -rs -t 0.1 -N 1; do :; done'
    const { box, typist, letOn, written, typeSlowly, seenByOthers } = await start(
      `echo "wor""king"; WAIT; bash -c '${drops}; ${ASKS}; echo "got $pin" | tee OUT'`,
    )
    await typist.sees('working')
    await typeSlowly('walnu')
    letOn()
    await typist.answer('Pin? ', `${PASSWORD}\r`)
    expectNoTrace(box, await seenByOthers(), TRACE)
    expect(written()).toBe(`got ${PASSWORD}\n`)
  })

  it('what nothing reads before the cell ends is not recorded', async () => {
    const { box, typist, letOn, typeSlowly, seenByOthers } = await start('echo "wor""king"; WAIT')
    await typist.sees('working')
    await typeSlowly(PASSWORD)
    letOn()
    expectNoTrace(box, await seenByOthers(), TRACE)
  })

  it.each(['WAIT', 'DOTS'])(
    'the verdict on a cell’s terminal does not quote what was typed during %s',
    async (waits) => {
      const { box, typist, letOn, typeSlowly, seenByOthers } = await start(
        `echo "wor""king"; ${waits}; ${ASKS}`,
        'tty',
        fence('expect', 'other'),
      )
      await typist.sees('working')
      await typeSlowly('walnut')
      if (waits === 'DOTS') await typist.sees('.')
      await typeSlowly('-7741-key')
      letOn()
      await typist.answer('Pin? ', '\r')
      expectNoTrace(box, await seenByOthers('failed'), TRACE)
    },
  )

  // A busy host may run the reader only after it has been asked whether the line was read. Masking that line is then right.
  it.each([
    ['read', 'read -rp "Na""me? " name'],
    ['read with a time limit', 'read -rt 60 -p "Na""me? " name'],
    ['a line editor', 'read -rep "Na""me? " name'],
    ['another program', 'echo "Na""me?"; name=$(head -n 1)'],
  ])('an answer to %s is seen by all, and is no secret afterwards', { retry: host ? 2 : 0 }, async (_, asks) => {
    const { box, typist, typeSlowly, seenByOthers } = await start(`${asks}; echo "hello $name"`)
    await typist.sees('Name?')
    await typeSlowly('Ada Byron')
    typist.pty.write('\r')
    expect(await seenByOthers()).toMatch(/Name\?\s+Ada Byron\s+hello Ada Byron/)
    await typist.sees('hello Ada Byron')
    expect(typist.text().match(/Ada Byron/g)).toHaveLength(2)
    expect(storedIn(box)).not.toContain('[secret]')
  })
})

test('an ordinary answer that was typed ahead is no secret once a plain variable has it', async () => {
  const box = sandbox()
  const asks = sh('echo "wor""king"; until test -e go; do sleep 0.03; done; read -rp "Name? " name')
  box.write('a.mdx', book('', step('a', asks), step('b', sh('echo "hello $name"'))))
  const person = inTerminal(box, ['run', 'a.mdx', '--yes'])
  await person.answer('working', 'Ada Byron\r')
  await expect.poll(() => storedIn(box)).toContain('[secret]')
  box.write('go', '')
  await person.sees('hello Ada Byron')
  expect(await person.exit).toBe(0)
})
