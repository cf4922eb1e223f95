import { expect, test } from 'vitest'
import { edited } from '../support/edited.ts'
import { book, fence, log, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { inTerminal } from '../support/terminal.ts'

const check = (code: string) => sh(code, 'verify')

test('a mended check is tried without repeating the action above it, and the record says that it was edited', async () => {
  const text = (code: string) =>
    book('', step('a', sh('A=kept')), step('b', log('acted'), check(code)), step('c', log('$A')))
  const { box, reload } = await edited(text('test -f lgo'), text('test -f log'))
  expect((await box.run(['resume', 'last', '--yes'])).stdout).toContain('The file has changed')
  expect((await reload()).steps.b).toBe('failed')
  const { exit, summary, stderr } = await reload('--recheck')
  expect([exit, box.read('log'), summary.edited]).toEqual([0, 'acted\nkept\n', [{ step: 'b', how: 'edited' }]])
  expect(stderr).toContain('Step "b" failed, and settled only after it was edited.')
  expect((await box.run(['report', 'last'])).stdout).toMatch(
    /passed, with 1 step edited after failing[^]*in the terminal, replaced the text[^]*-test -f lgo\n\+test -f log/,
  )
  const { texts } = JSON.parse((await box.run(['report', 'last', '--format', 'json'])).stdout)
  expect(texts).toMatchObject([{ source: { text: text('test -f lgo') } }, { source: { text: text('test -f log') } }])
})

test('an action that has changed since it ran can only be run again, and only on request', async () => {
  const text = (word: string) => book('', step('a', log(word), check('grep -q two log')))
  const { box, reload } = await edited(text('one'), text('two'))
  for (const way of [['--recheck'], ['--override', 'fine']]) expect((await reload(...way)).exit).toBe(2)
  expect([(await reload()).exit, box.read('log')]).toEqual([1, 'one\n'])
  expect([(await reload('--rerun')).exit, box.read('log')]).toEqual([0, 'one\ntwo\n'])
})

test('a step that is put before the failed one waits to be asked for, since the failed one would act again', async () => {
  const failing = step('b', log('b'), check('test -f ready'))
  const { box, reload } = await edited(book('', failing), book('', step('a', sh('touch ready')), failing))
  expect(await reload()).toMatchObject({ exit: 1, messages: expect.stringContaining('would act again: "b"') })
  expect([(await reload('--rerun')).exit, box.read('log')]).toEqual([0, 'b\nb\n'])
})

test('a gate that is taken out is named', async () => {
  const { reload } = await edited(
    book('', step('a', log('a')), step('gate', check('false'))),
    book('', step('a', log('a'))),
  )
  expect((await reload('--rerun')).summary).toMatchObject({
    status: 'passed',
    edited: [{ step: 'gate', how: 'removed' }],
  })
})

const undo = tag('Rollback', {}, log('undo'))
const [GATE, UNDRAIN] = [step('gate', check('test -f ready')), step('undrain', log('undrain'))]
const drain = (...parts: string[]) => step({ id: 'drain', owes: 'undrain', irreversible: true }, ...parts)

test.each([
  ['a settled step has changed', book('lock: a', drain(log('other'), undo), GATE, UNDRAIN), [], '--from drain'],
  [
    'a step stands before a settled one',
    book('lock: a', step('new', log('new')), drain(log('drain'), undo), GATE, UNDRAIN),
    [],
    '"drain"',
  ],
  ['the lock has changed', book('lock: b', drain(log('drain'), undo), GATE, UNDRAIN), [], 'lock cannot change'],
  ['a rollback has gone', book('lock: a', drain(log('drain')), GATE, UNDRAIN), [], '<Rollback>'],
  [
    'a debt has gone',
    book('lock: a', step('drain', log('drain'), undo), GATE),
    ['--from', 'drain'],
    'owes step "undrain"',
  ],
  [
    'a point of no return has gone',
    book('lock: a', step({ id: 'drain', owes: 'undrain' }, log('drain'), undo), GATE, UNDRAIN),
    [],
    'irreversible',
  ],
  [
    'an input is missing',
    book('lock: a\ninputs:\n  NEW:', drain(log('drain'), undo), GATE, UNDRAIN),
    [],
    '--input NEW=',
  ],
  [
    'a program is missing',
    book("lock: a\nrequires: { no-such-program: '*' }", drain(log('drain'), undo), GATE, UNDRAIN),
    [],
    'not on PATH',
  ],
  ['the file has a mistake', book('lock: a', step('drain', sh('true', 'verfy'))), [], 'verfy'],
])('a reload is refused, and leaves the run as it was, where %s', async (_, text, flags, words) => {
  const { box, reload } = await edited(book('lock: a', drain(log('drain'), undo), GATE, UNDRAIN), text)
  expect(await reload(...flags)).toMatchObject({ exit: 2, stderr: expect.stringContaining(words) })
  expect((await box.run(['report', 'last'])).stdout).not.toContain('changed text')
})

test('in a loop, finished passes block nothing, and an included file and new inputs are taken too', async () => {
  const part = (word: string) => book('', step('do', sh(`test "$ITEM" != ${word}; echo "$ITEM\${NEW-}" >> log`)))
  const text = (more: string) =>
    book(
      `inputs:\n  ALL: { type: list, default: [a, b] }${more}`,
      tag('Each', { item: 'ITEM', of: 'ALL' }, '<Include src="part.mdx" id="part" />'),
    )
  const box = sandbox()
  box.write('part.mdx', part('b'))
  await box.runText(text(''))
  box.write('part.mdx', part('none'))
  box.write('book.mdx', text('\n  NEW: { secret: true }'))
  const { exit, stderr } = await box.json(['resume', 'last', '--yes', '--reload', '--rerun', '--input', 'NEW=hunter22'])
  expect([exit, box.read('log')], stderr).toEqual([0, 'a\nbhunter22\n'])
  expect((await box.run(['report', 'last', '--format', 'json'])).stdout).not.toContain('hunter22')
})

test('a baseline is not taken again because a cell was put above it', async () => {
  const text = (...first: string[]) =>
    book(
      '',
      step(
        'a',
        ...first,
        sh('cat count', 'verify keep capture=BEFORE'),
        sh('echo 2 > count'),
        check('cat count'),
        fence('expect', '${BEFORE}'),
      ),
    )
  const box = sandbox()
  box.write('count', '1\n')
  await box.runText(text())
  box.write('book.mdx', text(check('true')))
  expect((await box.json(['resume', 'last', '--yes', '--reload', '--rerun'])).messages).toContain(
    'Expected the line "1"',
  )
})

test('a confirmation is asked again for an action that has changed since', async () => {
  const text = (word: string) => book('', step('a', '<Confirm>One</Confirm>', check('test -f ready'), log(word)))
  const { box, reload } = await edited(text('harmless'), text('harmful'), '--confirm-all')
  expect([(await reload('--override', 'ready')).exit, box.read('log')]).toEqual([3, undefined])
})

test('in a terminal, the menu at a failure takes the mended file', async () => {
  const box = sandbox()
  box.write('book.mdx', book('', step('a', sh('ehco a >> log'))))
  const terminal = inTerminal(box, ['run', 'book.mdx'])
  await terminal.choose('Run this step')
  await terminal.sees('failed')
  box.write('book.mdx', book('', step('a', log('a'))))
  await terminal.choose('Reload the file')
  await terminal.sees('+echo a >> log')
  await terminal.choose('Run the step again')
  expect([await terminal.exit, box.read('log')]).toEqual([0, 'a\n'])
})
