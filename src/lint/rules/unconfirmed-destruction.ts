import { effectOf } from '../code/effects.ts'
import { positionAt } from '../code/linted-file.ts'
import { scratchNames } from '../code/variables.ts'
import { action, fence, step, tag, type Rule } from './rule.ts'

export const unconfirmedDestruction: Rule = {
  name: 'unconfirmed-destruction',
  *check(linted) {
    const scratch = scratchNames(linted)
    for (const { cell, owner, calls } of linted.codes) {
      // A symptom's or a rollback's cells run only on request.
      if (owner.kind !== 'step' || owner.confirm !== undefined || cell.verify) continue
      if (owner.parts.slice(0, owner.parts.indexOf(cell)).some(({ kind }) => kind === 'confirmation')) continue
      for (const call of calls) {
        const effect = effectOf(call, scratch)
        if (!effect?.destroys) continue
        const reason = `"${effect.command}" cannot be undone, and with --yes it runs unasked.`
        const remedy = linted.plan.isPlain
          ? 'In an .mdx file, put it in a <Step confirm="…">, so that the operator types the name of what is lost.'
          : 'Add confirm="…" to the step, so that the operator types the name of what is lost.'
        yield { place: positionAt(linted, cell, call.offset), reason, remedy }
      }
    }
  },
  examples: [
    step(action('▸sudo -u root rm -rf /var/lib/etcd\n▸mkfs.ext4 /dev/sdb\n▸dd if=/dev/zero of=/dev/sdb')),
    step(action('▸kubectl --context "$C" -n db delete pvc data\n▸tofu -chdir=x apply -destroy')),
    step(action('▸ssh -p 22 root@node "cd /; sudo kubeadm reset"\n▸bash -c \'etcdctl member remove 1\'')),
    step(action('▸aws ec2 delete-volume --volume-id v\n▸psql -c "drop table users"\nls | ▸xargs rm -r')),
    step(fence('zx', '// $`rm -r old`\nawait $`▸helm uninstall ${names[`a`]}`')),
    tag('Step', 'title="A" confirm="prod"', action('tofu destroy')),
    step('<Confirm>The backup is safe.</Confirm>', action('tofu destroy')),
    step(action('up'), tag('Rollback', '', action('helm uninstall app'))),
    step(action('work=$(mktemp -d)\nrm -rf "${work:?}" "$STEPGATE_RUN_DIR/x" /tmp/build\nrm one.txt')),
    step(action('kubectl delete ns a --dry-run=server\nkubectl auth can-i delete ns\nkubectl delete pod web-0')),
    step(action('echo rm -rf /\ntofu plan -destroy\ndd if=/dev/sda of=/dev/null')),
  ],
}
