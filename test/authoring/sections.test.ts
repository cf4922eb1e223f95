import fs from 'node:fs'
import path from 'node:path'
import * as fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import { readMdxInSections } from '../../src/editor/sections.ts'
import { parseRunbook } from '../../src/runbook/parse.ts'
import * as tree from '../../src/runbook/syntax/tree.ts'
import { PROJECT } from '../support/sandbox.ts'
import { runsOf, SCALED } from '../support/seed.ts'
import { BRANCHING } from './branching.ts'

const read = (file: string) => (file === 'branching.mdx' ? BRANCHING : fs.readFileSync(file, 'utf8'))
const TYPED = [
  '',
  '```\n',
  '````text\n',
  '</Step>\n\n',
  '</Each>\n\n',
  '<Each>\n',
  '<Choose id="more">\n',
  '</Choose>\n\n',
  '</Case>\n\n',
  '<End outcome="early">Stop.</End>\n\n',
  '{/*\n',
  '---\n',
  ':::note\n',
  '- a\n',
  '[a]: b\n',
  '<div>\n',
]

test(
  'a text that is read in sections has the plan and the mistakes of the whole, however it is edited',
  SCALED,
  async () => {
    const files = ['tour/index.mdx', 'tuppr-upgrade/index.mdx'].map((name) => path.join(PROJECT, 'runbooks', name))
    const edits = fc.array(fc.tuple(fc.nat(), fc.constantFrom(...TYPED)), { maxLength: 2 })
    const property = fc.property(fc.constantFrom(...files, 'branching.mdx', 'branching.mdx'), edits, (file, typed) => {
      const lines = read(file).split(/(?<=\n)/)
      for (const [at, text] of typed) lines.splice(at % lines.length, text ? 0 : 1, text)
      const [whole, inSections] = [undefined, readMdxInSections].map((readMdx) => {
        const { plan, diagnostics } = parseRunbook(lines.join(''), file, read, { readMdx })
        return { plan, diagnostics }
      })
      expect(inSections).toEqual(whole)
    })
    await fc.assert(property, runsOf(80))
  },
)

test('a key after a <Choose> does not have it parsed again', () => {
  readMdxInSections(BRANCHING)
  const parse = vi.spyOn(tree, 'readMdx')
  readMdxInSections(BRANCHING.replace('Step after', 'Step afterwards'))
  expect(parse.mock.calls.map(([text]) => text.includes('<Choose'))).toEqual([false])
  parse.mockRestore()
})
