// The manual's examples, taken from its text.
import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { parseRunbook } from '../src/runbook/parse.ts'
import { nodesOf, readMarkdown } from '../src/runbook/syntax/tree.ts'
import { sh, step } from './support/runbook.ts'
import { PROJECT, sandbox } from './support/sandbox.ts'

const PAGES = ['README.md', ...fs.globSync('docs/*/*.md', { cwd: PROJECT })]

function fencesIn(page: string, label: RegExp) {
  const nodes = [...nodesOf(readMarkdown(fs.readFileSync(path.join(PROJECT, page), 'utf8')))]
  return nodes.flatMap((node) => (node.type === 'code' && label.test(node.lang ?? '') ? node.value : []))
}

/** The arguments of each `stepgate` line, up to a redirection or a comment. */
function commandsIn(page: string) {
  const lines = fencesIn(page, /^sh$/).flatMap((code) => code.match(/^stepgate [^>#\n]*/gm) ?? [])
  return lines.map((line) => line.trim().split(/ +/).slice(1))
}

test('every runbook in the manual is free of errors', () => {
  const examples = PAGES.flatMap((page) => fencesIn(page, /^mdx?$/).map((text) => ({ page, text })))
  const errors = examples.flatMap(({ page, text }) =>
    // An example may be a part of a step, or a plain document.
    parseRunbook(/<Step|^## /.test(text) ? text : step('a', sh('true'), text), `${page}x`).diagnostics.filter(
      ({ severity }) => severity === 'error',
    ),
  )
  expect(errors).toEqual([])
  expect(examples.length).toBeGreaterThan(5)
})

test('every flag in the manual’s commands is one that the command takes', async () => {
  const commands = Map.groupBy(PAGES.flatMap(commandsIn), ([name]) => name!)
  for (const [name, uses] of commands) {
    const { stdout } = await sandbox().run([name, '--help'])
    expect(stdout).toContain(`stepgate ${name}`)
    for (const flag of uses.flat().filter((word) => word.startsWith('--'))) expect(stdout).toContain(`${flag} `)
  }
})

test('the README’s runbook passes, and its table lists every page', async () => {
  const [text] = fencesIn('README.md', /^mdx$/)
  expect(await sandbox().runText(text!)).toMatchObject({ exit: 0 })
  const readme = fs.readFileSync(path.join(PROJECT, 'README.md'), 'utf8')
  expect(PAGES.slice(1).filter((page) => !readme.includes(`](${page})`))).toEqual([])
})

test('the tutorial’s runbook passes by its own commands, and fails where the tutorial breaks it', async () => {
  const box = sandbox()
  const text = fencesIn('docs/start/tutorial.md', /^mdx$/).join('\n\n')
  box.write('rotate.mdx', text)
  const commands = commandsIn('docs/start/tutorial.md').filter(([name]) => name !== 'serve' && name !== 'build')
  for (const args of commands) expect(await box.run(args)).toMatchObject({ exit: 0 })
  expect(await box.run(['lint', '--strict'])).toMatchObject({ exit: 0 })
  box.write('rotate.mdx', text.replace('| grep', '| head -1 | grep'))
  const { steps } = await box.json(commands.find(([name]) => name === 'run')!)
  expect(steps).toEqual({ write: 'passed', rotate: 'failed', look: 'locked' })
})
