import { expect, test } from 'vitest'
import { doubtOf } from '../../src/plan/plain.ts'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { fence } from '../support/runbook.ts'
import { read } from './read.ts'

const [FIRST, IT] = [fence('sh', 'touch first'), fence('sh', 'touch it')]
const page = (...blocks: string[]) => ['# Page', FIRST, ...blocks].join('\n\n')
const doubtsIn = (text: string, file?: string) => read(text, file).steps.map(doubtOf)

test.each([
  ['an option', [fence('sh {when="never"}', 'touch it')], '"when"'],
  ['a bare option', [fence('sh should_fail', 'touch it')], '"should_fail"'],
  ['a class', [fence('{.bash .legacy}', 'touch it')], '"legacy"'],
  ['a computed option', [fence('{bash, eval=is_ci()}', 'touch it')], '"eval"'],
  ['a tag', [fence('{code-cell} bash', ':tags: [raises-exception]\ntouch it')], '"tags"'],
  ['Liquid', ['{% if site.old %}', IT, '{% endif %}'], '{% if site.old %}'],
  ['Go’s templates', ['{{ if .Old }}', IT, '{{ end }}'], '{{ if .Old }}'],
  ['a shortcode', ['{{< enterprise-only >}}', IT, '{{< /enterprise-only >}}'], 'enterprise-only'],
  ['a component', ['<If version="1">', IT, '</If>'], '<If version="1">'],
  ['an element', ['<div class="legacy">', IT, '</div>'], 'legacy'],
  ['an element that is left open', ['<div hidden>', IT], 'hidden'],
  ['a directive', [':::only-windows', IT, ':::'], 'only-windows'],
  ['a warning', ['!!! danger', '    ```sh\n    touch it\n    ```'], 'danger'],
  ['an HTML comment', ['<!-- skip: next -->', IT], 'switch it off'],
  ['a heading with a condition', ['## If the disk is full', '### Free space', IT], 'conditional'],
  ['a heading with a platform', ['## Ubuntu 24.04', IT], 'one system'],
  ['two ways', ['## Install with Helm', IT, '## Install with kubectl'], 'alternative'],
  ['a line in bold', ['**Option B**', IT], 'alternative'],
  ['a summary', ['<details><summary>Last resort</summary>', IT, '</details>'], 'last resort'],
  ['getting ready to roll back', ['## Prepare for rollback', IT], 'rollback'],
  ['a remedy', ['## Mitigation', IT], 'Mitigation'],
  ['a mention of rolling back', ['## What to do when you need to roll it back', IT], 'rollback'],
  ['a condition', ['If the pod is stuck, delete it. Run:', IT], '"If"'],
  ['a condition at the end', ['Delete the pod if it is stuck:', IT], '"if"'],
  ['a condition above a short lead', ['If the pod is stuck, it has to go.', 'Run:', IT], '"If"'],
  ['an alternative', ['## Next', 'Alternatively:', IT], 'alternative'],
  ['a list of alternatives', ['Do one of the following:', '- This:\n\n  ```sh\n  touch it\n  ```'], 'one of the'],
  ['a warning against it', ['Whatever happens, don’t run this:', IT], 'warns'],
  ['another machine', ['On each node, run:', IT], 'elsewhere'],
  ['a comment', [fence('sh', '# only if the first failed\ntouch it')], 'A comment'],
  ['an afterword', [IT, 'This step is only needed after an outage.'], 'after it'],
  ['a value to replace', ['Replace the name with yours:', IT], 'replaced'],
  ['a stand-in', [fence('sh', 'kubectl delete pod pod-name')], 'pod-name'],
  ['a forgotten prompt', [fence('console', '$ touch a\nkubectl drain a\n$ touch it')], 'kubectl drain a'],
  ['a login in backticks', ['Run `ssh db-1`.', '## Wipe', IT], 'login'],
  ['a state before the instruction', ['Provided the backup is good, drop the table:', IT], 'Provided'],
  ['a question', ['Still stuck? Purge the queue:', IT], 'Still stuck'],
  ['a lead that is no instruction', ['A stale lock can be cleared with:', IT], 'stale lock'],
  ['a lead about rolling back', ['To go back to the previous release:', IT], 'rolling back'],
  ['a lead that is struck out', ['~~Purge the queue:~~', IT], 'struck'],
  ['a note that holds nothing', ['## Next', '!!! danger "Do not run in production"', IT], 'Do not run'],
  ['an early end', ['If all is healthy, stop here.', '## Rebuild', IT], 'stop here'],
  ['a name in bold', ['**Helm**', IT], 'Helm'],
  ['a block of PyMdown', ['/// tab | Blue', IT, '///'], '/// tab'],
  ['a block of Pandoc', ['::: {.panel-tabset}', '## Blue', IT, ':::'], 'panel-tabset'],
  ['a snippet that is not read', ['--8<-- "drain.md"', '## Go on', IT], 'drain.md'],
  ['a rollback amid the procedure', ['## Roll back the canary weight', IT, '## Finish'], 'rollback'],
  ['a login in words', ['SSH into the database.', '## Stop it', IT], 'login'],
])('%s leaves a block doubtful, and says why', (_, blocks, reason) => {
  expect(doubtsIn(page(...blocks))).toEqual([undefined, expect.stringContaining(reason)])
})

