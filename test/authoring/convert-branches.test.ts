import { expect, test } from 'vitest'
import { MACHINE } from '../../server/lint/machine.ts'
import { convert } from '../../src/convert/convert.ts'
import { decisionOf } from '../../src/plan/branches.ts'
import { cellsOf, stepsOf } from '../../src/plan/plan.ts'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { indent } from '../plain/read.ts'
import { fence, log, sh } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'

/** Each conversion has to be sound, and to keep every command. */
function converted(...blocks: string[]) {
  const source = ['# Cache', ...blocks].join('\n\n')
  const plain = parseRunbook(source, 'a.md')
  const { text, errors, toDecide } = convert(plain, source, 'a.md', MACHINE)
  const { plan } = parseRunbook(text, 'a.mdx')
  expect(errors, text).toEqual([])
  expect(cellsOf(plan)).toHaveLength(cellsOf(plain.plan).length)
  const choices = stepsOf(plan.body).flatMap(
    (step) =>
      decisionOf(step)
        ?.cases.map(({ id }) => id)
        .join(' ') ?? [],
  )
  return { text, plan, toDecide, choices }
}

const sections = (parent: string, ...titles: string[]) => [
  `## ${parent}`,
  ...titles.flatMap((title, index) => [`### ${title}`, sh(`touch file-${index}`)]),
]

test('a converted page looks, takes the one remedy that a person chooses, and goes on', async () => {
  const box = sandbox()
  const page = [
    ...['# Cache', '## Diagnosis', sh('ls no-such-file'), log('before'), '## Mitigation'],
    ...['### Option 1: Restart', log('restart <unit>'), '### Option 2: Grow', log('grow')],
    ...['### Option 3: Call the owners', 'Ring them.', '## Verify', log('after')],
  ]
  box.write('page.md', page.join('\n\n'))
  const { stdout, stderr } = await box.run(['convert', 'page.md'])
  expect(stderr).toContain('now a <Choose>')
  expect((await box.runText(stdout, ['--choose', 'mitigation=option-2'])).exit).toBe(0)
  expect(box.read('log')).toBe('before\ngrow\nafter\n')
  expect((await box.runText(stdout, ['--choose', 'mitigation=option-3'])).exit).toBe(3)
})

test.each([
  [['Mitigation', 'Method A', 'Method B'], 'method-a method-b'],
  [['Install', 'Option 1 (preferred)', 'Option 2'], 'option-1 option-2'],
  [['Remediation', 'Get ready', 'Cause 1: ${DISK}', 'Cause 2: "Load"', 'Verify'], 'cause-1 cause-2 otherwise'],
  [['Resolution', 'If the disk is full', 'If a member is down'], 'disk-full a-member-down otherwise'],
])('the sections %j are alternatives', ([parent, ...titles], ids) => {
  expect(converted(...sections(parent!, ...titles)).choices).toEqual([ids])
})

test.each([
  ['Mitigation', 'Step 1', 'Step 2'],
  ['Mitigation', 'Restart', 'Grow'],
  ['Mitigation', 'Option 1', 'Method 2'],
  ['Mitigation', 'Option 2', 'Option 3'],
  ['Mitigation', 'Option 1', 'Option 2', 'Notes', 'Option 3'],
  ['Mitigation', 'Option 1', 'Option 2: if option 1 fails'],
  ['Mitigation', 'Option 1', 'Option 2: Rollback'],
  ['Mitigation', 'If the disk is full', 'If it is still full'],
  ['Mitigation', 'If the disk is full', 'If that does not help'],
  ['Mitigation', 'If you use TLS', 'If you have replicas'],
  ['Mitigation', '1. If the node is cordoned', '2. If a pod is pending'],
  ['Mitigation', 'If a node is cordoned, free it', 'If a pod is pending, delete it'],
  ['Diagnosis', 'Cause 1', 'Cause 2'],
  ['Acceptance', 'Scenario 1', 'Scenario 2'],
  ['Configuration', 'Option 1: TLS', 'Option 2: Logging'],
])('under %s, "%s" and "%s" stay a sequence', (parent, ...titles) => {
  expect(converted(sh('true'), ...sections(parent, ...titles)).choices).toEqual([])
})

test.each([
  ['Try these in order.', ''],
  ['Apply all of the following.', ''],
  ['You may need both options.', ''],
  ['', 'Do Option 1 first.'],
  ['', 'Then grow it.'],
  ['', 'If the alert is still firing, grow it.'],
  ['', sh('echo "$SIZE"')],
  ['', `${sh('touch b')}\n\nWhichever you took, restart.`],
  ['', `${sh('touch b')}\n\n#### Verify`],
  ['', `${sh('touch b')}\n\n---`],
])('the words %j above, or %j in the last section, leave a sequence', (lead, last) => {
  const blocks = ['## Mitigation', lead, '### Option 1', sh('SIZE=1'), '### Option 2', last, sh('touch c')]
  expect(converted(...blocks).choices).toEqual([])
})

test('alternatives nest, keep the doubts that choosing does not settle, and own no rollback', () => {
  const { choices, toDecide, plan, text } = converted(
    ...[
      '## Mitigation',
      'See [this](#option-2).',
      '### Option 1',
      '#### Method A',
      sh('rm a'),
      '#### Method B',
      sh('rm b'),
    ],
    ...[
      '### Option 2',
      fence('console', 'root@db-1:~# rm c'),
      'Never run this:',
      sh('rm d'),
      '## Rollback',
      log('back'),
    ],
  )
  expect(choices).toEqual(['option-1 option-2', 'method-a method-b'])
  expect(toDecide).toHaveLength(2)
  expect(plan.troubles).toHaveLength(1)
  expect(text.match(/^###.*/gm)).toEqual(['### Option 2'])
})

test('only what just looks, under a diagnosis, becomes evidence', () => {
  const looks = [
    'df -h 2>/dev/null',
    'kubectl -n a get pods | grep web',
    'sudo systemctl status web',
    'oc adm top nodes',
  ]
  const others = [
    ...[
      'export NS=a',
      'POD=$(ls)',
      'cd /srv && ls',
      'ls > /tmp/before',
      'ls | tee /tmp/before',
      'test -f a',
      'ls | grep -q a',
    ],
    ...[
      'kubectl logs -f a',
      'kubectl delete pod a',
      'docker pause logs',
      'terraform plan',
      'ss -K',
      './look',
      'sleep 60',
    ],
    ...['kubectl get secret a -o yaml', 'ssh db "ls > out"', 'show() { ls; }'],
  ]
  const evidence = (...blocks: string[]) =>
    cellsOf(converted(...blocks).plan).flatMap((cell) => (cell.evidence ? cell.code : []))
  expect(evidence('## Diagnosis', '### Look', ...[...looks, ...others].map((code) => sh(code)))).toEqual(looks)
  expect(
    evidence(
      ...['## Diagnosis', sh('ls a', 'verify'), sh('ls b'), fence('expect', 'b'), fence('console', 'root@db-1:~# ls')],
      ...['### Workaround', sh('ls c'), '## Mitigation', sh('ls d')],
    ),
  ).toEqual([])
})

test('a block that shows a component’s tag is not taken for an open fence', () => {
  expect(converted(sh('true'), `- In a list:\n\n${indent(fence('text', '<Step id="a">'))}`).text).toContain('````text')
})
