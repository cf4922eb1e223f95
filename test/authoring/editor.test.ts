import fs from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import type { CodeAction, CompletionItem, DocumentSymbol, Location } from 'vscode-languageserver'
import { TextDocument } from 'vscode-languageserver-textdocument'
import { MACHINE } from '../../server/lint/machine.ts'
import { ATTRIBUTE_WORDS, CELL_WORDS, COMPONENT_WORDS, EXPECT_WORDS } from '../../src/editor/vocabulary.ts'
import { lint } from '../../src/lint/lint.ts'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { COMPONENTS } from '../../src/runbook/syntax/tree.ts'
import { openEditor } from '../support/editor.ts'
import { book, fence, sh, step, tag } from '../support/runbook.ts'
import { NODE, sandbox, STEPGATE } from '../support/sandbox.ts'
import { BRANCHING } from './branching.ts'

async function start() {
  const box = sandbox()
  const editor = await openEditor([NODE, ...STEPGATE], box.env)
  onTestFinished(editor.close)
  const file = box.path('my book.mdx')
  /** Types the text, and asks about the place of its `▸`. */
  async function at<Result>(method: string, marked: string) {
    await editor.type(file, marked.replace('▸', ''))
    const position = TextDocument.create('', '', 0, marked).positionAt(marked.indexOf('▸'))
    return editor.ask<Result>(method, file, {
      position,
      range: { start: position, end: position },
      context: { diagnostics: [] },
    })
  }
  return { box, editor, file, at }
}

test('mistakes show as they are typed, also in an open file that is included, and nothing runs', async () => {
  const { box, editor, file } = await start()
  const text = book('', step('a', sh(`touch ${box.path('ran')}`, 'verfy')), '<Include src="part.mdx" id="p" />')
  await editor.type(box.path('part.mdx'), step('b', sh('true', 'verify')))
  expect((await editor.type(file, text)).filter(({ severity }) => severity === 1)).toMatchObject([
    {
      code: 'fence-option',
      message: expect.stringContaining('Did you mean "verify"?'),
      range: { start: { line: 7, character: 6 }, end: { character: 11 } },
    },
  ])
  const again = editor.diagnosticsOf(file)
  await editor.type(box.path('part.mdx'), '<Step title="a">')
  expect((await again).map(({ message }) => message).join()).toContain('part.mdx:1')
  expect(fs.readdirSync(box.work)).toEqual([])
})

test('a remedy that says what to write is a quick fix that mends the file', async () => {
  const { editor, file, at } = await start()
  const head = 'inputs:\n  NODE:'
  const broken = [
    book(head, step('a', sh('test "$NODE"', 'ver▸fy'))),
    book(head, step('a', sh('test "$ND▸OE" = "$NODE"', 'verify'))),
    book(head, step('a', sh('test "$NODE"', 'verify'), fence('Exp▸ect', 'ok'))),
    book(head, step('a', sh('echo "$NODE"', 'verify'), fence('expect', '$NO▸DE'))),
    book(head, step('a', fence('s▸h', 'restart "$NODE"'))),
    book(head, `<Step title="A" confrim="x"▸>\n\n${sh('echo "$NODE"')}\n\n</Step>`),
  ]
  for (const marked of broken) {
    const [fix] = await at<CodeAction[]>('codeAction', marked)
    const mended = TextDocument.applyEdits(
      TextDocument.create('', '', 0, marked.replace('▸', '')),
      Object.values(fix!.edit!.changes!)[0]!,
    )
    expect(await editor.type(file, mended), mended).toEqual([])
  }
})

test('words are completed and explained, and a variable leads to where it is set, even while a tag is open', async () => {
  const { at } = await start()
  const text = (last: string) =>
    book(
      'inputs:\n  ALL: { type: list, description: The hosts }',
      tag('Each', { item: 'HOST', of: 'ALL' }, step('a', sh('date', 'capture=WHEN'), sh('true\nOWN=1'))),
      last,
    )
  const labels = async (last: string) =>
    (await at<CompletionItem[]>('completion', text(last))).map(({ label }) => label)
  expect(await labels(step('b', sh('echo $▸')))).toEqual(expect.arrayContaining(['ALL', 'HOST', 'WHEN', 'OWN']))
  expect(await labels('<St▸')).toContain('Step')
  expect(await labels('<Step id="b" ▸')).toContain('owes')
  expect(await labels('<Step id="b" when="▸')).toContain('ALL')
  expect(await labels('```sh ▸')).toContain('within')
  expect(await labels('```expect ta▸')).toContain('table')
  expect(await labels(step('b', sh('sort <▸')))).toEqual([])
  expect(await at('hover', text(step('b', sh('echo "$A▸LL"'))))).toMatchObject({
    contents: { value: 'An input of type list. The hosts' },
  })
  expect(await at('hover', text(step('b', sh('true', 'ver▸ify'))))).toMatchObject({
    contents: { value: CELL_WORDS.verify },
  })
  const { range } = await at<Location>('definition', text(step('b', sh('echo "$OW▸N"'))))
  expect(text('').split('\n')[range.start.line]).toBe('OWN=1')
  expect(await at('documentSymbol', text('▸'))).toMatchObject([
    { name: 'For each HOST of ALL', children: [{ name: 'Step a', detail: 'a' }] },
  ])
})

