// Stops the parser where emphasis, brackets or notes would keep it busy for long. Marks in code cost nothing.
import type { Construct, Effects, Event, Extension, ParseContext, TokenizeContext } from 'micromark-util-types'
import type { Processor } from 'unified'
import { MAX_NESTING, tooDeep } from '../../plan/limits.ts'
import { Pairs } from './nesting.ts'
import { ValueError } from '../../plan/template.ts'

/** The budget for one file. A step is one look at one event, and this many take the parser a few seconds. */
const MAX_EFFORT = 300_000_000
/** The parser copies and resolves all that is inside a span once more, which costs this many steps for each event. */
const STEPS_IN_SPAN = 20
/** Each mark makes the parser move its paragraph's events once, even if it pairs with nothing. */
const STEPS_TO_MOVE = 0.25
/** All that is in a `:::note` is parsed again as a document of its own. */
const STEPS_IN_NOTE = 400
/** Each `]` makes the parser look back as far as the last link, more than once. */
const STEPS_TO_LINK = 4
/** Reading one character takes as long as this many steps. */
const STEPS_TO_READ = 20
/** Ordinary text is read a few times over, as the parser tries one meaning after another. */
const FREE_READINGS = 8
const SPANS = new Set(['emphasis', 'strong', 'strikethrough', 'link', 'image'])
const UNPAIRED = new Set(['attentionSequence', 'strikethroughSequenceTemporary'])

const spent = new WeakMap<ParseContext, number>()
const metered = new WeakSet<Effects>()
const brackets = new WeakMap<TokenizeContext, Pairs>()

function spend(context: TokenizeContext, steps: number): void {
  const total = (spent.get(context.parser) ?? 0) + steps
  spent.set(context.parser, total)
  if (total <= MAX_EFFORT) return
  const line = context.events[0]?.[1].start.line ?? 1
  throw new ValueError(
    `The text from line ${line} has too many marks that are nested or unpaired, such as *, _, ~, [ or <.`,
  )
}

/** Each mark that may close a span makes the parser look back, at worst to the first event. */
function spendOnMarks(events: Event[], context: TokenizeContext): Event[] {
  let steps = 0
  events.forEach(([kind, token], index) => {
    if (kind === 'enter' && token._close && UNPAIRED.has(token.type)) steps += index
  })
  spend(context, steps)
  return events
}

/** The parser calls this with the inside of each span that it makes, from the innermost outwards. */
function checkSpan(events: Event[], context: TokenizeContext): Event[] {
  let depth = 1
  for (const [kind, { type }] of events) {
    if (SPANS.has(type)) depth += kind === 'enter' ? 1 : -1
    if (depth > MAX_NESTING) throw new ValueError(tooDeep())
  }
  spend(context, events.length * STEPS_IN_SPAN)
  return spendOnMarks(events, context)
}

/** A resolver for the construct that reads `:::note`. */
export function spendOnNote(events: Event[], context: TokenizeContext): Event[] {
  spend(context, events.length * STEPS_IN_NOTE)
  return events
}

/** This matches empty text, so that its resolver runs ahead of those of the constructs that match later. */
const beforePairing: Construct = { tokenize: (_, ok) => ok, resolveAll: spendOnMarks }

/** After each `<!--` or `](` that is never closed, the parser reads to the end and goes back. */
function spendOnReading(effects: Effects, context: TokenizeContext): void {
  if (metered.has(effects)) return
  metered.add(effects)
  const { consume } = effects
  const start = context.now().offset
  let count = 0
  effects.consume = (code) => {
    if (++count % 1000 === 0 && count > FREE_READINGS * (context.now().offset - start))
      spend(context, 1000 * STEPS_TO_READ)
    return consume(code)
  }
}

const angle: Construct = {
  tokenize(effects, _, nok) {
    spendOnReading(effects, this)
    return nok
  },
}

const mark: Construct = {
  tokenize(effects, _, nok) {
    spend(this, this.events.length * STEPS_TO_MOVE)
    return effects.attempt(beforePairing, nok, nok)
  },
}

const bracket: Construct = {
  tokenize(effects, _, nok) {
    spendOnReading(effects, this)
    return (code) => {
      const pairs = brackets.get(this) ?? new Pairs()
      brackets.set(this, pairs)
      if (code === codeOf(']')) {
        pairs.close('[')
        const lastLink = this.events.findLastIndex((event) => event[1].type === 'label')
        spend(this, (this.events.length - lastLink) * STEPS_TO_LINK)
      } else pairs.open('[')
      return nok(code)
    }
  },
}

function codeOf(sign: string): number {
  return sign.charCodeAt(0)
}

/** This plugin must come after GFM, since the parser tries the latest syntax first. */
export function limitEffort(this: Processor): void {
  const signs = { '*': mark, _: mark, '~': mark, '[': bracket, ']': bracket, '<': angle }
  const syntax: Extension = {
    text: Object.fromEntries(Object.entries(signs).map(([sign, construct]) => [codeOf(sign), construct])),
    insideSpan: { null: [{ resolveAll: checkSpan }] },
  }
  ;(this.data().micromarkExtensions ??= []).push(syntax)
}
