import type { Root } from 'mdast'
import { toString } from 'mdast-util-to-string'
import { checkText, MAX_STEPS } from '../plan/limits.ts'
import { folderOf, joinPath } from '../plan/paths.ts'
import { emptyPlan, stepsOf, type Plan } from '../plan/plan.ts'
import { ValueError } from '../plan/template.ts'
import { markUndeclaredSecrets } from '../secrets/sources.ts'
import { readBody } from './elements/body.ts'
import type { Scope } from './elements/scope.ts'
import { checkClosed } from './fences/fence.ts'
import { readPresets } from './front-matter/environment.ts'
import { readForeignFrontMatter, readFrontMatter } from './front-matter/front-matter.ts'
import { keepOpeningRule } from './front-matter/opening-rule.ts'
import { checkHostPaths } from './host-paths.ts'
import { lowerDialects } from './markdown/dialects.ts'
import { readPlain } from './markdown/steps.ts'
import { checkStrayGates } from './markdown/stray-gates.ts'
import { readVariables } from './markdown/variables.ts'
import { checkReferences } from './references.ts'
import type { Diagnostic } from './source/diagnostic.ts'
import { Source } from './source/source.ts'
import { rewriteOtherFences } from './syntax/other-fences.ts'
import { isElement, isMarkdownFile, namesComponent, nodesOf, readMarkdown, readMdx } from './syntax/tree.ts'

export interface ParsedRunbook {
  plan: Plan
  /** They are in the order of the text. If any is an error, the plan must not be run. */
  diagnostics: Diagnostic[]
  /** Each node that became part of the plan holds that part as `data.stepgate`. */
  tree: Root
}

/** Gives an included file's text. The path starts from the same folder as the runbook's own path. @throws ValueError */
export type ReadFile = (file: string) => string

interface Options {
  /** The plan of a stored run that is to be shown. */
  asRun?: Plan
  /** This takes the place of `readMdx`, and has to give the same tree. */
  readMdx?: typeof readMdx
}

interface Reading extends Options {
  readFile: ReadFile
  /** The files that include this one, outermost first. */
  chain: string[]
  count: { includes: number }
}

interface ParserError extends Error {
  line?: number
  column?: number
  ruleId?: string
  source?: string
}

/** These limits are far above real use. They stop a cycle through symbolic links, and includes that multiply. */
const MAX_INCLUDE_DEPTH = 16
const MAX_INCLUDES = 500

function fileTitle(file: string): string {
  return file.slice(file.lastIndexOf('/') + 1).replace(/\.[^.]*$/, '')
}

function readTree(source: Source, read = readMdx): Root {
  if (isMarkdownFile(source.file)) return readMarkdown(source.text)
  try {
    return read(source.text)
  } catch (error) {
    if (error instanceof ValueError) throw error
    const tree = readMarkdown(source.text)
    if (namesComponent(source.text)) {
      reportSyntaxError(source, error)
      readFrontMatter(source, tree)
      return { ...tree, children: tree.children.filter(({ type }) => type === 'heading' || type === 'yaml') }
    }
    source.warn({}, 'foreign', 'This is not MDX as we read it, so it is read as Markdown.', 'Rename it to end in .md.')
    return tree
  }
}

function includeFor(source: Source, reading: Reading): Scope['include'] {
  return (src) => {
    const file = joinPath(folderOf(source.file), src)
    const chain = [...reading.chain, joinPath('', source.file)]
    if (chain.includes(file))
      throw new ValueError(`These runbooks include each other: ${[...chain, file].join(' → ')}.`)
    if (chain.length > MAX_INCLUDE_DEPTH)
      throw new ValueError(`Includes are nested more than ${MAX_INCLUDE_DEPTH} deep.`)
    if (++reading.count.includes > MAX_INCLUDES)
      throw new ValueError(`A runbook may have ${MAX_INCLUDES} includes at most, nested ones counted.`)
    const included = parse(reading.readFile(file), file, { ...reading, chain })
    source.diagnostics.push(...included.diagnostics)
    const isSound = !included.diagnostics.some(({ severity }) => severity === 'error')
    if (isSound && included.plan.isPlain) throw new ValueError(`${file} has no <Step>.`)
    return included
  }
}

