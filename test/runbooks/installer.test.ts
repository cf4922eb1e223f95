import { expect, test } from 'vitest'
import { readNode, requireSuitable, withSchematic } from '../../runbooks/lib/installer.mjs'

const HEADING = 'NODE   NAMESPACE   TYPE   ID   VERSION   NAME   VERSION\n'
const [OURS, PLAIN] = ['5c4e3a71c', 'registry.example/siderolabs/installer']

function node(names: string[], platform = 'metal', secureBoot = 'false') {
  const rows = names.map((name) => `192.0.2.1   runtime   ExtensionStatus   0   1   ${name}\n`)
  return readNode('n', { extensions: HEADING + rows.join(''), platform, secureBoot })
}
const FROM_FACTORY = ['zfs   v2', `schematic   ${OURS}`]

test.each([
  [node(FROM_FACTORY), 'f.example/installer', '1.14.0', new RegExp(`/installer/${OURS}$`)],
  [node(FROM_FACTORY, 'digital-ocean'), 'f.example/digital-ocean-installer', '1.14.0', new RegExp(`/${OURS}$`)],
  [node(FROM_FACTORY, 'metal', 'true'), 'f.example/metal-installer-secureboot', '1.14.0', new RegExp(`/${OURS}$`)],
  [node([]), 'f.example/metal-installer', '1.14.0', /-installer\/3765[0-9a-f]{60}$/],
  [node([]), PLAIN, '1.13.9', /siderolabs\/installer$/],
  [node(['zfs   v2'], 'aws'), 'registry.example/our-installer', '1.14.0', /our-installer$/],
])('%j takes %s for Talos %s', (given, installer, talos, expected) => {
  const image = withSchematic(given, installer)
  requireSuitable(given, image, talos)
  expect(image).toMatch(expected)
})

test.each([
  [node([]), PLAIN, '1.14.0', 'no longer published'],
  [node(FROM_FACTORY), PLAIN, '1.13.9', 'has a schematic'],
  [node(['zfs   v2']), PLAIN, '1.13.9', 'would lose zfs'],
  [node(['zfs   v2']), 'f.example/metal-installer', '1.13.9', 'would lose zfs'],
  [node([], 'aws'), PLAIN, '1.13.9', 'HOST/aws-installer'],
  [node(FROM_FACTORY, 'aws'), 'f.example/metal-installer', '1.13.9', 'HOST/aws-installer'],
  [node(FROM_FACTORY, 'aws', 'true'), 'f.example/aws-installer', '1.13.9', 'HOST/aws-installer-secureboot'],
])('%j is refused %s for Talos %s', (given, installer, talos, reason) => {
  expect(() => requireSuitable(given, withSchematic(given, installer), talos)).toThrow(reason)
})

test.each(['extensions', 'secureBoot', 'platform'])('a node that is silent about its %s is not judged', (name) => {
  const answers = { extensions: HEADING, secureBoot: 'false\n', platform: 'metal\n', [name]: '' }
  expect(() => readNode('n', answers)).toThrow('did not tell')
})
