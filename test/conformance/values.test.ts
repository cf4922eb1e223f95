// The same cells leave the same values, however they reach a shell.
import { expect, test } from 'vitest'
import { book, fence, log, sh, step, tag } from '../support/runbook.ts'
import { inEachWay } from './ways.ts'

const HOSTS = 'inputs:\n  HOSTS: { type: list }'
const each = (attributes: Record<string, string>, ...body: string[]) =>
  tag('Each', { item: 'HOST', of: 'HOSTS', ...attributes }, ...body)

inEachWay(({ follow, isLocal, isJudged }) => {
  test('a loop collects what each pass captured', async () => {
    const loop = each({ collect: 'SIZE' }, step('look', sh('echo "${#HOST}"', 'verify capture=SIZE')))
    const { read } = await follow(book(HOSTS, loop, step('tell', sh('echo "$SIZE" > sizes'))), { HOSTS: 'a\nb"b' })
    expect(JSON.parse(read('sizes')!)).toEqual({ a: '1', 'b"b': '3' })
  })

  test('a pass that set nothing collects null, and one that captured the earlier value collects it', async () => {
    const read = (name: string) => sh('echo 2.0', `verify capture=${name}`)
    const steps = [
      step('before', read('SAME'), read('OLD')),
      each({ collect: 'SAME,OLD' }, step('look', read('SAME'), sh('test "$OLD" = 2.0'))),
      step('tell', log('"$SAME $OLD"')),
    ]
    const outcome = await follow(book(HOSTS, ...steps), { HOSTS: 'a\nb' })
    expect([outcome.failures, outcome.read('log')]).toEqual([{}, '{"a":"2.0","b":"2.0"} {"a":null,"b":null}\n'])
  })

  test('a capture is kept where its exit code is allowed', async () => {
    const { read } = await follow(
      book('', step('a', sh('grep -c x /dev/null', 'exit=0,1 capture=COUNT'), sh('echo "$COUNT" > count'))),
    )
    expect(read('count')).toBe('0\n')
  })

  // A cell on another host passes on nothing but its capture.
  if (!isLocal) return

  test('a variable carries whatever it is called, unless bash itself keeps it', async () => {
    const names = ['EPOCH', 'EPOCH_ID', 'BASHFUL', 'RANDOMNESS', 'LINES_SEEN', 'GROUP']
    const cells = [sh(names.map((name) => `${name}=kept`).join('\n')), log(names.map((name) => `$${name}`).join(' '))]
    expect((await follow(book('', step('a', ...cells)))).read('log')).toBe(`${names.map(() => 'kept').join(' ')}\n`)
  })

  test('words are split in a later cell as the cell before left it', async () => {
    const count = sh('words=$(printf "a b\\tc\\nd,e")\nset -- $words\necho $# >> log')
    const cells = [count, count, sh('IFS=,'), count, sh('IFS='), count, sh('unset IFS'), count]
    expect((await follow(book('', step('a', ...cells)))).read('log')).toBe('4\n4\n2\n1\n4\n')
  })

  test('the umask carries to later cells, in both languages', async () => {
    const cells = [sh('umask 027'), fence('zx', 'await $`umask >> log`\nprocess.umask(0o077)'), log('"$(umask)"')]
    expect((await follow(book('', step('a', ...cells)))).read('log')).toBe('0027\n0077\n')
  })

  test('arrays, functions and what was unset carry, and a failed cell passes nothing on', async () => {
    const steps = [
      step(
        'a',
        sh('list=(a "b c"); declare -A map=([k]=v); export GONE=1 KEPT=1; say() { echo "$*" >> log; }'),
        sh('unset GONE'),
      ),
      step('b', sh('KEPT=2; list=(); false')),
      step('c', sh('say "${list[1]} ${map[k]} ${GONE-unset} $KEPT"')),
    ]
    const { failures, read } = await follow(book('', ...steps))
    expect([Object.keys(failures), read('log')]).toEqual([['b'], 'b c v unset 1\n'])
  })

  test('a variable is exported, or no longer, from the cell that says so', async () => {
    const look = log('"$(printenv LATE || echo none)"')
    const { read } = await follow(
      book('', step('a', sh('LATE=1'), look, sh('export LATE'), look, sh('export -n LATE'), look)),
    )
    expect(read('log')).toBe('none\n1\nnone\n')
  })

  test('values outlast a cell’s own EXIT trap, and what that prints is only text', async () => {
    const first = sh("trap 'echo touch ran' EXIT\nleave() { exit 0; }\nKEPT=yes\nleave")
    const { read } = await follow(book('', step('a', first, sh('trap : EXIT\nMORE=too\nleave'), log('"$KEPT $MORE"'))))
    expect([read('log'), read('ran')]).toEqual(['yes too\n', undefined])
  })

  test('aliases, shopt options, noclobber and limits carry, and can be taken back', async () => {
    const set = sh(`touch .dot old; say() { echo "$*" >> log; }\nalias say='say "$WORD"' gone=true\nWORD=now\nsay one`)
    const options = sh(
      'shopt -s dotglob extglob nocasematch; set -C; ulimit -n 300; ulimit -Sn 200 -t 900; unalias gone; lines=Up',
    )
    const look = sh('say *@(dot) "$(ulimit -Sn) $(ulimit -Hn)" "$(type -t gone)"; echo > old || say refused; lines=up')
    const script = fence('zx', 'await $`ulimit -St >> log`')
    const back = [
      sh('shopt -u dotglob; set +C; unalias say; ulimit -Sn 250'),
      sh('echo > old; say *dot "$(ulimit -Sn)" $lines'),
    ]
    const { failures, read } = await follow(book('', step('a', set, options, look, script, ...back)))
    expect(failures).toEqual({})
    expect(read('log')).toBe('now one\nnow .dot 200 300 \nnow refused\n900\n*dot 250 up\n')
  })

  test('a pass collects what it assigned, though the value is the earlier one', async () => {
    const assign = sh('SAME=ok\nGIVEN=ok\nif [[ $HOST == a ]]; then\nSOME=new\nfi')
    const loop = each({ collect: 'SAME,GIVEN,SOME' }, step('a', assign))
    const steps = [step('before', sh('SAME=ok SOME=old')), loop, step('tell', log('"$SAME $GIVEN $SOME"'))]
    const { read } = await follow(book(`${HOSTS}\nenv:\n  GIVEN: ok`, ...steps), { HOSTS: 'a\nb' })
    expect(read('log')).toBe('{"a":"ok","b":"ok"} {"a":"ok","b":"ok"} {"a":"new","b":null}\n')
  })

  test('what a pass sets ends with it', async () => {
    const loop = each({}, step('a', log('"$HOST $SEEN"'), sh('SEEN=$HOST; mkdir "$HOST"; cd "$HOST"')))
    const { read } = await follow(book(HOSTS, step('b', sh('SEEN=none')), loop, step('c', log('"$SEEN"'))), {
      HOSTS: 'a\nb',
    })
    expect(read('log')).toBe('a none\nb none\nnone\n')
  })

  test('wait waits for all of an earlier cell’s job, and cannot give its status', async () => {
    const start = sh(
      '{ until test -e go; do sleep 0.05; done; } | { cat; sleep 0.3; touch done; } >/dev/null &\njob=$!',
    )
    const steps = [step('a', start, sh('touch go; wait; test -e done')), step('b', sh('wait "$job"'))]
    expect(Object.keys((await follow(book('', ...steps))).failures)).toEqual(['b'])
  })

  if (!isJudged) return

  test('a cell may respell a loop’s item, and may not point it at something else', async () => {
    const steps = [
      step('other', sh('for HOST in db.lan web.lan; do :; done')),
      step('empty', sh('HOST=')),
      step('unset', sh('unset HOST')),
      step('script', fence('zx', 'process.env.HOST = "db.lan"')),
      step('short', sh('HOST=${HOST%%.*}'), log('"$HOST"')),
    ]
    const { failures, read } = await follow(book(HOSTS, each({}, ...steps)), { HOSTS: 'cache.lan' })
    const named = expect.stringContaining('HOST')
    expect(failures).toEqual({ other: named, empty: named, unset: named, script: named })
    expect(read('log')).toBe('cache\n')
  })

  test('a cell may change any input but one that is named in the lock or a confirmation', async () => {
    const front = 'lock: cluster-${CLUSTER}\ninputs:\n  CLUSTER: {}\n  NOTE: {}'
    const steps = [step('locked', sh('CLUSTER=west')), step('free', sh('NOTE=other'), log('"$CLUSTER $NOTE"'))]
    const { failures, read } = await follow(book(front, ...steps), { CLUSTER: 'east', NOTE: 'first' })
    expect(failures).toEqual({ locked: expect.stringMatching(/CLUSTER.*east.*west/) })
    expect(read('log')).toBe('east other\n')
  })
})

inEachWay(({ follow }) => {
  test('a cell splits words as usual, whatever the cell before it has left', async () => {
    const steps = [step('first', sh('A=1')), step('second', sh('read -r _ B <<< "one two"; echo "$B" >> log'))]
    expect((await follow(book('', ...steps))).read('log')).toBe('two\n')
  })
})
