import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { MarkerReader } from '../../server/cells/terminal/marker.ts'

const MARKER = '\x1b]7770;42\x07'

test('the marker is found, and nothing else is lost, wherever the chunks are cut', async () => {
  const piece = fc.constantFrom('a', '\x1b', '\x1b]77', '\x1b[0m', '\n', MARKER)
  await fc.assert(
    fc.property(fc.array(piece), fc.integer({ min: 1, max: 15 }), (pieces, size) => {
      const whole = pieces.join('') + MARKER
      let seen = ''
      const reader = new MarkerReader(
        MARKER,
        (text) => (seen += text),
        () => (seen += '|'),
      )
      for (let at = 0; at < whole.length; at += size) reader.write(whole.slice(at, at + size))
      expect(seen).toBe(whole.replaceAll(MARKER, '|'))
    }),
    { seed: 1, numRuns: 1000 },
  )
})
