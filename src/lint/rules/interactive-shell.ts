import { callsOf } from '../../bash/calls.ts'
import { hasOwnInput, opensShell } from '../../bash/stdin.ts'
import { positionAt } from '../code/linted-file.ts'
import { wordsOf } from '../../bash/tree.ts'
import { action, fence, markdown, step, type Rule } from './rule.ts'

export const interactiveShell: Rule = {
  name: 'interactive-shell',
  *check(linted) {
    for (const code of linted.codes) {
      const commands = code.visits.filter(({ node }) => node.type === 'Command')
      // Plain Markdown often has the login in one fence, and the commands for that shell in the next fences.
      const hasLaterCells = linted.plan.isPlain && code !== linted.codes.at(-1)
      for (const visit of commands) {
        const { node } = visit
        if (node.type !== 'Command' || hasOwnInput(visit)) continue
        const calls = callsOf(wordsOf(node), node.pos)
        const isFollowed = commands.some((later) => later.node.pos >= node.end)
        if (!calls.some(opensShell) || !(isFollowed || hasLaterCells)) continue
        yield {
          place: positionAt(linted, code.cell, node.pos),
          reason: `This opens a shell and waits. The ${isFollowed ? 'lines' : 'cells'} after it run once that shell has ended, and not inside it.`,
          remedy: `Hand the commands to ${calls[0]?.program} as its argument, or in a here-document.${calls[0]?.program === 'ssh' ? ' Or give their fence host=.' : ''}`,
        }
      }
    }
  },
  examples: [
    step(action('▸ssh -i key -p 22 root@node\nsystemctl restart etcd')),
    step(action('▸sudo -i\n▸sudo su - postgres\n▸cm-chroot /cm/images/default\n▸chroot /mnt /bin/bash\nexit')),
    step(action('▸kubectl exec -it db -- bash\n▸docker exec -it db /bin/sh\npsql')),
    step(action('ssh node uptime\nsudo -i id\nchroot /mnt ls\nsu -c id\nssh -fN -L 1:a:1 node\nbash run.sh\nlast')),
    step(action('ssh node <<EOF\nuptime\nEOF\ncat script | sudo bash\nlast')),
    step(action('echo "Look around, then exit."\nssh node')),
    markdown(fence('console', '$ ▸ssh <host>'), action('uptime'), action('ssh other')),
  ],
}
