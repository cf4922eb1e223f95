// What is known of a file that is open in the editor. Open files are read from the editor, and others from the disk.
import { type Definition, definitionsIn } from '../../src/editor/definitions.ts'
import { readMdxInSections } from '../../src/editor/sections.ts'
import type { LintedFile } from '../../src/lint/code/linted-file.ts'
import { lint } from '../../src/lint/lint.ts'
import type { Diagnostic } from '../../src/runbook/source/diagnostic.ts'
import { MACHINE } from '../lint/machine.ts'

export class Analysis {
  readonly diagnostics: Diagnostic[]
  /** This is the last reading that could be parsed, since most of typing leaves a tag open. */
  readonly linted: LintedFile | undefined
  #definitions?: Definition[]

  constructor(file: string, openText: (file: string) => string | undefined, earlier?: Analysis) {
    let linted: LintedFile | undefined
    // Many cells import the same helpers.
    const texts = new Map<string, string>()
    const read = (path: string): string => {
      const text = texts.get(path) ?? openText(path) ?? MACHINE.read(path)
      texts.set(path, text)
      return text
    }
    const machine = { ...MACHINE, read, readMdx: readMdxInSections }
    const { diagnostics } = lint([file], machine, ([own]) => {
      linted = own
      return []
    })
    // A mistake in an included file keeps this one from running, so it is shown here too.
    this.diagnostics = diagnostics.flatMap((found) => {
      const { place, severity, reason } = found
      if (place.file === file) return found
      return severity === 'error'
        ? { ...found, place: { file, line: 1, column: 1 }, reason: `${place.file}:${place.line}: ${reason}` }
        : []
    })
    const isUnread = this.diagnostics.some(({ rule }) => rule === 'syntax')
    this.linted = isUnread ? (earlier?.linted ?? linted) : linted
  }

  get definitions(): Definition[] {
    return (this.#definitions ??= this.linted ? definitionsIn(this.linted) : [])
  }
}
