// Generated operators change the target of generated runbooks in every way, through the real command. The oracle is
// the log that the cells write, so it owes nothing to what Stepgate believes.
import fs from 'node:fs'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { makeKey, signText } from '../support/approvers.ts'
import { Sandbox } from '../support/sandbox.ts'
import { runsOf, SCALED } from '../support/seed.ts'
import { contextOf, filesOf, PROGRAMS, type Shape, shapes, sightOf, type Target } from './generated-runbook.ts'

interface Move {
  what: string
  name: string
  passes: number
}

const moves = fc.array<Move>(
  fc.record({
    what: fc.constantFrom('input', 'shell', 'env', 'preset', 'back', 'recheck', 'rerun', 'input', 'shell', 'context'),
    name: fc.constantFrom('a', 'b', 'c'),
    passes: fc.nat(2),
  }),
  { minLength: 3, maxLength: 6 },
)
const endings = fc.constantFrom<string>('roll back', 'finish', 'roll back from another shell')

/** A case in which most features meet, so that the quick test does not depend on its seed for them. */
const CROWDED: [Shape, Move[], string] = [
  {
    hasEnv: true,
    hasApproval: true,
    blocks: (['baseline', 'collected', 'include', 'script', 'secret'] as const).map((aim) => ({
      aim,
      owes: true,
      isLoop: false,
    })),
  },
  [
    { what: 'input', name: 'b', passes: 0 },
    { what: 'shell', name: 'b', passes: 1 },
    { what: 'env', name: 'b', passes: 2 },
    { what: 'context', name: 'b', passes: 1 },
  ],
  'finish',
]

const shellOf = (profile: string) => ({ AWS_PROFILE: profile, SITE: `site.${profile}` })

class Operator {
  readonly box = new Sandbox()
  target: Target = { cluster: 'a', edition: 0, profile: 'a', context: 'a' }
  /** What has acted and what is owed, as the lines of the log without their verb. */
  readonly done = new Set<string>()
  readonly owed = new Set<string>()
  readonly undone: string[] = []
  readonly seen: Record<string, number>
  readonly #shape: Shape
  #preset = 'a'
  #approved?: Target
  #id = ''
  #read = 0

  constructor(shape: Shape, seen: Record<string, number>) {
    this.#shape = shape
    this.seen = seen
    for (const [name, script] of Object.entries(PROGRAMS))
      fs.writeFileSync(this.box.path(name), script, { mode: 0o755 })
    Object.assign(this.box.env, { PATH: `${this.box.work}:${this.box.env.PATH}`, KUBECONFIG: '.kube/config' })
    this.#switchTo(this.target.context)
    if (shape.hasApproval) this.box.write('approvers', makeKey(this.box, 'key'))
    this.#save(0)
  }

  async start() {
    await this.#command(['run', 'book.mdx', '--preset', 'usual'], 1)
  }

  async move({ what, name, passes }: Move) {
    const { target } = this
    const resume = (...flags: string[]) => ['resume', this.#id, ...flags]
    if (what === 'input') {
      await this.#command(resume('--from', 'first', '--input', `CLUSTER=${name}`), passes, { ...target, cluster: name })
    } else if (what === 'env') {
      this.#save(target.edition + 1)
      await this.#command(resume('--reload', '--from', 'first'), passes, { ...target, edition: target.edition + 1 })
    } else if (what === 'preset') {
      this.#preset = name
      this.#save(target.edition)
      await this.#command(resume('--reload', '--recheck'), passes)
    } else if (what === 'shell' && name !== target.profile) {
      await this.#expectRefusal(resume('--rerun'), name)
      await this.#command(resume('--recheck', '--accept-env', 'moved'), passes, { ...target, profile: name })
    } else if (what === 'context' && name !== target.context) {
      this.#switchTo(name)
      await this.#command(resume('--recheck', '--accept-env', 'moved'), passes, { ...target, context: name })
    } else
      await this.#command(
        what === 'back' ? resume('--from', 'first') : resume(`--${what === 'rerun' ? what : 'recheck'}`),
        passes,
      )
  }

  async rollBack(isOtherShell: boolean) {
    const abort = ['abort', this.#id, '--rollback', '--yes']
    if (isOtherShell) await this.#expectRefusal(abort, 'other')
    const [flags, profile] = isOtherShell ? [['--accept-env', 'no other'], 'other'] : [[], this.target.profile]
    const { exit, stderr } = await this.#underOldContexts([...abort, ...flags], profile)
    expect(exit, stderr).toBe(0)
    this.#readLog()
    expect(this.undone).toEqual([...this.done].reverse())
  }

  async finish() {
    this.box.write('finish', '')
    let exit = await this.#command(['resume', this.#id, '--recheck'], 99)
    // Each old debt is paid only when that is asked for.
    for (let left = 30; exit === 3 && left; left--) exit = await this.#command(['resume', this.#id, '--rerun'], 99)
    expect(exit).toBe(0)
    expect([...this.owed]).toEqual([])
  }

  #switchTo(context: string) {
    this.box.write('.kube/config', `current-context: ${context}\n`)
  }