test.each([
  [fence('bash title="A" {1,3} linenums="1" showLineNumbers', 'touch it')],
  [fence('sh {"id":"01","name":"it","interactive":"false"}', 'touch it')],
  [fence('{bash my-chunk, echo=FALSE, eval=TRUE}', 'touch it')],
  [fence('{.bash .copy #it}', 'touch it')],
  ['{% raw %}', IT, '{% endraw %}'],
  ['<div markdown="1">', IT, '</div>'],
  ['Write `{% if %}` or `<div class="a">` for <name>.', '{{< figure src="a" >}}', IT],
  ['<!-- prettier-ignore -->', IT],
  ['Check if there is room, and if all is well, go on:', IT],
  ['When the pods are ready, run:', IT],
  ['Don’t forget to reload nginx:', IT],
  ['Do not skip this step.', IT],
  ['Back up the database, in case something goes wrong:', IT],
  ['The following command creates the file:', IT],
  ['## Verify the fix', IT],
  ['And finally:', IT],
  ['## If needed', 'Wait.', '## Go on', IT],
  ['1. If it is late, wait.\n2. Run:\n\n   ```sh\n   touch it\n   ```'],
  ['For example:', fence('sh', 'kubectl get pods')],
  ['If you must:', fence('sh run {when="never"}', 'touch it')],
  [fence('console run', 'root@db-1:~# touch it')],
])('%j leaves it certain', (...blocks) => {
  expect(doubtsIn(page(...blocks))).toEqual([undefined, undefined])
})

test('a condition holds for the rest of its section, and no further', () => {
  const text = page('## Free space', 'If it is full:', IT, 'Then:', IT, '## Restart', IT)
  expect(doubtsIn(text).map(Boolean)).toEqual([false, true, true, false])
})

test.each(['> **Do not run this runbook.**', 'Run everything on db-1.'])(
  '%j at the top holds for the whole page',
  (text) => {
    expect(doubtsIn(['# Deploy', text, '## Purge', IT].join('\n\n'))).toEqual([expect.stringContaining('introduction')])
  },
)

test('a later step of the procedure is not taken into a remedy above it', () => {
  expect(read(page('### If it fails', 'Wait.', '**Step 2: Start**', IT)).codes).toEqual(['touch first', 'touch it'])
})

test('a foreign component in MDX leaves its blocks doubtful', () => {
  expect(doubtsIn(page('<Only edition="old">', IT, '</Only>'), 'a.mdx')).toEqual([undefined, expect.any(String)])
})

test.each([
  [fence('{bash, eval=FALSE}', 'touch it')],
  [fence('{bash eval = F}', 'touch it')],
  [fence('{bash}', '#| label: a\n#| eval: false\ntouch it')],
  [fence('{code-cell} bash', '---\ntags:\n- skip-execution\n---\ntouch it')],
  [fence('sh {"excludeFromRunAll":true}', 'touch it')],
  [fence('bash,ignore', 'touch it')],
  [fence('sh no-run', 'touch it')],
  ['%%', IT, '%%'],
  ['{%- comment -%}', IT, '{%- endcomment -%}'],
  ['{/*', IT, '*/}'],
  ['{{/*', IT, '*/}}'],
  ['{# old', IT, '#}'],
  ['Old: <!-- from here', IT, 'to here -->'],
])('%j is only shown', (...blocks) => {
  const { found, plan } = read(page(...blocks, fence('sh', 'touch last')))
  expect([found, plan.shown?.length]).toEqual([['touch first', 'touch last'], 1])
})

const [A, B] = [fence('sh', 'touch a'), fence('sh', 'touch b')]
const GROUP = [fence('sh Staging', 'touch a'), fence('sh Production', 'touch b')]

