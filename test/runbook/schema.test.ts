import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import YAML from 'yaml'
import { z } from 'zod'
import { KEYS } from '../../src/runbook/front-matter/front-matter.ts'
import { KEYS as INPUT_KEYS, TYPES } from '../../src/runbook/front-matter/input.ts'
import { jsonSchema } from '../../src/runbook/front-matter/schema.ts'
import { PROJECT } from '../support/sandbox.ts'
import { front, parse } from './write.ts'

const schema = JSON.parse(JSON.stringify(jsonSchema()))
const validator = z.fromJSONSchema(schema as never)
const fits = (yaml: string) => validator.safeParse(YAML.parse(yaml)).success

test("the schema has the parser's keys and types", () => {
  const input = schema.properties.inputs.anyOf[0].additionalProperties.anyOf[0].properties
  expect([Object.keys(schema.properties), Object.keys(input), input.type.enum]).toEqual([KEYS, INPUT_KEYS, TYPES])
})

test.each([
  [true, 'title: 2027\nsidebar: { order: 1 }\ncwd: ..\nlock: cluster-${A}\nsecrets: [TOKEN]\ninputs: { A: }'],
  [true, 'inputs:\nrequires:'],
  [true, 'inputs: { A: { type: list, default: [1, b] }, B: { type: semver, default: 1.30, ask: later } }'],
  [true, 'inputs: { A: { options: [1, two], optional: true, secret: false, pattern: ".+", description: x } }'],
  [true, 'requires: { jq: 1.6, ssh: "*", etcdctl: { range: ">=3", version: etcdctl version } }'],
  [false, 'title: [a]'],
  [false, 'lock: ""'],
  [false, 'secrets: TOKEN'],
  [false, 'secrets: [my-token]'],
  [false, 'inputs: [A]'],
  [false, 'inputs: { A: text }'],
  [false, 'inputs: { my-input: }'],
  [false, 'inputs: { A: { type: text } }'],
  [false, 'inputs: { A: { defualt: 1 } }'],
  [false, 'inputs: { A: { default: } }'],
  [false, 'inputs: { A: { options: [] } }'],
  [false, 'inputs: { A: { secret: yes } }'],
  [false, 'inputs: { A: { ask: now } }'],
  [false, 'requires: [jq]'],
  [false, 'requires: { jq: { versions: "1" } }'],
])('the schema and the parser both say %s to %j', (verdict, yaml) => {
  expect({ schema: fits(yaml), parser: !parse(front(yaml)).diagnostics.length }).toEqual({
    schema: verdict,
    parser: verdict,
  })
})

test.each(fs.globSync('runbooks/*/*.mdx', { cwd: PROJECT }))('the schema accepts %s', (file) => {
  const [, yaml = '{}'] = /^---\n(.*?)\n---/s.exec(fs.readFileSync(path.join(PROJECT, file), 'utf8')) ?? []
  expect(fits(yaml)).toBe(true)
})
