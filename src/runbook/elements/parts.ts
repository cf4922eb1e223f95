import type { Code, Nodes } from 'mdast'
import type { Part } from '../../plan/plan.ts'
import { readCell } from '../fences/cell.ts'
import { readExpectation } from '../fences/expectation.ts'
import { checkNearMisses, checkShown, intendedLabel, kindOf } from '../fences/fence.ts'
import { optionsOf } from '../fences/options.ts'
import { checkTypography } from '../fences/typography.ts'
import { childrenOf, type Element } from '../syntax/tree.ts'
import { readApproval } from './approval.ts'
import { readAttributes } from './attributes.ts'
import { isComment } from './markup.ts'
import type { OpenStep, Scope } from './scope.ts'

/** Labels of fences that nobody would take for commands. */
const SAMPLE_LABELS = ['text', 'txt', 'plaintext', 'output', 'log', 'json', 'yaml', 'yml', 'toml', 'ini', 'diff']
const BLOCKS = ['paragraph', 'heading', 'code', 'tableCell', 'break']

function addPart(node: Nodes, part: Part, { step }: OpenStep, { prose }: Scope): void {
  node.data = Object.assign(node.data ?? {}, { stepgate: part })
  prose.skip(node)
  step.prose.push(prose.take())
  step.parts.push(part)
}

export function textInside(node: Nodes): string {
  if (isComment(node)) return ''
  const own = 'value' in node ? node.value : 'alt' in node ? (node.alt ?? '') : ''
  return own + childrenOf(node).map(textInside).join('') + (BLOCKS.includes(node.type) ? '\n' : '')
}

export function readConfirmation(element: Element, scope: Scope): void {
  const { source, open, barsParts } = scope
  const tag = `<${element.name}>`
  const isApproval = element.name === 'Approve'
  const attributes = readAttributes(source, element, isApproval ? ['signers', 'count'] : [])
  const approval = isApproval ? readApproval(element, attributes, scope) : undefined
  const text = textInside(element).trim()
  if (text === '') {
    const reason = `Expected what the person is to ${isApproval ? 'approve' : 'confirm'}, but ${tag} is empty.`
    source.error(element, 'empty-confirm', reason, `Write it between ${tag} and </${element.name}>.`)
  }
  if (open && !barsParts)
    addPart(element, { kind: 'confirmation', text, approval, place: source.place(element) }, open, scope)
  else {
    const reason = `Expected ${tag} in a step, but found it ${open ? `inside ${barsParts}` : 'outside any'}.`
    source.error(element, 'misplaced', reason, 'Move it straight into a <Step>.')
  }
  scope.readChildren(element, { ...scope, barsSteps: tag, barsParts: tag })
}

export function addExpectation(
  fence: Code,
  { lastCell, lastShown }: Partial<OpenStep>,
  { source, prose }: Pick<Scope, 'source' | 'prose'>,
): void {
  const expectation = readExpectation(source, fence)
  fence.data = { ...fence.data, stepgate: expectation }
  prose.skip(fence)
  if (lastShown) {
    const reason = `This expect follows the fence on line ${source.place(lastShown).line}, which is only shown.`
    const remedy = 'Move the expect straight under the cell that it judges, or make that fence a cell.'
    const isSample = lastCell && SAMPLE_LABELS.includes(lastShown.lang ?? '')
    source[isSample ? 'warn' : 'error'](fence, 'stray-expect', reason, remedy)
  } else if (!lastCell) {
    const reason = 'Expected a cell above this expect in its step, but found none.'
    source.error(fence, 'stray-expect', reason, 'Move it under the sh or zx fence that it judges.')
  }
  if (lastCell?.evidence) {
    const remedy = 'Make the cell above a check, with "verify" in the place of "evidence".'
    source.error(fence, 'stray-expect', 'Evidence is never judged, so it takes no expect.', remedy)
  }
  if (lastCell && !lastCell.tty && optionsOf(source, fence).some(({ name }) => name === 'tty')) {
    const reason = '"tty" here would also change what the cell’s capture or earlier blocks read.'
    const isRead = lastCell.expectations.length > 0 || lastCell.capture !== undefined
    if (isRead) source.error(fence, 'fence-option', reason, 'Move it to the cell, if that is meant.')
    lastCell.tty = true
  }
  if (lastCell?.tty && expectation.stream === 'stderr') {
    const reason = 'With "tty" both streams count as stdout, so stderr is always empty.'
    source.error(fence, 'fence-option', reason, 'Remove stream=stderr here, or "tty".')
  }
  lastCell?.expectations.push(expectation)
}

function readShown(fence: Code, { source, open, isInBranch }: Scope): void {
  const meant = intendedLabel(fence.lang ?? '')
  if (open && meant) {
    const reason = `A fence labelled "${fence.lang}" looks meant to run or judge, but would only be shown.`
    source.error(fence, 'fence-label', reason, `Label it "${meant}", or add "norun".`)
  } else if (isInBranch && !open && meant && meant !== 'expect') {
    const reason = 'This fence is outside any step, so the run would pass it by without running it.'
    source.error(fence, 'misplaced', reason, 'Put it in a <Step>, or add "norun".')
  } else if (meant === 'expect') {
    const reason = 'Expected this expect under a cell in a step, but found it outside any step.'
    source.error(fence, 'stray-expect', reason, 'Move it into the step, above </Step>, or add "norun".')
  } else {
    checkShown(source, fence, open ? 'Label it sh or zx, or add "norun".' : 'Move it into a <Step>, or add "norun".')
    if (open && fence.value.trim() === '') {
      source.warn(fence, 'empty-cell', 'This fence is empty.', 'Start its text on the line below the label.')
    }
  }
}

export function readFence(fence: Code, scope: Scope): void {
  const { source, open, barsParts } = scope
  const kind = kindOf(source, fence)
  if (!open || kind === 'norun' || kind === 'shown') {
    if (kind !== 'norun') readShown(fence, scope)
    else if (fence.lang !== 'expect') checkNearMisses(source, fence)
    if (open && fence.lang !== 'expect' && (!open.lastShown || !SAMPLE_LABELS.includes(fence.lang ?? ''))) {
      open.lastShown = fence
    }
  } else if (barsParts) {
    const reason = `A fence labelled "${fence.lang}" cannot run or judge inside ${barsParts}.`
    source.error(fence, 'misplaced', reason, 'Move it out, or add "norun".')
  } else if (kind === 'expect') addExpectation(fence, open, scope)
  else {
    open.lastCell = readCell(source, fence)
    checkTypography(source, open.lastCell, false)
    open.lastShown = undefined
    addPart(fence, open.lastCell, open, scope)
  }
}
