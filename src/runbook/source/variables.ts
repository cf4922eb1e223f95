import type { At, Source } from './source.ts'
import { VARIABLE_NAME } from '../../plan/template.ts'

/** Bash sets these itself, refuses to set them, or stops working when they hold something else. */
const SHELL_NAMES = new Set(
  `_ __proto__ BASH BASHOPTS BASHPID DIRSTACK EPOCHREALTIME EPOCHSECONDS EUID FUNCNAME GROUPS HISTCMD IFS LINENO
   OLDPWD OPTIND PATH PIPESTATUS PPID PS4 PWD RANDOM SECONDS SHELLOPTS SHLVL SRANDOM UID`.split(/\s+/),
)

/** Checks a name that the runbook gives a value to. */
export function checkVariable(source: Source, at: At, name: string): void {
  if (!VARIABLE_NAME.test(name)) {
    const reason = `Expected a variable's name, but found "${name}".`
    source.error(at, 'variable-name', reason, 'Use letters, digits and "_", with no "$" and no digit at the start.')
  } else if (name.startsWith('STEPGATE_') || name.startsWith('BASH_') || SHELL_NAMES.has(name)) {
    const owner = name.startsWith('STEPGATE_') ? 'Stepgate' : 'the shell'
    source.error(at, 'reserved-name', `${name} is reserved for ${owner}.`, `Choose another name, such as MY_${name}.`)
  }
}

/** `${NAME:-x}` would stay as plain text, and an `expect absent` of that text could never fail. */
export function checkTemplate(source: Source, at: At, template: string): void {
  const [broken] = /(?<!\$)\$\{(?![A-Za-z_]\w*\})[^}\n]{0,40}\}?/.exec(template) ?? []
  if (broken === undefined) return
  const remedy = 'Only a plain name is replaced. Work the value out in a cell, or write "$${" for a literal "${".'
  source.error(at, 'template', `Expected "\${NAME}", but found "${broken}".`, remedy)
}
