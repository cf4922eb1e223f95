import path from 'node:path'
import type { Created } from '../../src/run/events.ts'
import { filesFolder, makePrivateFolder } from '../store/home.ts'

/** A pager would wait for a key that nobody is going to press. */
const NO_PAGERS = { PAGER: 'cat', GIT_PAGER: 'cat', MANPAGER: 'cat', SYSTEMD_PAGER: 'cat', AWS_PAGER: '' }
/** These would make bash read a profile, set options, or believe in another terminal's size. */
const NOT_INHERITED = ['BASH_ENV', 'ENV', 'SHELLOPTS', 'BASHOPTS', 'POSIXLY_CORRECT', 'COLUMNS', 'LINES']

/** What every cell of this run starts from. */
export function startingEnvironment({ run, source, rehearsal }: Created): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries(
      Object.entries(rehearsal?.env ?? process.env).filter(([name]) => !NOT_INHERITED.includes(name)),
    ),
    ...NO_PAGERS,
    TERM: 'xterm-256color',
    STEPGATE_RUNBOOK_DIR: path.dirname(source.path),
    STEPGATE_RUN_DIR: makePrivateFolder(filesFolder(run)),
  }
}
