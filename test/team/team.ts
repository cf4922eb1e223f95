// People with state folders of their own, and a repository that they share.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { expect } from 'vitest'
import { book, log, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'

export const SECRET = 'made-up-Larch-6604'
export const WAIT = step('wait', tag('Confirm', {}, 'Go on.'))
export const HALVES = book(
  'lock: db\ninputs:\n  TOKEN: { secret: true }',
  step('first', sh('LEFT=kept; echo first >> log; echo "$TOKEN"')),
  WAIT,
  step('second', log('second "$LEFT"')),
)

export function team(box = sandbox()) {
  const repository = path.join(box.root, 'team.git')
  const git = (args: string[], input?: string) =>
    execFileSync('git', ['-C', repository, ...args], { input, maxBuffer: Infinity }).toString()
  execFileSync('git', ['init', '--quiet', '--bare', repository])
  const person = (name: string, own: NodeJS.ProcessEnv = {}) => {
    const env = {
      STEPGATE_TEAM: repository,
      STEPGATE_OPERATOR: name,
      STEPGATE_HOME: `${box.home}-${name}`,
      TOKEN: SECRET,
      ...own,
    }
    return {
      env,
      run: (...args: string[]) => box.run(args, env),
      json: (...args: string[]) => box.json(args, env),
      async does(...args: string[]) {
        const { exit, stdout, stderr } = await box.run(args, env)
        expect(exit, stderr).toBe(0)
        return stdout
      },
      async isRefused(...args: string[]) {
        const { exit, stdout, stderr } = await box.run(args, env)
        expect(exit, stdout + stderr).toBe(2)
        return stderr
      },
      finish: (id: string) => box.run(['resume', id, '--yes', '--confirm-all'], env),
    }
  }
  const [day, night] = [person('day'), person('night')]
  return {
    ...{ box, repository, git, person, day, night },
    everything: () => git(['cat-file', '--batch-all-objects', '--batch']),
    /** The repository is out of reach while this runs. */
    async without<Result>(work: () => Promise<Result>) {
      fs.renameSync(repository, `${repository}.away`)
      return work().finally(() => fs.renameSync(`${repository}.away`, repository))
    },
    async halfDone(text = HALVES, by = day, ...flags: string[]) {
      box.write('book.mdx', text)
      const { id, exit, stderr } = await by.json('run', 'book.mdx', '--yes', ...flags)
      expect(exit, stderr).toBe(3)
      return id
    },
    /** The environment in which this script stands in for git. `$GIT` is the real one. */
    withGit(script: string) {
      const folder = fs.mkdtempSync(path.join(box.root, 'bin-'))
      const real = execFileSync('sh', ['-c', 'command -v git']).toString().trim()
      fs.writeFileSync(
        path.join(folder, 'git'),
        `#!/bin/bash\nGIT=${real} HERE=${folder} PATH='${box.env.PATH}'\n${script}\n`,
        { mode: 0o700 },
      )
      return { PATH: `${folder}:${box.env.PATH}` }
    },
  }
}
