// Takes `book.mdx` to its end through the API, overrides each failure, and prints their messages by step.
import fs from 'node:fs'
import { create } from '../../bin/api.js'

const run = await create('book.mdx', { inputs: JSON.parse(fs.readFileSync('inputs.json', 'utf8')) })
const failures = {}
for (let summary; (summary = await run.goOn({ confirmAll: true })).status !== 'passed';) {
  const failed = summary.steps.find(({ status }) => status === 'failed')
  if (!failed) throw new Error(`The run has stopped with no failure: ${JSON.stringify(summary)}`)
  failures[failed.id] = failed.message
  const { request } = run.choices(failed.key).find(({ id }) => id === 'override')
  await run.request({ ...request, reason: 'next' })
}
await run.close()
console.log(JSON.stringify(failures))
