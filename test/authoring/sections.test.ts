import fs from 'node:fs'
import path from 'node:path'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { readMdxInSections } from '../../src/editor/sections.ts'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { PROJECT } from '../support/sandbox.ts'
import { runsOf, SCALED } from '../support/seed.ts'

const read = (file: string) => fs.readFileSync(file, 'utf8')
const TYPED = [
  '',
  '```\n',
  '````text\n',
  '</Step>\n\n',
  '</Each>\n\n',
  '<Each>\n',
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
    const property = fc.property(fc.constantFrom(...files), edits, (file, typed) => {
      const lines = read(file).split(/(?<=\n)/)
      for (const [at, text] of typed) lines.splice(at % lines.length, text ? 0 : 1, text)
      const [whole, inSections] = [undefined, readMdxInSections].map((readMdx) => {
        const { plan, diagnostics } = parseRunbook(lines.join(''), file, read, { readMdx })
        return { plan, diagnostics }
      })
      expect(inSections).toEqual(whole)
    })
    await fc.assert(property, runsOf(40))
  },
)