function readPlan(source: Source, tree: Root, reading: Reading): Plan {
  const nodes = [...nodesOf(tree)]
  const hasSteps = nodes
    .filter(isElement)
    .some(({ name, attributes }) =>
      (attributes.length ? /^(Step|Include|Choose|End|Guard)$/ : /^(Step|Include)$/).test(name ?? ''),
    )
  const { title, presets, envEntries, ...rest } = (hasSteps ? readFrontMatter : readForeignFrontMatter)(source, tree)
  const heading = toString(nodes.find(({ type }) => type === 'heading')).trim()
  const plan: Plan = { title: title ?? (heading || fileTitle(source.file)), ...rest, body: [] }
  if (hasSteps) {
    const read = (src: string): string => reading.readFile(joinPath(folderOf(source.file), src))
    readBody(source, tree, plan, { include: includeFor(source, reading), read })
  } else {
    lowerDialects(source, tree)
    readPlain(source, tree, plan, reading.asRun)
    checkStrayGates(source, tree, plan.body.length > 0)
  }
  if (stepsOf(plan.body).length > MAX_STEPS) throw new ValueError(`The runbook has more than ${MAX_STEPS} steps.`)
  if (plan.override) for (const step of stepsOf(plan.body)) step.override = plan.override
  checkReferences(source, plan)
  checkHostPaths(plan, envEntries)
  if (presets) plan.presets = readPresets(presets, plan)
  if (!reading.chain.length) markUndeclaredSecrets(plan)
  if (!hasSteps) {
    // This needs to know the secrets, and adds inputs that may go to a host.
    readVariables(plan)
    checkHostPaths(plan, [])
  }
  return plan
}

function noFiles(file: string): string {
  throw new ValueError(`${file} cannot be read from here.`)
}

/** Reads a runbook, and runs nothing in it. Never throws. */
export function parseRunbook(
  text: string,
  file: string,
  readFile: ReadFile = noFiles,
  options: Options = {},
): ParsedRunbook {
  return parse(text, file, { readFile, chain: [], count: { includes: 0 }, ...options })
}

function parse(text: string, file: string, reading: Reading): ParsedRunbook {
  let source = new Source(text, file)
  let tree: Root = { type: 'root', children: [] }
  let plan = emptyPlan(fileTitle(file))
  try {
    checkText(text)
    const clean = keepOpeningRule(text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n'))
    source = new Source(isMarkdownFile(file) ? rewriteOtherFences(clean) : clean, file)
    tree = readTree(source, reading.readMdx)
    plan = readPlan(source, tree, reading)
  } catch (error) {
    const { message } = error as Error
    const remedy = 'Look for lists, quotes or tags that are nested very deeply.'
    if (error instanceof ValueError) source.error({}, 'limit', message, 'Split it into smaller, simpler files.')
    else source.error({}, 'syntax', `The file could not be read: ${message}.`, remedy)
  }
  const rank = ({ place }: Diagnostic): string => (place.file === file ? '' : place.file)
  const distinct = new Map(source.diagnostics.map((diagnostic) => [JSON.stringify(diagnostic), diagnostic]))
  const diagnostics = [...distinct.values()].sort(
    (a, b) => rank(a).localeCompare(rank(b)) || a.place.line - b.place.line || a.place.column - b.place.column,
  )
  return { plan, diagnostics, tree }
}

function remedyFor({ message, ruleId, source }: ParserError): string {
  if (message.includes('`!`')) return 'Write a comment as {/* text */}.'
  if (ruleId === 'end-tag-mismatch' || /closing (tag|slash)/.test(message)) {
    return 'Give each tag its closing tag, on a line of its own, and close every fence between the two.'
  }
  if (source?.includes('mdxjs-esm')) return 'Start the line with a word other than "import" or "export".'
  return 'Put text that holds "<" or "{" in `backticks`, and the value of an attribute in "quotes".'
}

/** Reports why the text is not MDX, and any open fence: that is often the cause, far from where the parser stopped. */
function reportSyntaxError(source: Source, thrown: unknown): void {
  const error = thrown as ParserError
  // For a tag that is never closed, the place is only in the message.
  const [, line = 1, column = 1] = /\((\d+):(\d+)-\d+:\d+\)/.exec(error.message) ?? []
  const place = { file: source.file, line: error.line ?? Number(line), column: error.column ?? Number(column) }
  source.error(place, 'syntax', `${error.message}.`, remedyFor(error))
  for (const node of nodesOf(readMarkdown(source.text))) if (node.type === 'code') checkClosed(source, node)
}
