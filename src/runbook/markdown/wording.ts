// Finds the English words by which a heading or a sentence says that its commands are not for every reader, every time.
// Each function gives a reason that quotes them.
import { doubtOfInstruction } from './instructions.ts'

type Sign = [pattern: RegExp, meaning: string]

/** These patterns look only at the end of a long text, which keeps them quick. */
const MOST_READ = 600
const anyOf = (words: string): string => `(?:${words.replace(/\n\s*/g, '')})`
const pattern = (words: string): RegExp => new RegExp(String.raw`(?<![\w'-])${anyOf(words)}(?![\w-])`, 'i')
const sign = (meaning: string, words: string): Sign => [pattern(words), meaning]
const START = String.raw`(?<=^[\W\d]*|^\W*(?:note|warning|important|but|however|and|then)\W+)`

const PLATFORM = anyOf(String.raw`
  ubuntu|debian|centos|rhel|red ?hat|fedora|suse|sles|opensuse|alpine|arch linux|rocky|alma ?linux|amazon linux|freebsd|
  linux|mac ?os|os ?x|mac|windows|wsl|homebrew|aws|eks|gcp|gke|azure|aks|openshift|minikube|bare.metal|on.prem\w*|
  arm64|amd64|x86\w*|staging|production|prod|dev|development|el\d+`)
const ALL_IS_WELL = anyOf(String.raw`
  (?:all|everything|it|that|this|things) (?:is |are |looks? |goes |went )(?:well|good|fine|ok\w*|right|correct)|
  successful|(?:[\w-]+ ){1,3}(?:succeeds|succeeded|(?:is|was) successful)`)
const LOOKS = anyOf(String.raw`
  check|see|verify|view|list|find|get|monitor|watch|confirm|inspect|determine|tell|observe|follow|look|test|validate|
  identify|show|display|obtain|retrieve|know|query|review|examine|ask|track|wait`)
const UNDOES = anyOf(String.raw`
  remove|delete|uninstall|disable|undo|revert|reset|restore|roll ?back|destroy|tear down|clean ?up|force|skip|bypass|
  cancel|abort|purge|wipe|work around|fix|resolve|recover|repair|debug|troubleshoot|override|start over|stop`)
const ACTS = anyOf(String.raw`
  install|stop|start|restart|reboot|shut|upgrade|update|create|copy|edit|enable|disable|pull|add|remove|delete|apply|kill|mount`)
const MACHINE = anyOf(String.raw`
  nodes?|hosts?|servers?|machines?|vms?|instances?|containers?|pods?|primary|standby|replicas?|masters?|workers?|
  leader|members?|bastion|jump ?(?:host|box)|controllers?|clients?|peers?|appliance|device|box|[a-z][a-z-]*-?\d+(?!\.?\d)`)
const SOME_WORDS = String.raw`(?:[\w<>-]+ ){0,4}`
const IF = String.raw`(?<!\b(?:${LOOKS}\w*|out|even|as) )if(?! ${ALL_IS_WELL})`
const [CONDITIONAL, ALTERNATIVE, ONE_WAY] = [
  'makes it conditional',
  'makes it an alternative',
  'is for one system or way among several',
]

