// No list of warning words is complete. So a sentence that hands over to a block also has to read as a plain instruction.

const VERBS = new Set(
  `access activate add adjust allow annotate append apply approve archive assign attach automate back begin bind bootstrap bring
  build bump call capture change check choose clean clear clone close collect commit compare compile complete configure
  confirm connect continue convert copy cordon create decode decrypt define delete demote deploy describe detach determine
  disable display do download drain drop dump edit empty enable encrypt ensure enter evict examine execute expand export
  expose extend extract fail fetch fill find finish flush follow format free generate get give go grant identify import
  increase initialise initialize insert inspect install invoke issue join keep kill label launch let let's link list load
  locate lock log look lower make mark merge migrate modify monitor mount move note obtain open paste patch pause perform
  pick ping point prepare print proceed promote provision prune publish pull purge push put query raise read reboot rebuild
  reconfigure record recreate redeploy reduce refresh regenerate register reinstall release reload remember remove rename
  renew replace request rerun reset resize restart restore resume retrieve review revoke roll rotate run save scale scan
  schedule see select send set shut sign snapshot source specify start stop store submit suspend swap switch sync tag take
  target tell test touch transfer trigger truncate turn type uncordon uninstall unlock unmount unpack unset untar unzip update
  upgrade upload use validate verify view wait warm watch wipe write`.split(/\s+/),
)
const anyOf = (...patterns: RegExp[]): string => patterns.map(({ source }) => source).join('|')

/** Matches what may stand before an instruction: its number, its place in the order, its purpose or its folder. */
const OPENER = new RegExp(
  `^(?:[\\W\\d]+|step \\d+|(?:${anyOf(
    /\w+(?<!app|supp|rep|on)ly|warning|caution|important|note(?=\W\W)/,
    /and|so|also|just|please|first|second|third|next|now|then|afterwards?|at last/,
    /to \w+ [^,:]*(?=[,:])|in order to [^,]*|don't forget to/,
    /(?:after|once|when|before|while) (?!\d)[^,]*(?=,)|if (?:all|every)[^,]*/,
    /(?:in|from) [^,]*(?:directory|folder|terminal|repository)/,
    /(?:you|we)(?:'ll| will| can| must| should)?(?: (?:need|have|want) to| are ready to)?/,
  )})\\b)`,
)
/** Matches a sentence that says what the block does, or that is only a purpose or a label. */
const DESCRIBES = new RegExp(
  anyOf(
    /^(?:this|these|the following)(?: \w+)? (?:will|(?!is|was)\w+s)\b/,
    /^the (?:\w+ )?(?:commands?|steps?) (?:is|are|to|below)/,
    /^(?:commands?)?\W*$|^X\b/,
  ),
)
/** Matches a question, or a state or a place that the rest of the sentence depends on. */
const SETS_TERMS = new RegExp(
  anyOf(
    /\?$|→|\b(?:later|tempt\w+|refrain|not safe|used to)\b/,
    /^\W*(?:failing|provided|providing|given|supposing|where|upon|except|until|after \d|next (?:\w+day|week|month))/,
    /^\W*(?:with|without|under|during|on|for)\b(?! (?:this|that|it|good|the next)\b)/,
  ),
)

function isInstruction(sentence: string): boolean {
  let rest = sentence
  for (let opener; (opener = OPENER.exec(rest)?.[0]);) rest = rest.slice(opener.length)
  return VERBS.has(/^[\w']+/.exec(rest.replace(/^re-/, ''))?.[0] ?? '') || DESCRIBES.test(rest)
}

/** @param sentences Those of the paragraph above a block. */
export function doubtOfInstruction(sentences: string[]): string | undefined {
  const lower = sentences.map((sentence) => sentence.replace(/\b(?!X\b)\w+/g, (word) => word.toLowerCase()))
  const terms = lower
    .slice(-2)
    .findLastIndex(
      (sentence, at, two) => (at === two.length - 1 || sentence.endsWith('?')) && SETS_TERMS.test(sentence),
    )
  const isUnclear = sentences.at(-1)?.endsWith(':') && !lower.some(isInstruction)
  const sentence = terms < 0 ? isUnclear && sentences.at(-1) : sentences.slice(-2)[terms]
  return sentence ? `The text that leads to it does not simply say to run it ("${sentence.slice(0, 60)}").` : undefined
}

/** Whether a label is one word that neither instructs nor introduces, as the name of a tool or a site is. */
export function isMereName(label: string): boolean {
  const word = label.toLowerCase().replace(/:$/, '')
  return (
    /^[a-z][\w-]*$/.test(word) &&
    !isInstruction(word) &&
    !/^(steps?|procedure|action|warning|important)$|(tion|ing|s)$/.test(word)
  )
}