test.each([
  ['a.md', '### [Staging](#tab/one)', A, '### [Production](#tab/two)', B, '---'],
  ['a.md', '### [Staging](#tab/one)', A, '### [Production](#tab/two)', B, '## Next'],
  ['a.md', '<!-- tabs:start -->', '#### **Staging**', A, '#### **Production**', B, '<!-- tabs:end -->'],
  ['a.md', '<!-- tabs:start -->', '<!-- tab:Staging -->', A, '<!-- tab:Production -->', B, '<!-- tabs:end -->'],
  ['a.md', '<CodeGroup>', ...GROUP, '</CodeGroup>'],
  ['a.mdx', '<CodeGroup>', ...GROUP, '</CodeGroup>'],
  ['a.md', '::: code-group', fence('sh [Staging]', 'touch a'), fence('sh [Production]', 'touch b'), ':::'],
  ['a.md', ':::code-group', fence('sh [Staging]', 'touch a'), fence('sh [Production]', 'touch b'), ':::'],
])('in %s, %s begins tabs', (file, ...blocks) => {
  const { steps, found } = read(page(...blocks, IT), file)
  expect(found).toEqual(['touch first', 'touch a', 'touch b', 'touch it'])
  expect(steps.map(({ when }) => when && 'text' in when && when.text)).toEqual([
    undefined,
    'Staging',
    'Production',
    undefined,
  ])
})

test.each([
  'ssh db-1',
  'ssh -p 2222 -i key admin@<host>',
  'ssh -t db-1 sudo -i',
  'sudo -i',
  'sudo -iu postgres',
  'sudo su - postgres',
  'cd /srv && su',
  'kubectl exec -it web-1 \\\n  -- /bin/bash',
  'oc debug node/a',
  'chroot /host',
  'gcloud compute ssh vm --zone a',
])('what follows %j is doubtful until it is left', (login) => {
  const text = page(fence('sh', login), IT, fence('sh', 'exit'), IT)
  expect(doubtsIn(text).map(Boolean)).toEqual([false, false, true, true, false])
  expect(doubtsIn(page(fence('sh', `${login}\ntouch it`)))[1]).toContain('login')
})

test.each([
  'ssh db-1 uptime',
  'ssh db-1 <<EOF\nuptime\nEOF',
  'ssh -fN -L 5432:db:5432 bastion',
  'ssh-keygen -R db-1',
  'sudo -u postgres psql -c "select 1"',
  'sudo -i whoami',
  `sudo${' -u'.repeat(80)} -i whoami`,
  'su postgres -c whoami',
  'kubectl exec web-1 -- sh -c uptime',
  'echo uptime | ssh db-1',
])('%j is no login', (command) => {
  expect(doubtsIn(page(fence('sh', command), IT))).toEqual([undefined, undefined, undefined])
})

test('a login’s host is offered only for a block that runs wholly there', () => {
  const text = page(
    fence('sh', 'ssh me@db-1'),
    'If need be:',
    IT,
    fence('sh host=web-1', 'touch it'),
    fence('sh', 'exit\ntouch it'),
  )
  expect(read(text).cells.map(({ promptHost }) => promptHost)).toEqual([
    undefined,
    undefined,
    'me@db-1',
    undefined,
    undefined,
  ])
})

test.each(['If you see "too many clients"', 'Steps to roll back', 'Manual rollback instructions'])(
  '"%s" is offered, and the words that say when raise no doubt',
  (heading) => {
    const { found, plan } = read(page(`## ${heading}`, 'If it has come to that, run:', IT))
    expect([found, plan.troubles![0]!.steps!.map(doubtOf)]).toEqual([['touch first'], [undefined]])
  },
)

test('an uninstall is in the sequence where an install needs it, and doubtful between two', () => {
  expect(read(page('## Uninstall', A, '## Install', B)).found).toEqual(['touch first', 'touch a', 'touch b'])
  expect(read(page('## Install', B, '## Uninstall', A, '## Install again', B)).found[2]).toBe('? touch a')
})

test('the second prompts of zsh are no part of the command', () => {
  const text = fence('console', '% echo "a\ndquote> b" |\npipe> wc -l\n2')
  expect(read(text).found).toEqual(['echo "a\nb" |\nwc -l'])
})

test('a stored run keeps the steps, ids and sections that it began with', () => {
  const earlier = read(page(IT, '## Uninstall', A)).plan
  earlier.body.forEach((step, index) => (step.id = `old-${index}`))
  const text = page(fence('sh {eval=FALSE}', 'touch it'), '## Uninstall', A, '## Install')
  const { plan } = parseRunbook(text, 'a.md', undefined, { asRun: earlier })
  expect([plan.body.map(({ id }) => id), plan.troubles?.length]).toEqual([['old-0', 'old-1'], 1])
})
