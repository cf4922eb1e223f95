// Decides what a code block of plain Markdown is: commands, perhaps commands, or something that is only shown.
import type { Code } from 'mdast'
import { hasCommand } from '../fences/options.ts'
import type { Info } from './info.ts'
import { guessInterpreterOf, namedInterpreterOf } from './interpreters.ts'
import { likenessOf, looksLikeOutput } from './likeness.ts'
import type { Line } from './prompts.ts'
import { type Habits, startsOf, type Transcript, transcriptOf } from './transcript.ts'

export interface Commands {
  transcript: Line[]
  /** Why the block may not be meant to run. */
  doubt?: string
  /** The program that the block was written for, if that is not bash. */
  interpreter?: string
}

interface Surroundings {
  habits: Habits
  /** The paragraph or title just above the block. */
  leadIn: string
}

/** Labels that say only that a block has no colours. */
const TEXT_LABELS = ['text', 'txt', 'plain', 'plaintext', 'none', 'nohighlight', 'no-highlight']
const LAST_WORDS = 160
const ASKS_TO_RUN = /\b(run(ning)?|execut(e|ing)|commands?|type|enter|issue|invoke|output of)\b/i
const SHOWS_OUTPUT =
  /\b(outputs?|results?|responses?|errors?|messages?|logs?|prints?|returns?)\b|looks? (\w+ )?like|(should|will|may|might|'ll) (see|get)|similar to/i
const SHOWS_FILE =
  /^[\w.~-]*[/.][\w./-]+:?$|\b(contents?|containing|save (it|this|the following)|create (a|the|this) (\w+ )?(file|script))\b/i
const NAMES_SCRIPT = /\bscript\b|\s[~.]?\/[\w.]+\/|\w\.sh\b/i

/** Returns the block's commands, or else the reason why it is only shown. */
export function readBlock(block: Code, info: Info, { habits, leadIn }: Surroundings): Commands | string {
  if (info.isExcluded) return 'it is marked not to run'
  if (!block.value.trim()) return 'it is empty'
  if (info.lang === 'zx' || hasCommand(info.options)) return { transcript: [{ text: block.value, isSample: false }] }
  const isText = TEXT_LABELS.includes(info.label)
  if (!info.lang && info.label && !isText) return `it is labelled ${info.label}`

  const lines = block.value.split('\n')
  const named = namedInterpreterOf(block.value.trimStart().split('\n'), info.interpreter)
  const interpreter = named ?? guessInterpreterOf(lines)
  if (interpreter && !info.lang) return `it is for ${interpreter}`
  const title = info.options.find(({ name }) => name === 'title')?.value ?? ''
  const sentence = `${leadIn
    .trim()
    .slice(-LAST_WORDS)
    .split(/[.!?]\s+(?=\S)/)
    .at(-1)} ${title}`.trim()
  const isScriptFile =
    block.value.startsWith('#!') &&
    (SHOWS_FILE.test(sentence) || (NAMES_SCRIPT.test(leadIn) && !/^(\w+ ){0,2}(run|execute)\b/i.test(sentence)))
  const asFile = isScriptFile ? 'It looks like the text of a script file.' : undefined
  if (interpreter) {
    const doubt = named ? asFile : `It looks meant for ${interpreter}.`
    return { transcript: lines.map((text) => ({ text, isSample: false })), interpreter, doubt }
  }

  const read = transcriptOf(lines, habits, info)
  const commands = read.lines.flatMap(({ text, isSample }) => (isSample ? [] : text))
  if (!commands.join('').trim()) return 'it is empty'
  const verdict = judge(startsOf(commands), read, sentence, habits)
  if (info.lang) {
    if (verdict !== 'output') return { transcript: read.lines, doubt: read.doubt ?? asFile }
    if (
      !info.isMeant &&
      commands.every((line) => likenessOf(line, habits.programs) === 'no') &&
      SHOWS_OUTPUT.test(sentence)
    )
      return 'it is sample output'
    return { transcript: read.lines, doubt: 'It looks like sample output, or the text of a file.' }
  }
  if (isText && (!read.hasPrompts || read.doubt || SHOWS_OUTPUT.test(title))) return `it is labelled ${info.label}`
  if (verdict !== 'commands' || isScriptFile) return 'it has no label, and does not look like commands'
  const doubt = `It looks like commands, but ${isText ? `is labelled ${info.label}` : 'has no label'}.`
  return { transcript: read.lines, doubt: [doubt, read.doubt].filter(Boolean).join(' ') }
}

/** @param sentence The sentence that leads in to the block. */
function judge(
  starts: string[],
  read: Transcript,
  sentence: string,
  { programs }: Habits,
): 'commands' | 'output' | 'unclear' {
  const likenesses = starts.map((line) => likenessOf(line, programs))
  const [first = ''] = starts
  const asksToRun = ASKS_TO_RUN.test(sentence)
  const isAnnounced = !asksToRun && (SHOWS_OUTPUT.test(sentence) || SHOWS_FILE.test(sentence))
  if (read.hasPrompts && (!read.doubt || !isAnnounced))
    return likenesses[0] === 'no' && !read.lines.some(({ host }) => host) && looksLikeProse(first)
      ? 'output'
      : 'commands'
  if (
    looksLikeOutput(first) ||
    (/^[[{]$/.test(first.trim()) && read.lines.some(({ text }) => /^\s*"[^"]*":/.test(text)))
  )
    return likenesses.includes('yes') && asksToRun ? 'commands' : 'output'
  if (likenesses[0] === 'yes' || (likenesses.includes('yes') && !likenesses.includes('no'))) return 'commands'
  if (!starts.length) return 'unclear'
  if (
    !likenesses.includes('yes') &&
    (likenesses[0] === 'no' ? isAnnounced || looksLikeProse(first) : isAnnounced && /output/i.test(sentence))
  )
    return 'output'
  // The lines of a configuration file are often indented under its first.
  const isPhrase = /^\s*[^\s=]+ +\S/.test(first) && starts.every((line) => line.search(/\S/) <= first.search(/\S/))
  return likenesses[0] === 'maybe' && (asksToRun || (isPhrase && !isAnnounced && !likenesses.includes('no')))
    ? 'commands'
    : 'unclear'
}

function looksLikeProse(line: string): boolean {
  return /^\s*[A-Z][a-z]+( [a-z]+){2}/.test(line)
}
