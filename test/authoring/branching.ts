import { book, sh, step, tag } from '../support/runbook.ts'

const sets = (id: string, name: string) => step(id, sh('date', `verify capture=${name}`))

/** Branches in branches and in a loop, with a case that cannot be reached and a value that only one case sets. */
export const BRANCHING = book(
  'inputs:\n  ALL: { type: list }',
  step('look', sh('uptime', 'evidence'), sh('echo disk', 'verify capture=CAUSE')),
  sets('before', 'SIZE'),
  tag(
    'Choose',
    { id: 'cause', title: 'What is wrong?', on: 'CAUSE' },
    tag(
      'Case',
      { id: 'disk', title: 'A full disk' },
      sets('measure', 'SIZE'),
      tag(
        'Each',
        { item: 'HOST', of: 'ALL' },
        tag(
          'Choose',
          { id: 'how' },
          tag('Case', { id: 'grow' }, step('grow', sh('test "$HOST" = "$SIZE"', 'verify'))),
          '<Case id="leave"> <End outcome="left">Leave it.</End> </Case>',
        ),
      ),
      sets('free', 'FREE'),
    ),
    tag('Case', { id: 'memory' }, step('compare', sh('test -n "$SIZE"', 'verify'))),
    tag('Otherwise', {}, '<End outcome="escalated" unresolved>Page the owners.</End>'),
  ),
  step('after', sh('test "$FREE"', 'verify')),
  '<End outcome="mended" />',
)