  /** Runs the command again for as long as it asks for the context that an act had. */
  async #underOldContexts(args: string[], profile: string) {
    for (;;) {
      const result = await this.box.json(args, shellOf(profile))
      const [, old] = /acted\son\sanother\starget.*?was\s"(\w)"/s.exec(result.stderr) ?? []
      this.#switchTo(old ?? this.target.context)
      if (!old) return result
      this.seen.oldContexts!++
    }
  }

  #save(edition: number) {
    for (const [name, text] of Object.entries(filesOf(this.#shape, edition, this.#preset))) this.box.write(name, text)
  }

  async #expectRefusal(args: string[], profile: string) {
    const before = this.box.read('log')
    const { exit, stderr } = await this.box.run([...args, '--yes'], shellOf(profile))
    expect(stderr).toContain(`AWS_PROFILE was "${this.target.profile}", and is "${profile}" here`)
    expect([exit, this.box.read('log')]).toEqual([2, before])
  }

  /** Runs a command that means this target, and signs what the run then asks to have signed. */
  async #command(args: string[], passes: number, target = this.target): Promise<number | string> {
    const { box } = this
    box.write('passes', String(passes))
    this.target = target
    // Going back returns to the context that the step began with, so the present one is accepted anew.
    const flags = args.includes('--from') ? ['--yes', '--accept-env', 'as it is'] : ['--yes']
    const { exit, id, stderr, summary } = await this.#underOldContexts([...args, ...flags], target.profile)
    expect(exit, `${args.join(' ')}: ${stderr}`).not.toBe(2)
    this.#id = id
    this.#readLog()
    if (!summary.steps.some(({ key, status }: Record<string, string>) => key === 'approved' && status === 'waiting'))
      return exit
    const request = (await box.run(['request', id])).stdout
    expect(request).toContain(`AWS_PROFILE = ${target.profile}`)
    if (this.#shape.hasEnv) expect(request).toContain(contextOf(this.#shape, target))
    box.write('key.sig', signText(box, 'key', request))
    this.seen.approvedAgain! += Number(this.#approved !== undefined)
    this.#approved = target
    return this.#command(['resume', id, '--approval', 'key.sig'], passes)
  }

  #readLog() {
    const lines = (this.box.read('log') ?? '').split('\n').slice(0, -1)
    for (const line of lines.slice(this.#read)) {
      const [verb, block, item] = line.split(' ')
      const what = line.slice(line.indexOf(' ') + 1)
      const meant = `${block} ${item} ${sightOf(this.#shape, Number(block), this.target)}`
      if (verb === 'act') {
        expect(what).toBe(meant)
        if (this.#shape.hasApproval) expect(this.#approved, line).toEqual(this.target)
        this.done.delete(what)
        this.done.add(what)
        if (this.#shape.blocks[Number(block)]!.owes) this.owed.add(what)
      } else if (verb === 'undo') {
        this.undone.push(what)
        this.seen.oldRollbacks! += Number(what !== meant)
      } else {
        if (!this.owed.delete(what)) expect(what).toBe(meant)
        this.seen.oldDebts! += Number(what !== meant)
      }
    }
    this.#read = lines.length
  }
}

test('a run acts on, undoes, pays for and has approved only the target that it really had', SCALED, async () => {
  const seen = { oldRollbacks: 0, oldDebts: 0, approvedAgain: 0, oldContexts: 0 }
  await fc.assert(
    fc.asyncProperty(shapes, moves, endings, async (shape, moves, ending) => {
      const operator = new Operator(shape, seen)
      try {
        await operator.start()
        for (const move of moves) await operator.move(move)
        await (ending === 'finish' ? operator.finish() : operator.rollBack(ending !== 'roll back'))
      } finally {
        operator.box.dispose()
      }
    }),
    // A case takes seconds, so shrinking one would take minutes.
    { ...runsOf(12), examples: [CROWDED], endOnFailure: true, unbiased: true },
  )
  // The property would hold, emptily, of runs that never came to these.
  for (const [name, count] of Object.entries(seen)) expect(count, name).toBeGreaterThan(0)
})
