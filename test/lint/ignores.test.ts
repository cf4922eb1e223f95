import { expect, test } from 'vitest'
import { action, blocks, check, fence, front, nextStep, step } from '../../src/lint/rules/rule.ts'
import { lintExample } from './example.ts'

const OK = check('healthy')

test.each(
  Object.entries({
    'at the end of a line covers that line alone': step(
      action('sleep 1 # stepgate-ignore sleep-for-check: the TTL\n▸sleep 2'),
      OK,
    ),
    'by itself covers the next command, with its continuations': step(
      action('# stepgate-ignore sleep-for-check, hidden-failure\n# Why.\nexport A=1 \\\n  B=$(b)\n▸sleep 2'),
      OK,
    ),
    'works in zx': step(fence('zx', '// stepgate-ignore sleep-for-check\nawait sleep(1)\n▸await sleep(2)'), OK),
    'works in front matter': front('inputs:\n  A: # stepgate-ignore unused-input\n  ▸B:', step(OK)),
    'covers the next fence': step('{/* stepgate-ignore sleep-for-check */}', action('sleep 1'), action('▸sleep 2'), OK),
    'covers a whole step': blocks(
      '{/* stepgate-ignore unchecked-action sleep-for-check */}',
      step('Wait.', action('sleep 1\ngo')),
      nextStep(`▸${action('go')}`),
    ),
    'covers the file': blocks(step(action('go')), nextStep(action('go # stepgate-ignore-file unchecked-action'))),
    'works in Markdown': {
      'a.md': '<!-- stepgate-ignore broken-link -->\n[a](a)\n\n[b](b) <!-- stepgate-ignore broken-link -->\n▸[c](c)',
    },
    'covers the next fence in Markdown': {
      'a.md': blocks('<!-- stepgate-ignore unchecked-action typography -->', action('go “on”'), `▸${action('go')}`),
    },
    'works in MDX with no steps': blocks('{/* stepgate-ignore unchecked-action */}', action('go'), `▸${action('go')}`),
    "switches off the parser's warnings": step(OK, '{/* stepgate-ignore template */}', fence('expect', '$TEXT')),
    'leaves other rules on': step(action('▸sleep 1 # stepgate-ignore hidden-failure'), OK),
    'leaves format errors on': step('{/* stepgate-ignore-file fence-option */}', fence('sh verify ▸tymeout=1s', 'ok')),
    'is reported where it names no known rule': step(check('a ▸# stepgate-ignore slep\nb ▸# stepgate-ignore')),
    'does nothing as sample text': step(fence('text', '# stepgate-ignore-file unchecked-action'), `▸${action('go')}`),
    'stays in its own file': {
      'a.mdx': blocks('<Include src="b.mdx" id="b" />', step(`▸${action('go')}`)),
      'b.mdx': blocks('{/* stepgate-ignore-file unchecked-action */}', step(action('go'))),
    },
  }),
)('a comment %s', (_, example) => {
  const { marks, diagnostics } = lintExample(example)
  expect(diagnostics.map(({ place }) => place)).toEqual(marks)
})
