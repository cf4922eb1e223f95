// A runbook for 30 nodes at once. Node n7 and n19 come back wrong, and n12 hangs while the file `stuck` exists.
import { book, fence, log, sh, step, tag } from './runbook.ts'

const UPGRADE = `if [ "$NODE" = n12 ] && [ -p stuck ]; then read -r _ < stuck; fi
echo "upgrade $NODE" >> log
echo "$NODE is rebooting into $TARGET"`
const STATUS = `version=$TARGET
case $NODE in n7 | n19) test -f "mended-$NODE" || version=1.8.4 ;; esac
echo "name: $NODE"
echo "version: $version"`

export const FLEET = book(
  'inputs:\n  TARGET: { type: semver, default: 1.9.0 }',
  step({ id: 'list', title: 'List the nodes' }, sh('seq -f n%g 30', 'verify capture=NODES')),
  tag(
    'Each',
    { item: 'NODE', of: 'NODES', parallel: '30' },
    step(
      { id: 'upgrade', title: 'Upgrade the node' },
      sh(UPGRADE),
      sh(STATUS, 'verify'),
      fence('expect', 'version: ${TARGET}'),
      tag('Trouble', { title: 'It boots the old image', match: '1.8.4' }, sh('echo "boot slot of $NODE: A"')),
      tag('Rollback', {}, sh('test ! -f "no-undo-$NODE"'), log('undo "$NODE"')),
    ),
  ),
  step({ id: 'done', title: 'Announce it' }, log('done')),
)