test('branches are completed, explained and outlined, and a variable leads along its own way', async () => {
  const { at } = await start()
  const labels = async (last: string) =>
    (await at<CompletionItem[]>('completion', `${BRANCHING}\n${last}`)).map(({ insertText }) => insertText)
  const marked = (before: string) => BRANCHING.replace(before, () => `${before}▸`)
  const lineOf = async (before: string) => (await at<Location>('definition', marked(before))).range.start.line
  const stepAt = async (before: string) => BRANCHING.split('\n')[(await lineOf(before)) - 2]
  expect(BRANCHING.split('\n')[await lineOf('on="CAU')]).toContain('capture=CAUSE')
  expect(await stepAt('"$HOST" = "$SI')).toContain('id="measure"')
  expect(await stepAt('test -n "$SI')).toContain('id="before"')
  expect(await at('hover', marked('on="CAU'))).toMatchObject({ contents: { value: 'Captured in step look.' } })
  expect(await at('hover', marked('<Otherw'))).toMatchObject({ contents: { value: COMPONENT_WORDS.Otherwise } })
  expect(await at('hover', marked('sh evid'))).toMatchObject({ contents: { value: CELL_WORDS.evidence } })
  const names = (symbols: DocumentSymbol[] = []): string =>
    symbols.map(({ name, children }) => name + (children?.length ? ` (${names(children)})` : '')).join(', ')
  expect(names(await at('documentSymbol', `${BRANCHING}▸`))).toBe(
    'Step look, Step before, What is wrong? (A full disk (Step measure, For each HOST of ALL (how (grow (Step grow), ' +
      'leave (End: left))), Step free), memory (Step compare), Otherwise (End: escalated)), Step after, End: mended',
  )
  expect(await labels('<Ch▸')).toEqual(expect.arrayContaining(['Choose', 'Case', 'Otherwise', 'End']))
  expect(await labels('<Choose id="b" on="▸')).toContain('CAUSE')
  expect(await labels(`<Case when='cel: vars.CAUSE == "a"' ▸`)).toContain('id=')
  expect(await labels('<Case id="a"> <End ▸')).toEqual(['outcome=', 'unresolved', 'id=', 'when='])
  expect(await labels('```sh ▸')).toContain('evidence')
})

test('nested branches have the diagnostics that lint gives', async () => {
  const { box, editor, file } = await start()
  for (const text of [BRANCHING, BRANCHING.replace('id="leave"', 'id="grow"'), BRANCHING.replace('</Choose>', '')]) {
    box.write('my book.mdx', text)
    const { diagnostics } = lint([file], MACHINE)
    expect(diagnostics).not.toEqual([])
    expect((await editor.type(file, text)).map(({ range, message }) => [range.start.line + 1, message])).toEqual(
      diagnostics.map(({ place, reason, remedy }) => [place.line, `${reason}\n${remedy}`]),
    )
  }
})

test('the editor knows exactly the words that the parser does', () => {
  const accepted = (text: string) =>
    parseRunbook(text, 'a.mdx', () => step('b', sh('true')))
      .diagnostics.flatMap(({ remedy }) => /^Use one of: (.*)\./.exec(remedy)?.[1]?.split(', ') ?? [])
      .sort()
  const placed = (name: string, text: string) => (/Case|Otherwise/.test(name) ? tag('Choose', { id: 'c' }, text) : text)
  expect(Object.keys(COMPONENT_WORDS)).toEqual(COMPONENTS)
  expect(Object.keys(CELL_WORDS).sort()).toEqual(accepted(step('a', sh('true', 'qqqqq'))))
  expect(Object.keys(EXPECT_WORDS).sort()).toEqual(accepted(step('a', sh('true'), fence('expect qqqqq', 'a'))))
  for (const [name, words] of Object.entries(ATTRIBUTE_WORDS))
    expect(Object.keys(words).sort(), name).toEqual(
      accepted(
        `${step('a', sh('true'))}\n\n${placed(name, `<${name} ${name === 'Include' ? 'src="b.mdx"' : ''} qqqqq="a" />`)}`,
      ),
    )
})
