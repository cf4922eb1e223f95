// A value means the same thing, and keeps its bytes, however it reaches a shell.
import { expect, test } from 'vitest'
import { book, fence, log, sh, step } from '../support/runbook.ts'
import { inEachWay } from './ways.ts'

inEachWay(({ follow, isLocal, isJudged }) => {
  test('a capture keeps its bytes or fails', async () => {
    const capture = (id: string, bytes: string) => step(id, sh(`printf '${bytes}'`, `capture=${id}`))
    const same = (id: string, bytes: string) => step(`same-${id}`, sh(`test "$${id}" = "$(printf '${bytes}')"`))
    const [latin, sound] = [String.raw`caf\351`, String.raw`caf\303\251`]
    const steps = [
      capture('LATIN', latin),
      capture('NUL', String.raw`a\0b`),
      capture('SOUND', sound),
      same('SOUND', sound),
    ]
    // By hand, a value never leaves bash, which can hold any byte but NUL.
    const { failures } = await follow(book('', ...steps, isJudged ? '' : same('LATIN', latin)))
    const refused = expect.stringMatching(/cannot hold this output|cannot be kept/)
    expect(failures).toEqual(isJudged ? { LATIN: refused, NUL: refused } : { NUL: refused })
  })

  if (!isLocal) return

  test('a leading ~ is the home folder in a path and in env, and nowhere else', async () => {
    const front = [
      'inputs:\n  SPOOL: { type: path, default: ~/a b }\n  TOP: { type: path }\n  WORD: { default: ~/w }',
      'env:\n  CONFIG: ~/kube\n  BELOW: ${SPOOL}/c\n  TARGET: host:~/x',
    ].join('\n')
    const show = sh('all="$SPOOL $TOP $WORD $CONFIG $BELOW $TARGET"; echo "${all//"$HOME"/H}" >> log')
    const check = step('b', sh('echo "$HOME/a b"', 'verify'), fence('expect', '${SPOOL}'), log('end'))
    const { failures, read } = await follow(book(front, step({ id: 'a', title: 'In ${SPOOL}' }, show), check), {
      TOP: '~',
    })
    expect([failures, read('log')]).toEqual([{}, 'H/a b H ~/w H/kube H/a b/c host:~/x\nend\n'])
  })
})
