import { expect, test } from 'vitest'
import { FLEET } from '../support/fleet.ts'
import { sandbox } from '../support/sandbox.ts'

test('a report opens with what went wrong, links each finding, and folds the passes that went well', async () => {
  const box = sandbox()
  const { id } = await box.runText(FLEET)
  const resumed = await box.run(['resume', id, '--step', 'upgrade', '--override', 'They follow tomorrow', '--yes'])
  expect(resumed.stdout).toContain('is complete, with overrides')
  const report = async (...args: string[]) => (await box.run(['report', id, ...args])).stdout
  const [markdown, full, html] = await Promise.all([report(), report('--full'), report('--format', 'html')])

  const [opening = ''] = markdown.split('\n## ')
  expect(opening.split('\n').length).toBeLessThan(25)
  for (const words of ['passed, with 2 overrides', 'TARGET=1.9.0', 'Duration', 'They follow tomorrow'])
    expect(opening).toContain(words)
  expect(opening.match(/(Failed|Overridden): \[upgrade\\\[n(7|19)\\?\]\]\(#/g)).toHaveLength(4)
  expect(markdown).toMatch(/^## .*time/im)

  expect(markdown).toContain('name: n19')
  expect(markdown).not.toContain('name: n20')
  for (const whole of [full, html]) expect(whole).toContain('name: n20')
  const targets = [...html.matchAll(/href="#([^"]+)"/g)].map(([, target]) => target)
  expect(targets.length).toBeGreaterThanOrEqual(4)
  for (const target of targets) expect(html).toContain(`id="${target}"`)
})
