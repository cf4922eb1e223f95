// Kills a run at a chosen point, resumes it as an operator would, and checks what happened against the cells' own log.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { onTestFinished, vi } from 'vitest'
import { loadRun } from '../../server/store/runs.ts'
import { summarise } from '../../src/report/summary.ts'
import { book, sh, step, tag } from '../support/runbook.ts'
import type { Sandbox } from '../support/sandbox.ts'

const ITEMS = ['n1', 'n2', 'n3', 'n4', 'n5', 'n6']
const act = (key: string, more = '') => sh(`echo "${key}" >> log\n${more}`)
const check = (key: string) => sh(`grep -qxF "${key}" log`, 'verify')
const TEXT = book(
  '',
  step('first', act('first', `NODES='${JSON.stringify(ITEMS)}'; BASE=kept`), check('first')),
  tag(
    'Each',
    { item: 'N', of: 'NODES' },
    step('drain', sh('test "$BASE" = kept', 'verify'), act('drain[$N]', 'MINE=$N'), check('drain[$N]')),
    step('boot', act('boot[$N]', 'test "$MINE" = "$N"')),
  ),
  step('last', act('last', 'test "$BASE" = kept')),
)
const ORDER = ['first', ...ITEMS.flatMap((item) => [`drain[${item}]`, `boot[${item}]`]), 'last']

function journal(box: Sandbox) {
  const runs = path.join(box.home, 'runs')
  const id = fs.existsSync(runs) ? fs.readdirSync(runs).find((name) => !name.startsWith('.')) : undefined
  const lines = id ? fs.readFileSync(path.join(runs, id, 'journal.jsonl'), 'utf8').split('\n').length - 1 : 0
  return { id: id!, lines }
}

/** Takes one run to its end, killing its runner again and again. Returns how many kills landed, and where. */
export async function runWithKills(box: Sandbox, random: () => number) {
  box.write('book.mdx', TEXT)
  vi.stubEnv('STEPGATE_HOME', box.home)
  onTestFinished(() => void vi.unstubAllEnvs())
  const landed: string[] = []
  const reruns = new Map<string, number>()
  let passed: string[] = []
  let args = ['run', 'book.mdx']
  for (;;) {
    const target = journal(box).lines + 1 + Math.floor(random() * 10)
    const { child, done } = box.start([...args, '--yes'])
    let isOver = false
    void done.then(() => (isOver = true))
    while (!isOver && journal(box).lines < target) await new Promise((resolve) => setTimeout(resolve, 1))
    for (const end = performance.now() + random() * 8; performance.now() < end;);
    // Half of the time the cell's processes go too, as in a power cut.
    child.kill('SIGKILL')
    if (random() < 0.5) box.powerCut()
    const { exit } = await done
    while (box.processes().length) await new Promise((resolve) => setTimeout(resolve, 5))

    const summary = summarise(loadRun(journal(box).id))
    const { steps } = summary
    const log = (box.read('log') ?? '').split('\n').filter(Boolean)
    const nowPassed = steps.filter(({ status }) => status === 'passed').map(({ key }) => key)
    assert.deepEqual(nowPassed.slice(0, passed.length), passed, 'a finished step was forgotten')
    passed = nowPassed
    for (const key of ORDER) {
      const times = log.filter((line) => line === key).length
      assert.ok(times <= 1 + (reruns.get(key) ?? 0), `${key} ran ${times} times, unasked`)
      assert.ok(times > 0 || !passed.includes(key), `${key} passed without running`)
    }
    assert.ok(
      log.every((key) => ORDER.indexOf(key) <= passed.length),
      'a step ran ahead of an unsettled one',
    )
    if (exit === 'SIGKILL') landed.push(summary.status)
    if (summary.status === 'passed') {
      assert.deepEqual([...new Set(log)], ORDER)
      return landed
    }
    assert.ok(['unknown', 'waiting'].includes(summary.status), JSON.stringify(summary))
    const unknown = steps.find(({ status }) => status === 'unknown')?.key
    // A repeat is allowed for only where the action is known to have run.
    if (unknown) reruns.set(unknown, log.filter((line) => line === unknown).length)
    args = ['resume', summary.run, ...(unknown ? ['--rerun'] : [])]
  }
}

/** The same seed gives the same choices, though the machine's timing still moves each kill a little. */
export function seeded(seed: number) {
  let state = seed
  return () => (state = (state * 48271) % 2147483647) / 2147483647
}
