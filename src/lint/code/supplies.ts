// Keeps track of the programs and files that a runbook's own commands install or write.

const PACKAGE_MANAGERS =
  /^(apk|apt|apt-get|aptitude|asdf|brew|cargo|conda|dnf|dpkg|gem|go|make|mamba|micromamba|mise|nix|nix-env|npm|pacman|pip[\d.]*|pipx|pkg|pnpm|port|python[\d.]*|rpm|snap|uv|yarn|yum|zypper)$/
const INSTALLS = /^(install|reinstall|add|ci|i|--install|-[iUS][Avhyu]*)$/
const COPIERS = /^(cp|install|ln|mv|rsync|scp)$/
const WRITERS = /^(curl|tee|touch|wget)$/
const BUILDERS = /^(cargo|cmake|go|gradle|make|mvn|ninja|nix|npm|pnpm|yarn)$/
const ARCHIVE_ENDING = /\.(git|zip|tgz|tar(\.\w+)?)$/

function lastNameOf(path: string): string {
  return path.replace(/\/+$/, '').replace(/.*\//s, '')
}

function unpacks(program: string, args: string[]): boolean {
  if (program === 'tar') return /^-?[a-z]*x/.test(args[0] ?? '') || args.some((arg) => /^(-[a-z]*x|--extract)/.test(arg))
  if (program === 'git' || program === 'gh') return args.includes('clone')
  return program === 'unzip' || program === 'virtualenv' || (/^(python|uv)/.test(program) && args.includes('venv'))
}

export class Supplies {
  /** The command that may have brought programs or functions which it does not name. */
  unnamedPrograms: string | undefined
  /** The same for files. */
  unnamedFiles: string | undefined
  /** Maps the last name of each to the path that it was copied from, if it was. */
  readonly #written = new Map<string, string | undefined>()
  readonly #folders = new Set<string>()
  readonly #madeExecutable = new Set<string>()

  noteFile(path: string): void {
    this.#written.set(lastNameOf(path), undefined)
  }

  /** For code that cannot be read beforehand, such as that of an `eval`. */
  noteUnseen(command: string): void {
    this.unnamedPrograms = this.unnamedFiles = command
  }

  noteCall(program: string, args: string[]): void {
    const operands = args.filter((arg) => !arg.startsWith('-'))
    for (const [index, arg] of args.entries())
      if (/^(-o|--output)$/.test(args[index - 1] ?? '')) this.noteFile(arg)
      else if (arg.startsWith('--output=')) this.noteFile(arg.slice('--output='.length))
    if (program === 'chmod') for (const path of operands) this.#madeExecutable.add(lastNameOf(path))
    else if (WRITERS.test(program)) for (const path of operands) this.noteFile(path)
    else if (COPIERS.test(program)) {
      for (const path of operands.slice(0, -1))
        if (!this.#written.has(lastNameOf(path))) this.#written.set(lastNameOf(path), path)
      this.noteFile(operands.at(-1) ?? '')
      if (program === 'rsync' || args.some((arg) => /^-\w*[rRa]/.test(arg))) this.unnamedFiles = program
    } else if (PACKAGE_MANAGERS.test(program) && args.some((arg) => INSTALLS.test(arg))) {
      for (const name of operands) this.noteFile(name.replace(/(?<=\w)[=@<>].*/s, ''))
      this.noteUnseen(program)
    } else if (unpacks(program, args)) {
      for (const path of operands) this.#folders.add(lastNameOf(path).replace(ARCHIVE_ENDING, ''))
      for (const path of operands) this.noteFile(path)
      this.noteUnseen(program)
    } else if (BUILDERS.test(program)) this.unnamedFiles = program
  }

  /** Whether a command has named this program or file as something that it makes. `path` is `name` from the root. */
  has(name: string, path = name): boolean {
    const last = lastNameOf(name)
    const bare = (text = ''): string => text.replace(/^\.\//, '')
    // Copying a script elsewhere does not make the original.
    const isCopied = name.includes('/') && bare(this.#written.get(last)) === bare(name)
    const isInFolder = path.split('/').some((folder) => /[^.]/.test(folder) && this.#folders.has(folder))
    return (this.#written.has(last) && !isCopied) || isInFolder
  }

  isMadeExecutable(path: string): boolean {
    return this.#madeExecutable.has(lastNameOf(path))
  }
}
