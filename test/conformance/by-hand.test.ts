import { expect, test } from 'vitest'
import { book, log, sh, step } from '../support/runbook.ts'
import { byHand } from './by-hand.ts'

test('by hand, an included runbook’s inputs are gone again after it', async () => {
  const part = (name: string) =>
    book(`inputs:\n  SERVICE: { default: ${name} }\n  HOST: {}`, step('a', log('"$SERVICE $HOST"'), sh('HOST=inner')))
  const includes = ['db', 'web'].map((name) => `<Include src="./${name}.mdx" id="${name}" />`)
  const text = book('inputs:\n  HOST: {}', ...includes, step('end', log('"${SERVICE-none} $HOST"')))
  const { read } = await byHand(text, { HOST: 'outer' }, {}, { 'db.mdx': part('postgres'), 'web.mdx': part('nginx') })
  expect(read('log')).toBe('postgres outer\nnginx outer\nnone outer\n')
})
