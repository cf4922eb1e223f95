import { describe, expect, test } from 'vitest'
import { symptomsAt } from '../../src/run/progress/contingencies.ts'
import { cellsOf } from '../../src/plan/plan.ts'
import { book, fence, log, sh, step, tag } from '../support/runbook.ts'
import { dataOf, startReader } from './reader.ts'

const HOME = '/home/author/books'
const include = (src: string, id: string, attributes = '') => `<Include src="${src}" id="${id}" ${attributes} />`
const note = (words: string) => sh(`echo "${words}" >> log`)

describe('an included runbook', () => {
  test('has its own inputs, and leaves all else to the run', async () => {
    const files = {
      [`${HOME}/part.mdx`]: book(
        'inputs:\n  NODE: {}\n  TIER: { default: web }\n  ZONE: { default: none }',
        step('in', note('in $NODE $TIER $ZONE'), sh('NODE=changed; LEFT=yes')),
        include('./deep.mdx', 'deep', 'TIER="${TIER}-${NODE}"'),
        step('back', note('back $NODE $TIER')),
      ),
      [`${HOME}/deep.mdx`]: book('inputs:\n  TIER: {}', step('in', note('deep $TIER'))),
    }
    const text = book(
      'inputs:\n  NODE: {}\n  GO: { type: boolean, default: false }',
      step('a', sh('NODE=$NODE.1; ZONE=east; export LIST=$(printf "x\\ny")')),
      include('./part.mdx', 'first', 'NODE="a"'),
      include('./part.mdx', 'never', 'when="GO"'),
      step('b', note('out $NODE $TIER $LEFT'), sh('echo "$NODE"'), fence('expect', '${NODE}')),
      tag('Each', { item: 'I', of: 'LIST' }, include('./deep.mdx', 'each', 'TIER="${I}"')),
    )
    const reader = await startReader(text, { inputs: { NODE: 'a' }, files, env: { TIER: 'stray' } })
    await reader.finish()
    const lines = ['in a web east', 'deep web-changed', 'back changed web', 'out a.1 stray yes', 'deep x', 'deep y']
    expect(reader.box.read('log')).toBe(`${lines.join('\n')}\n`)
  })

  test('has its own folder and helpers, though a cell of the run stands on the same line', async () => {
    const script = (file: string) =>
      fence(
        'zx',
        `import { word } from './${file}'\nfs.appendFileSync('log', word + process.env.STEPGATE_RUNBOOK_DIR + '\\n')`,
      )
    const files = {
      [`${HOME}/own.mjs`]: "export const word = 'run '",
      '/home/author/parts/word.mjs': "export const word = 'part '",
      '/home/author/parts/part.mdx': book(
        '',
        step('a', script('word.mjs')),
        tag('Trouble', { title: 'Stuck' }, script('word.mjs')),
      ),
    }
    const text = book('', step('a', script('own.mjs')), include('../parts/part.mdx', 'p'), step('b', script('own.mjs')))
    const reader = await startReader(text, { files })
    const [own, included] = cellsOf(reader.run.data.plan)
    expect(own!.place.line).toBe(included!.place.line)
    await reader.next()
    await reader.next()
    const [symptom] = symptomsAt(reader.run.state, reader.run.state.stepRuns.get('p/a')!)
    expect(reader.ask('symptom', { key: 'p/a', symptom: symptom!.id, part: 0 })).toBeUndefined()
    await reader.finish()
    expect(reader.box.read('log')!.replaceAll(reader.box.work, '.')).toBe(
      'run .\npart ./../parts\npart ./../parts\nrun .\n',
    )
  })

  test('gets a secret in the shell, and the page learns nothing of it', async () => {
    const files = {
      [`${HOME}/part.mdx`]: book(
        'inputs:\n  KEY: { secret: true }\n  HEADER: {}\n  PIN: { secret: true, default: hunter2 }',
        step('in', note('$KEY/$HEADER/$PIN'), sh('echo "$HEADER"', 'capture=SEEN')),
      ),
    }
    const text = book(
      'secrets: [TOKEN]\ninputs:\n  KIND: {}',
      step('a', sh('cat token', 'capture=TOKEN')),
      include('./part.mdx', 'p', 'KEY="${TOKEN}" HEADER="${KIND} ${TOKEN}"'),
      step('b', note('${KEY-gone} ${HEADER-gone} $TOKEN')),
    )
    const reader = await startReader(text, { inputs: { KIND: "it's $(x)" }, files, env: { PIN: 'typed-pin' } })
    reader.box.write('token', 's3cr3t value')
    await reader.finish()
    expect(reader.box.read('log')).toBe("s3cr3t value/it's $(x) s3cr3t value/typed-pin\ngone gone s3cr3t value\n")
    expect(JSON.stringify([reader.run.data, reader.run.progress])).not.toMatch(/s3cr3t|hunter2|typed-pin/)
    expect(await reader.shell.ask('grep -rl s3cr3t "$STEPGATE_RUN_DIR"')).toBe('')
  })

  test('is not entered with an unsound value', async () => {
    const files = { [`${HOME}/part.mdx`]: book('inputs:\n  N: { type: number }', step('in', log('in'))) }
    const text = book('', step('a', sh('echo many', 'capture=N')), include('./part.mdx', 'p'))
    expect(JSON.stringify(dataOf(text, files))).not.toContain('author')
    const reader = await startReader(text, { files })
    await reader.next()
    expect(reader.current).toMatchObject({ phase: 'failed', message: expect.stringContaining('N must be') })
  })
})
