// Keeps track of the programs and files that a runbook's own commands install or write.
import { folderOf, joinPath } from '../../plan/paths.ts'
import { type Argument, type KnownValues, pathIn, textsOf } from './known-values.ts'

const PACKAGE_MANAGERS =
  /^(apk|apt|apt-get|aptitude|asdf|brew|cargo|conda|dnf|dpkg|gem|go|make|mamba|micromamba|mise|nix|nix-env|npm|pacman|pip[\d.]*|pipx|pkg|pnpm|port|python[\d.]*|rpm|snap|uv|yarn|yum|zypper)$/
const INSTALLS = /^(install|reinstall|add|ci|i|--install|-[iUS][Avhyu]*)$/
const COPIERS = /^(cp|install|ln|mv|rsync|scp)$/
const BUILDERS = /^(cargo|cmake|go|gradle|make|mvn|ninja|nix|npm|pnpm|yarn)$/
const ARCHIVE_ENDING = /\.(git|zip|tgz|tar(\.\w+)?)$/

function lastNameOf(path: string): string {
  return path.replace(/\/+$/, '').replace(/.*\//s, '')
}

function unpacks(program: string, args: string[]): boolean {
  if (program === 'tar')
    return /^-?[a-z]*x/.test(args[0] ?? '') || args.some((arg) => /^(-[a-z]*x|--extract)/.test(arg))
  if (program === 'git' || program === 'gh') return args.includes('clone')
  return program === 'unzip' || program === 'virtualenv' || (/^(python|uv)/.test(program) && args.includes('venv'))
}

function tidy(path: string | undefined): string | undefined {
  return path && joinPath('', path.replace(/\/+/g, '/')).replace(/\/$/, '')
}

export class Supplies {
  /** The command that may have brought programs or functions which it does not name. */
  unnamedPrograms: string | undefined
  /** The same for files. */
  unnamedFiles: string | undefined
  /** `path` is missing where only a run can tell the folder, as for a program that comes in a package. */
  readonly #files: { name: string; path: string | undefined }[] = []
  readonly #folders: string[] = []
  readonly #madeExecutable: string[] = []

  copy(): Supplies {
    const copy = Object.assign(new Supplies(), this)
    copy.#files.push(...this.#files)
    copy.#folders.push(...this.#folders)
    copy.#madeExecutable.push(...this.#madeExecutable)
    return copy
  }

  noteFile({ written, value }: Omit<Argument, 'offset'>, values: KnownValues): void {
    this.#files.push({ name: lastNameOf(value ?? written), path: tidy(pathIn(values, value)) })
  }

  /** For code that cannot be read beforehand, such as that of an `eval`. */
  noteUnseen(command: string): void {
    this.unnamedPrograms = this.unnamedFiles = command
  }

  noteCall(program: string, args: Argument[], values: KnownValues): void {
    const texts = textsOf(args)
    const has = (pattern: RegExp): boolean => texts.some((text) => pattern.test(text))
    const operands = args.filter(({ written }) => !written.startsWith('-'))
    const names = textsOf(operands).map(lastNameOf)
    const noteIn = (folder: string | undefined, name: string): void =>
      this.noteFile({ written: name, value: folder && `${folder}/${name}` }, values)
    for (const [index, arg] of args.entries())
      if (/^(-[A-Za-z]*[oO]|--output)$/.test(texts[index - 1] ?? '')) this.noteFile(arg, values)
    if (program === 'chmod') this.#madeExecutable.push(...names)
    else if (program === 'tee' || program === 'touch') for (const file of operands) this.noteFile(file, values)
    else if (program === 'wget' || (program === 'curl' && has(/^(-[A-Za-z]*O|--remote-name)/)))
      for (const name of names) noteIn('.', name)
    else if (COPIERS.test(program)) {
      const last = operands.at(-1)
      if (last) this.noteFile(last, values)
      for (const name of names.slice(0, -1)) noteIn(last?.value, name)
      if (program === 'rsync' || has(/^-\w*[rRa]/)) this.unnamedFiles = program
    } else if (PACKAGE_MANAGERS.test(program) && has(INSTALLS)) {
      for (const name of names) noteIn(undefined, name.replace(/[=@<>].*/s, ''))
      this.noteUnseen(program)
    } else if (unpacks(program, texts)) {
      const named = [...operands.map(({ value }) => value), ...names.map((name) => name.replace(ARCHIVE_ENDING, ''))]
      const folders = named.flatMap((folder) => tidy(pathIn(values, folder)) || [])
      this.#folders.push(...folders.filter((folder) => folder !== tidy(values.get('PWD'))))
      this.noteUnseen(program)
    } else if (BUILDERS.test(program)) this.unnamedFiles = program
  }

  /** Whether a command has written this file, or has unpacked a folder that it would be in. */
  hasFile(written: string, target: string | undefined): boolean {
    const [name, path] = [lastNameOf(target ?? written), tidy(target)]
    return (
      this.#files.some((file) => file.name === name && (!file.path || !path || file.path === path)) ||
      this.#folders.some((folder) => path?.startsWith(`${folder}/`))
    )
  }

  /** A copy of `/etc/nginx` is no nginx, so a file counts only in a folder for programs. */
  hasProgram(program: string, searchPath: string | undefined): boolean {
    const folders = searchPath?.split(':').map(tidy) ?? []
    const isForPrograms = (folder: string): boolean => /\/s?bin\/$/.test(folder) || folders.includes(tidy(folder))
    return this.#files.some(({ name, path }) => name === program && (!path || isForPrograms(folderOf(path))))
  }

  isMadeExecutable(path: string): boolean {
    return this.#madeExecutable.includes(lastNameOf(path))
  }
}
