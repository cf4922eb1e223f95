import { namesInCode } from '../../plan/names.ts'
import { planNodesIn } from '../../plan/plan.ts'
import { readYaml } from '../../runbook/front-matter/yaml-field.ts'
import { Source } from '../../runbook/source/source.ts'
import { helpersOf, ownersOfCells } from '../code/linted-file.ts'
import { action, fence, front, step, tag, type Rule } from './rule.ts'

/** Programs read these from their environment, with no cell naming them. */
const READ_BY_PROGRAMS =
  /^(KUBECONFIG|TALOSCONFIG|PG[A-Z]+|\w+_PROXY|(ANSIBLE|ARM|AWS|AZURE|CLOUDSDK|CONSUL|DOCKER|ETCDCTL|GH|GIT|GITHUB|GOOGLE|HELM|MYSQL|NOMAD|OP|RCLONE|RESTIC|SOPS|TF|VAULT)_\w+)$/i
/** These fields of the plan hold prose or declarations, so a name in them is not a use. */
const NOT_USES = [
  'prose',
  'place',
  'description',
  'secrets',
  'notSecret',
  'secretSources',
  'id',
  'src',
  'shown',
  'headings',
  'presets',
  'approval',
]
const REMEDY = 'Use it or remove it. If a program reads it from the environment, add "# stepgate-ignore unused-input".'

export const unusedInput: Rule = {
  name: 'unused-input',
  *check({ file, plan, nodes, host, includers }) {
    const yaml = nodes.find((node) => node.type === 'yaml')
    if (!yaml) return
    const parts = ownersOfCells(planNodesIn(plan.body), plan).flatMap((owner) => owner.parts)
    const texts = parts.flatMap((part) => (part.kind === 'cell' ? helpersOf(part, host) : []))
    const collect = (value: unknown): void => {
      if (typeof value === 'string') texts.push(value)
      else if (value && typeof value === 'object') {
        for (const [key, inner] of Object.entries(value)) if (!NOT_USES.includes(key)) collect(inner)
      }
    }
    collect({ ...plan, inputs: plan.inputs.map(({ from, optionsFrom }) => [from, optionsFrom]), title: '' })
    // An `ask: later` input that is left unbound belongs to the runbook that includes this one.
    const late = includers.length ? plan.inputs.filter(({ askLater }) => askLater).map(({ name }) => name) : []
    const used = new Set([...namesInCode(texts.join('\n')), ...late])
    const declared = readYaml(new Source('', file), 'front matter', yaml.value, 2).fields().get('inputs')?.fields()
    for (const [name, { place }] of declared ?? []) {
      if (used.has(name) || READ_BY_PROGRAMS.test(name) || !plan.inputs.some((input) => input.name === name)) continue
      yield { place, reason: `The input ${name} is asked for, but nothing uses it.`, remedy: REMEDY }
    }
  },
  examples: [
    front('inputs:\n  USED:\n  ▸SPARE: { description: SPARE }', step('Mind SPARE.', action('echo "$USED"'))),
    front('lock: c-${A}\ninputs:\n  A:\n  B:\n  KUBECONFIG:', tag('Step', 'title="A" when="B"', action('kubectl'))),
    front('inputs:\n  OLD:', step(action('up'), tag('Rollback', '', action('down "$OLD"')))),
    {
      'a.mdx': front('inputs:\n  DEEP:', step(fence('zx', "import './one.mjs'"))),
      'one.mjs': "import './lib/two.mjs'",
      'lib/two.mjs': "import '../one.mjs'\necho(process.env.DEEP)",
    },
    {
      'a.mdx': front('inputs:\n  NODE:', '<Include src="b.mdx" id="b" />'),
      'b.mdx': front('inputs:\n  NODE:', step(action('"$STEPGATE_RUNBOOK_DIR/drain.sh"'))),
      'drain.sh': 'drain "$NODE"',
    },
  ],
}
