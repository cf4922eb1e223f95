import { effectOf, isScratch } from '../code/effects.ts'
import { positionAt } from '../code/linted-file.ts'
import { scratchNames } from '../code/variables.ts'
import { action, check, fence, step, type Rule } from './rule.ts'

const SYSTEM_FILE = /^\/(etc|proc|sys|boot|usr)\//

export const changingCheck: Rule = {
  name: 'changing-check',
  *check(linted) {
    const scratch = scratchNames(linted)
    for (const { cell, calls, visits } of linted.codes) {
      if (!cell.verify) continue
      const commands = calls.map((call) => ({ what: effectOf(call, scratch)?.command, offset: call.offset }))
      const writes = visits.flatMap(({ node }) => {
        if (node.type !== 'Redirect' || !node.operator.includes('>') || !node.target) return []
        const path = node.target.value
        const adds = node.operator.endsWith('>>') && !isScratch(path, scratch)
        return adds || SYSTEM_FILE.test(path) ? { what: `${node.operator} ${path}`, offset: node.pos } : []
      })
      for (const { what, offset } of [...commands, ...writes]) {
        if (!what) continue
        const reason = `"${what}" changes things, but a verify cell is repeated without asking.`
        const remedy = 'Move it to a cell of its own, without "verify".'
        yield { place: positionAt(linted, cell, offset), reason, remedy }
      }
    }
  },
  examples: [
    step(check('▸sudo systemctl restart nginx\n▸kubectl rollout restart deploy/web\n▸sed -i s/a/b/ app.conf')),
    step(check('▸ssh -n node apt-get install -y jq\n▸curl -fsX DELETE "$URL"\n▸kubectl exec db -- rm /data/lock')),
    step(check('date ▸>> audit.log\necho 1 ▸> /proc/sys/net/ipv4/ip_forward')),
    step(fence('zx verify', 'await $({ quiet: true })`▸kubectl scale ${name} --replicas 0`')),
    step(action('systemctl restart nginx')),
    step(check('systemctl status restart\nkubectl rollout status deploy/web\nkubectl apply --dry-run=server -f x')),
    step(check('get > out.json 2>> /dev/null\nrm -f "$STEPGATE_RUN_DIR/seen"\ngit merge-base a b\ncommand -v reboot')),
  ],
}
