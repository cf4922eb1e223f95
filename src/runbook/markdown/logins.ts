// Follows the logins and changes of user in a document. What comes after one is written for that shell, and not for ours.
import { loginIn } from './wording.ts'

interface Login {
  /** The command or the words that log in. */
  how: string
  line: number
  isInProse?: boolean
  host?: string
}

export interface AfterLogin {
  doubt: string
  /** The host on which the whole block is meant to run, if that is known. */
  host?: string
}

const WORD = /(?:"[^"]*"|'[^']*'|<[^<>]*>|\$\([^()]*\)|[^\s"'])+/g
const COMMAND = /(?:"[^"]*"|'[^']*'|\$\([^()]*\)|\\.|[^;&"']|(?<=[<>])&)+/g
const SSH_OPTION_WITH_VALUE = /^-[^-]*[BbcDEeFIiJLlmOoPpQRSWw]$/
const SSH_OPTION_WITHOUT_SHELL = /^-[^-o]*[NfGOVWQ]/
const SHELL = String.raw`(?:\S*\/)?(?:ba|z|a|da)?sh(?: -[il]| --login)*`
const SUDO = String.raw`(?:sudo (?:-\w*[ug] [^\s-]\S* |-\S+ )*)?`
/** Each of these opens a shell, since it names no command but a shell. */
const OPENS_A_SHELL = new RegExp(
  [
    String.raw`^sudo(?=.* (?:-\w*[is]\w*|--login|--shell)\b)(?: -\w*[ug] [^\s-]\S*| -\S+)+$`,
    String.raw`^${SUDO}su(?! .*(?:-c|--command)\b)(?: |$)`,
    String.raw`^(?:sudo|doas)(?: -\w*[ug] [^\s-]\S*| -\S+)* ${SHELL}$`,
    String.raw`\b(?:exec|debug|run|attach|nsenter|rsh|enter)\b.* ${SHELL}$`,
    String.raw`^${SUDO}(?:chroot|cm-chroot\S*|arch-chroot) \S+(?: ${SHELL})?$`,
    String.raw`^(?:oc|kubectl)\b.* (?:debug|node-shell)\b(?!.* -- )|^oc\b.* rsh(?: -\w [^\s-]\S*| -\S+)* \S+$`,
    String.raw`^${SUDO}nsenter(?: (?:-t|--target) [^\s-]\S*| -\S+)+$`,
    String.raw`^(?:gcloud|bosh|vagrant|minikube|tsh|az|cf|fly|juju|kops|docker-machine)\b.* ssh\b(?!.* (?:--command|-c|--)[ =]\S)`,
    String.raw`^aws\b.* start-session\b|^${SUDO}(?:mosh|telnet|newgrp|toolbox|machinectl shell|multipass shell|lxc shell|lxc-attach|pct enter|cephadm shell)\b(?!.* -- )`,
  ].join('|'),
)

function withoutOptions(words: string[]): string[] {
  const start = words.findIndex(
    (word, index) => !word.startsWith('-') && !SSH_OPTION_WITH_VALUE.test(words[index - 1] ?? ''),
  )
  return start < 0 ? [] : words.slice(start)
}

/** What `ssh` logs in to, or undefined where it runs a command and comes back. */
function destinationOf([program, ...words]: string[]): { host?: string } | undefined {
  if (program !== 'ssh') return undefined
  const [host, ...after] = withoutOptions(words)
  const command = withoutOptions(after)
  if (!host || words.slice(0, words.length - command.length).some((word) => SSH_OPTION_WITHOUT_SHELL.test(word)))
    return undefined
  if (command.length)
    return /^["']?(tmux|screen)\b/.test(command[0] ?? '') ||
      OPENS_A_SHELL.test(command.join(' ').replace(/^["']|["']$/g, ''))
      ? {}
      : undefined
  // A port or a key would be lost on the way, so such a login is not offered as a host.
  return words.length === 1 && /^\w[\w.@-]*$/.test(host) ? { host } : {}
}

function loginBy(command: string): { host?: string } | undefined {
  const words = command.match(WORD) ?? []
  // With its input from elsewhere, the shell ends by itself.
  if (words.some((word) => word === '|' || /^<(?![^<>]*>)/.test(word))) return undefined
  return (
    destinationOf(words[0] === 'sudo' ? words.slice(1) : words) ??
    (OPENS_A_SHELL.test(words.join(' ')) ? {} : undefined)
  )
}

export class Logins {
  #open: Login[] = []

  readProse(text: string, line: number): void {
    const how = loginIn(text)
    if (how === null) this.#open = []
    else if (how && !this.#open.length) this.#open.push({ how, line, isInProse: true })
  }

  /** @param commands The block's commands, each on one line. */
  readBlock(commands: string[], line: number): AfterLogin | undefined {
    const inside = new Set<Login | undefined>()
    for (const command of commands.flatMap((each) => each.replace(/\s#.*/, '').match(COMMAND) ?? [])) {
      const how = command.trim()
      const login = how.length < 500 ? loginBy(how) : undefined
      // A sentence that says to log in is often followed by the command that does so.
      if (login && this.#open.at(-1)?.isInProse) this.#open.pop()
      if (how) inside.add(this.#open.at(-1))
      if (/^(exit|logout)$/.test(how)) this.#open.pop()
      // A host that is named on another host may not be the one that has this name here.
      else if (login) this.#open.push({ how, line, host: this.#open.length ? undefined : login.host })
    }
    const last = [...inside].findLast(Boolean)
    if (!last) return undefined
    return {
      doubt: `It follows a login on line ${last.line} ("${last.how}"), but would run in a new shell on this machine.`,
      host: inside.size === 1 ? last.host : undefined,
    }
  }
}
