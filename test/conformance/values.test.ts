// The same cells leave the same values, however they reach a shell.
import { expect, test } from 'vitest'
import { book, fence, log, sh, step, tag } from '../support/runbook.ts'
import { inEachWay } from './ways.ts'

const HOSTS = 'inputs:\n  HOSTS: { type: list }'
const each = (attributes: Record<string, string>, ...body: string[]) =>
  tag('Each', { item: 'HOST', of: 'HOSTS', ...attributes }, ...body)

inEachWay(({ follow, isLocal }) => {
  test('a loop collects what each pass captured', async () => {
    const loop = each({ collect: 'SIZE' }, step('look', sh('echo "${#HOST}"', 'verify capture=SIZE')))
    const { read } = await follow(book(HOSTS, loop, step('tell', sh('echo "$SIZE" > sizes'))), { HOSTS: 'a\nb"b' })
    expect(JSON.parse(read('sizes')!)).toEqual({ a: '1', 'b"b': '3' })
  })

  // A cell on another host passes on nothing but its capture.
  if (!isLocal) return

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
})
