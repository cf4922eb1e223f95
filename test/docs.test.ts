// The manual's examples, taken from its text.
import { execSync } from 'node:child_process'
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
    parseRunbook(
      /<Step|^##? /.test(text) ? text : step('a', sh('true'), text),
      `${page}x`,
      () => '',
    ).diagnostics.filter(({ severity }) => severity === 'error'),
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

test('the tutorial goes as it says, from the wiki page to a runbook whose gates all close', async () => {
  const box = sandbox()
  const page = 'docs/start/tutorial.md'
  const [wiki, runbook, block] = fencesIn(page, /^mdx?$/) as [string, string, string]
  const [setup, ...lines] = fencesIn(page, /^sh$/).flatMap((code) => code.split('\n'))
  execSync(setup!, { cwd: box.work })
  box.write('release.md', wiki)
  const mended = runbook.replace('tga', 'tag')
  /** What the reader saves after the command that starts with these words. */
  const edits = [
    ['convert', runbook],
    ['run release.mdx --yes --input VERSION=1.0.0', mended],
    ['expect', mended.replace(/<\/Step>$/, () => `${block}\n\n</Step>`)],
  ] as const
  const said = []
  for (const line of lines) {
    const [command, exit = 0] = line.replace('stepgate ', '').split(/ +# exits /)
    const result = await box.run(command!.split(' '))
    expect(result, line).toMatchObject({ exit: Number(exit) })
    said.push(result.stdout)
    for (const [words, text] of edits) if (command!.startsWith(words)) box.write('release.mdx', text)
  }
  expect(said).toEqual(
    expect.arrayContaining([`${block}\n`, expect.stringContaining('still passes when git prints nothing')]),
  )
  expect(String(execSync('git tag', { cwd: box.work }))).toBe('1.0.0\n1.0.1\n')
})
