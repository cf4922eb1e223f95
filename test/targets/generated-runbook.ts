// Generated runbooks whose every action, rollback and repayment writes down the target that it really saw.
import * as fc from 'fast-check'
import { approve } from '../support/approvers.ts'
import { book, sh, step, tag } from '../support/runbook.ts'

/** What the operator has chosen: by an input, in the runbook's text, in the shell, and in kubectl's file. */
export interface Target {
  cluster: string
  edition: number
  profile: string
  context: string
}

/** The ways in which a cell comes by its target: the word in its code, and what that has to be. */
const AIMS = {
  input: ['$CLUSTER', ({ cluster }) => cluster],
  from: ['$DB', ({ cluster }) => `db.${cluster}`],
  baseline: ['$BASELINE', ({ cluster }) => `baseline.${cluster}`],
  collected: ['$FOUND', ({ cluster }) => `{x:${cluster},y:null}`],
  include: ['$PLACE', ({ cluster }) => `in.${cluster}`],
  // The cell names nothing, and the program finds its target in the environment.
  environment: ['-', () => '-'],
  script: ['unnamed', ({ cluster }) => cluster],
  program: ['unnamed', ({ cluster }) => cluster],
  secret: ['${KEY%-*}', ({ cluster }) => `key.db.${cluster}`],
} satisfies Record<string, [string, (target: Target) => string]>

export const shapes = fc.record({
  hasEnv: fc.constantFrom(true, true, false),
  hasApproval: fc.constantFrom(true, false),
  blocks: fc.array(
    fc.record({
      aim: fc.constantFrom<keyof typeof AIMS>(
        'from',
        'environment',
        'input',
        'baseline',
        'collected',
        'include',
        'script',
        'program',
        'secret',
      ),
      owes: fc.boolean(),
      isLoop: fc.constantFrom(false, false, true),
    }),
    { minLength: 2, maxLength: 3 },
  ),
})
export type Shape = typeof shapes extends fc.Arbitrary<infer T> ? T : never

/** `kubectl` writes a line of the log, and has the name of a program that Stepgate knows. So has `curl`, which passes only as often as the operator's move allows. */
export const PROGRAMS = {
  kubectl:
    '#!/bin/sh\necho "$* ${CONTEXT:-none} ${AWS_PROFILE:-none} $(cut -c18- .kube/config)$(test -e reads-db && echo " $DB")" | tr -d \'"\' >> log\n',
  script: '#!/bin/sh\nkubectl "$1" "$2" "$3" "$CLUSTER"\n',
  curl: '#!/bin/sh\nleft=$(cat passes)\n[ "$left" -gt 0 ] && echo $((left - 1)) > passes\n',
}

export function contextOf({ hasEnv }: Shape, { cluster, edition, profile }: Target) {
  return hasEnv ? `${cluster}/${edition}/site.${profile}` : 'none'
}

/** An input that no step names is meant for the programs, so `kubectl` then reads it. */
const isDbForPrograms = ({ blocks }: Shape) => blocks.every(({ aim }) => aim !== 'from')

/** What `kubectl` has to write after the verb, the block and the item. */
export function sightOf(shape: Shape, block: number, target: Target) {
  const db = isDbForPrograms(shape) ? ` db.${target.cluster}` : ''
  return `${AIMS[shape.blocks[block]!.aim][1](target)} ${contextOf(shape, target)} ${target.profile} ${target.context}${db}`
}

export function filesOf(shape: Shape, edition: number, preset: string) {
  const files: Record<string, string> = isDbForPrograms(shape) ? { 'reads-db': '' } : {}
  const gate = sh('curl', 'verify')
  const blocks = shape.blocks.map(({ aim, owes, isLoop }, index) => {
    const saw = (verb: string) =>
      sh(
        `${{ script: './script', program: 'script' }[aim as string] ?? 'kubectl'} ${verb} ${index} ${isLoop ? '$ITEM' : '-'} "${AIMS[aim][0]}"`,
      )
    const acting = { id: `act${index}`, ...(owes && { owes: `pay${index}` }) }
    const steps = [step(acting, saw('act'), gate, tag('Rollback', {}, saw('undo')))]
    if (owes) steps.push(step(`pay${index}`, saw('pay'), sh('true', 'verify')))
    const body = isLoop ? tag('Each', { item: 'ITEM', of: 'LIST' }, ...steps) : steps.join('\n\n')
    if (aim !== 'include') return body
    const front = 'inputs:\n  WHERE: {}\n  LIST: { type: list }\nenv:\n  PLACE: in.${WHERE}'
    files[`part${index}.mdx`] = book(front, body)
    return `<Include src="./part${index}.mdx" id="part${index}" WHERE="\${CLUSTER}" />`
  })
  const uses = (aim: string) => shape.blocks.some((block) => block.aim === aim)
  const finding = step('find', sh('if [ $ITEM = x ]; then FOUND=$CLUSTER; fi', 'verify'))
  files['book.mdx'] = book(
    [
      'inputs:\n  CLUSTER: {}\n  DB: { from: "echo db.$CLUSTER" }\n  LIST: { type: list, default: [x, y] }',
      uses('secret') ? '  KEY: { secret: true, from: "echo key.$DB-walnut" }' : '',
      `presets:\n  usual: { CLUSTER: ${preset} }`,
      shape.hasEnv ? `env:\n  CONTEXT: \${CLUSTER}/${edition}/\${SITE}` : '',
    ].join('\n'),
    step('first', sh('FOUND=early', 'verify'), sh('echo baseline.$CLUSTER', 'verify capture=BASELINE keep')),
    ...(uses('collected') ? [tag('Each', { item: 'ITEM', of: 'LIST', collect: 'FOUND' }, finding)] : []),
    ...(shape.hasApproval ? [step('approved', approve())] : []),
    ...blocks,
    step('last', sh('test -e finish', 'verify')),
  )
  return files
}