const WARNING = sign(
  'warns against it',
  String.raw`(?:do not|don't|never|must not|should not|shouldn't|avoid|no need to) (?:ever )?(?:run|use|do|exec|try|perform|follow)\w*|
    dangerous|under no circumstances|must not be (?:run|used)|at your own risk|(?:not recommended|discouraged|deprecated|obsolete|untested)(?! \w)|
    (?:with|use) (?:extreme )?(?:caution|care)|no longer (?:needed|necessary|required|works)`,
)
const ELSEWHERE = sign(
  'says that it runs elsewhere',
  String.raw`${START}(?:on|from|in|inside|within) ${SOME_WORDS}(?:${MACHINE}|X(?=[,:]))(?=[,:]|$| run| execute)|
    (?<=\b(?:run|execute|perform|repeat|do)\b.{0,40})(?:(?:on|from|inside) ${SOME_WORDS}${MACHINE}|on X)|
    (?<=(?:^[\W\d]*|\b(?:and|now|then|first,?|next,?|must|should|need to) )${ACTS}\b.{0,80})on (?:each|every|all|any|both|the (?:source|target|new|old|other|remote)) ${SOME_WORDS}${MACHINE}|
    as (?:the )?(?:root|superuser|[\w-]+ user|user [\w-]+)`,
)
const ENDS_THE_WAY = sign(
  'may end the procedure, or divides it',
  String.raw`stop here|you(?: are|'re) (?:done|finished)|(?:one|either|any) of [\w ]{0,20}(?:sections|procedures)`,
)
/** A sentence with one of these sets the terms for all that follows it, and not only for the next block. */
const LASTING: Sign[] = [
  WARNING,
  sign(
    'makes it a last resort',
    String.raw`last.resort|all else|nuclear|emergency|break.glass|worst.case|work.?arounds?|plan b|contingency|fallback(?=\W*$)`,
  ),
  sign(
    ALTERNATIVE,
    String.raw`alternat\w+|${START}(?:or|otherwise|else|instead)|one of (?:the following|these)|
    (?:another|other|two|three|several|multiple|different) (?:ways?|options?|methods?|approach\w*)|
    (?:option|method|approach|scenario|case|variant|way) (?:\d+|[a-d]|one|two|three)`,
  ),
  sign(
    ONE_WAY,
    String.raw`${START}(?:on|for|in|with|under|using) (?:[\w/-]+,? ){0,3}${PLATFORM}|${PLATFORM}(?:[\w ./()-]{0,20}only|.based| users)|
    ^\W*(?:[\w.-]+[ /,]+){0,2}${PLATFORM}(?=[\d ./,()-]*(?:${PLATFORM}[\d ./,()-]*)*:?$)|^(?:using|with|via) [\w -]{1,24}:?$`,
  ),
  ELSEWHERE,
]
const LASTING_CONDITION = sign(
  CONDITIONAL,
  String.raw`${START}(?:${IF}|unless|should|sometimes|assuming|in (?:the )?(?:case|event)|
  when(?:ever)?(?! (?:[\w-]+ ){0,5}(?:ready|done|complete\w*|finish\w*|prompted|up|running|healthy|reaches))|
  for (?:\S+ ){1,4}(?:that|which|where))|in (?:this|that|such|some|rare|those|these) (?:an? )?(?:cases?|situations?)|
  only (?:if|when|for|on|needed|required|necessary|applies)|optional\w*|(?<!(?:not|n't|never) )skip (?:this|these)`,
)
/** These count only in the sentence that leads to a block. */
const NEAR: Sign[] = [
  sign(
    'warns against something',
    String.raw`(?:do not|don't|never)(?! (?:forget|skip|worry|omit))|must not|should not|shouldn't|data loss|be careful|^\W*(?:wrong|bad):`,
  ),
  sign(
    ALTERNATIVE,
    String.raw`instead|otherwise|either|equivalent\w*|depend(?:ing|s on)|whichever|similarly|(?:can|could) also`,
  ),
]
const NEAR_CONDITION = sign(
  CONDITIONAL,
  String.raw`${IF}|unless|in (?:the )?(?:case(?! (?:some|any)thing)|event)|(?:as|when|where) (?:needed|necessary|required|applicable)`,
)
/** These say nothing against a command that only looks. */
const OF_CHANGES: Sign[] = [
  sign(
    'makes it an example',
    String.raw`examples?|e\.g\b|for instance|such as:|something like|^\W*(?:syntax|usage)|sample commands?`,
  ),
  sign('says that it is to be repeated', String.raw`for (?:each|every)|repeat`),
]
const CHOICE = sign(
  'leaves it to the reader',
  String.raw`(?:you|we|one|users?) (?:may|might|could|can (?!safely)(?:\w+ )?(?:choose|pick|change|${UNDOES}))|(?:can|may) be used|consider|${START}try|
  feel free|possible to|${START}(?:in order )?to ${UNDOES}`,
)
const IN_HEADINGS: Sign[] = [
  sign(ONE_WAY, String.raw`^(?:using|via|with|from|for|on) .+|without|manual(?:ly)?|advanced|legacy`),
  sign(
    'may not be a part of every run',
    String.raw`mitigat\w+|remed\w+|resolution|solutions?|(?<!the )fix(?:es|ing)?|abort|factory reset|danger|stuck|not to|mistakes|disabled\W|draft|archive$|old procedure|tabset|causes?|symptoms?|(?:error|problem|issue)s?:|
    clean(?:ing)?[ -]?up|tear(?:ing)?[ -]?down|tips?|(?:useful|other|additional|common|related) \w+|appendix|reference|
    cheat ?sheet|next steps|escalat\w+|.*\?$`,
  ),
]
const AFTERWORDS: Sign[] = [
  sign(
    'limits it',
    String.raw`(?:do not|don't|never|only) (?:run|use|do|execute) (?:this|that|these|it|the above)|(?<!(?:not|n't|never) )skip (?:this|that|the above)|
    (?:this|that|the above|these)(?: \w+)? (?:is|are) (?:only|optional|not (?:needed|required|necessary))|
    (?:run|use|do) (?:this|that|it)(?: \w+)? only|must not be (?:run|used)|for illustration`,
  ),
  sign(ALTERNATIVE, String.raw`^\W*(?:or|alternatively)`),
  [/^\{: *\.(?!no-?copy|copy|highlight|language)[\w-]+/, 'gives it a class whose meaning is not known'],
]
export const NAMES_A_PLATFORM = pattern(PLATFORM)
const ASKS_TO_EDIT = pattern(String.raw`(?:replac|substitut|chang|adjust)\w* .{0,80}\b(?:yours?|actual|appropriate)`)
const LOGIN = pattern(String.raw`
  ssh(?:ing)? (?:in ?to|on ?to|to)|(?:via|over|through|using) ssh|(?:exec|shell) (?:in ?to|on)|
  (?:log(?:ging)? ?(?:in|on)|connect|switch over|hop|jump)(?: ?to| on) ${SOME_WORDS}${MACHINE}|
  (?:become|switch to) (?:the )?(?:root|[\w-]+ user)`)
const LOGOUT = pattern(String.raw`
  log(?:ging)? ?(?:out|off)|disconnect|exit (?:from |out of )?the|(?:on|from|to) (?:your|the) (?:own )?(?:local|laptop|workstation)`)

function plain(text: string): string {
  return text.slice(-MOST_READ).replaceAll('’', "'").replace(/\s+/g, ' ').trim()
}

function sentencesOf(text: string): string[] {
  return plain(text).split(/(?<=[.!?])(?<!e\.g\.|i\.e\.|^\W*\d+\.) (?=\S)/)
}

function reasonIn(texts: string[], signs: Sign[], subject: string): string | undefined {
  for (const [sign, meaning] of signs) {
    const words = texts.map((text) => sign.exec(text)?.[0]).find(Boolean)
    if (words) return `${subject} ${meaning} ("${words}").`
  }
  return undefined
}

const LEAD = 'The text that leads to it'

/** With `isExpected`, the reader has come here because something holds, so a condition says nothing new. */
export function lastingDoubtOf(text: string, isExpected: boolean): string | undefined {
  return reasonIn(sentencesOf(text), isExpected ? LASTING : [...LASTING, LASTING_CONDITION], LEAD)
}

/** The doubt that the text's last sentence raises about the one block or list that it leads to. */
export function nearDoubtOf(text: string, isExpected: boolean, onlyLooks = false): string | undefined {
  const signs = [
    NEAR,
    isExpected ? [] : [NEAR_CONDITION],
    onlyLooks ? [] : OF_CHANGES,
    onlyLooks || isExpected ? [] : [CHOICE],
  ]
  const sentences = sentencesOf(text)
  const last = sentences.at(-1) ?? ''
  // What stands in parentheses explains, unless it is a condition of its own.
  const reason = reasonIn([last.replace(/(?<!^)\((?!if|only)[^()]*\)/gi, '')], signs.flat(), LEAD)
  return reason ?? (onlyLooks || isExpected ? undefined : doubtOfInstruction(sentences))
}

/** The doubt that a paragraph raises about the whole rest of the page. An introduction speaks for all of it. */
export function doubtOfRest(text: string, isIntroduction: boolean): string | undefined {
  const sentences = sentencesOf(text)
  const ofPage = sentences.filter((sentence) => isIntroduction && /\b(this \w+|everything|all|these)\b/i.test(sentence))
  const conditional = /\b(if|of)\b/i.test(text) ? sentences : []
  return (
    reasonIn(ofPage, [WARNING, ELSEWHERE], 'The introduction') ??
    reasonIn(conditional, [ENDS_THE_WAY], 'An earlier sentence')
  )
}

export function doubtOfComments(comments: string[]): string | undefined {
  return reasonIn(comments.flatMap(sentencesOf), [...LASTING, LASTING_CONDITION], 'A comment in it')
}

export function doubtOfHeading(text: string): string | undefined {
  const words = plain(text).replace(/^\W*(?:(?:step|phase|part) )?[\d.]+\W*/i, '')
  return reasonIn(
    [words],
    [...LASTING, LASTING_CONDITION, ...NEAR, NEAR_CONDITION, ...OF_CHANGES, CHOICE, ...IN_HEADINGS],
    'A heading above it',
  )
}

/** Looks in the text that follows a block, for a sentence which takes it back. */
export function doubtOfAfterword(text: string): string | undefined {
  // A sentence that ends in a colon speaks of the next block.
  const own = plain(text.slice(0, MOST_READ)).replace(/(?<=^|[.!?] )(?!\W*(or|alternatively)\b)[^.!?]*:$/i, '')
  return reasonIn([own], AFTERWORDS, 'The text after it')
}

export function asksToEdit(text: string): boolean {
  return ASKS_TO_EDIT.test(plain(text))
}

/** The sentences of this paragraph that speak of the steps below it. */
export function governingIn(text: string): string {
  const governs = /:$|\b(following|below|(these|this|the next) (\w+ )?(steps?|section|commands?|procedure|part))\b/i
  return sentencesOf(text)
    .filter((sentence) => governs.test(sentence))
    .join(' ')
}

/** The words by which this text sends the reader to another machine or user, or `null` if it calls them back. */
export function loginIn(text: string): string | null | undefined {
  const words = plain(text)
  return LOGIN.exec(words)?.[0] ?? (LOGOUT.test(words) ? null : undefined)
}
