// The language server. It reads files, and runs nothing in them.
import { fileURLToPath, pathToFileURL } from 'node:url'
import {
  CodeActionKind,
  type CodeAction,
  CompletionItemKind,
  type Connection,
  type Diagnostic as EditorDiagnostic,
  DiagnosticSeverity,
  type Position,
  Range,
  TextDocuments,
  TextDocumentSyncKind,
} from 'vscode-languageserver'
import { TextDocument } from 'vscode-languageserver-textdocument'
import { type Offer, offerAt } from '../../src/editor/context.ts'
import { definitionAt } from '../../src/editor/definitions.ts'
import { fixesFor } from '../../src/editor/fixes.ts'
import type { Diagnostic } from '../../src/runbook/source/diagnostic.ts'
import { isMarkdownFile } from '../../src/runbook/syntax/tree.ts'
import { Analysis } from './analysis.ts'
import { outlineOf } from './outline.ts'

const KINDS: Record<Offer['kind'], CompletionItemKind> = {
  component: CompletionItemKind.Class,
  option: CompletionItemKind.Property,
  variable: CompletionItemKind.Variable,
}

/** A file that has never been saved has no path, and is read as MDX. */
function fileOf(uri: string): string {
  return uri.startsWith('file:') ? fileURLToPath(uri) : `/${encodeURIComponent(uri)}.mdx`
}

function linesOf(document: TextDocument): string[] {
  return document.getText().split(/\r\n?|\n/)
}

function toEditor({ place, severity, rule, reason, remedy }: Diagnostic, lines: string[]): EditorDiagnostic {
  const [line, start] = [place.line - 1, place.column - 1]
  const { length } = /^\S*/.exec(lines[line]?.slice(start) ?? '')?.[0] ?? ''
  return {
    range: Range.create(line, start, line, start + length),
    severity: severity === 'error' ? DiagnosticSeverity.Error : DiagnosticSeverity.Warning,
    ...{ code: rule, source: 'stepgate', message: `${reason}\n${remedy}` },
  }
}

export function serveEditor(connection: Connection): void {
  const documents = new TextDocuments(TextDocument)
  const analyses = new Map<string, Analysis>()
  /** The open files whose analysis is older than some change. Any of them may include the file that changed. */
  const outdated = new Set<string>()
  const openText = (file: string): string | undefined =>
    documents
      .all()
      .find(({ uri }) => fileOf(uri) === file)
      ?.getText()

  function analysisOf(document: TextDocument): Analysis {
    const { uri, version } = document
    const known = analyses.get(uri)
    if (!outdated.delete(uri) && known) return known
    const analysis = new Analysis(fileOf(uri), openText, known)
    analyses.set(uri, analysis)
    const lines = linesOf(document)
    void connection.sendDiagnostics({
      uri,
      version,
      diagnostics: analysis.diagnostics.map((found) => toEditor(found, lines)),
    })
    return analysis
  }

  function analyseSoon(first: string): void {
    for (const uri of [first, ...documents.keys()]) outdated.add(uri)
    // Keys that have been typed meanwhile are taken in first, so that they cost one analysis together.
    setTimeout(function next() {
      const [uri] = outdated
      if (uri === undefined) return
      const document = documents.get(uri)
      if (document) analysisOf(document)
      outdated.delete(uri)
      setTimeout(next)
    })
  }

  /** Answers a request about an open file. */
  function about<Params extends { textDocument: { uri: string } }, Result>(
    answer: (document: TextDocument, params: Params) => Result,
  ): (params: Params) => Result | undefined {
    return (params) => {
      const document = documents.get(params.textDocument.uri)
      return document && answer(document, params)
    }
  }

  function offerIn(document: TextDocument, position: Position): Offer | undefined {
    const { uri } = document
    const variables = (): Offer['words'] => {
      // The names from before the last key are good enough, and are there at once.
      const { definitions } = analyses.get(uri) ?? analysisOf(document)
      const here = { file: fileOf(uri), line: position.line + 1 }
      return Object.fromEntries(
        definitions.map(({ name }) => [name, definitionAt(definitions, name, here)?.about ?? '']),
      )
    }
    return offerAt(document.getText().slice(0, document.offsetAt(position)).replaceAll('\r', ''), variables)
  }

  function wordAt(document: TextDocument, { line, character }: Position, pattern: RegExp): string {
    const words = [...(linesOf(document)[line] ?? '').matchAll(pattern)]
    return words.find(({ 0: word, index }) => index <= character && character <= index + word.length)?.[0] ?? ''
  }

  connection.onInitialize(() => ({
    serverInfo: { name: 'stepgate' },
    capabilities: {
      textDocumentSync: TextDocumentSyncKind.Incremental,
      completionProvider: { triggerCharacters: ['<', '$', '{', '.', '"', ' '] },
      hoverProvider: true,
      definitionProvider: true,
      documentSymbolProvider: true,
      codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix] },
    },
  }))
  documents.onDidChangeContent(({ document }) => analyseSoon(document.uri))
  documents.onDidClose(({ document: { uri } }) => {
    analyses.delete(uri)
    void connection.sendDiagnostics({ uri, diagnostics: [] })
    analyseSoon(uri)
  })

  connection.onCompletion(
    about((document, { position }) => {
      const offer = offerIn(document, position)
      return Object.entries(offer?.words ?? {}).map(([label, value]) => ({
        label,
        kind: offer && KINDS[offer.kind],
        insertText: label + (offer?.suffixOf?.(label) ?? ''),
        documentation: value,
      }))
    }),
  )
  connection.onHover(
    about((document, { position }) => {
      analysisOf(document)
      const offer = offerIn(document, position)
      const word = wordAt(document, position, offer?.kind === 'variable' ? /\w+/g : /[\w-]+/g)
      if (!offer || !Object.hasOwn(offer.words, word)) return undefined
      // A variable's description is the author's text, and is not Markdown.
      return {
        contents: { kind: offer.kind === 'variable' ? 'plaintext' : 'markdown', value: offer.words[word] ?? '' },
      } as const
    }),
  )
  connection.onDefinition(
    about((document, { position }) => {
      const here = { file: fileOf(document.uri), line: position.line + 1 }
      const { place } = definitionAt(analysisOf(document).definitions, wordAt(document, position, /\w+/g), here) ?? {}
      if (!place) return undefined
      const start = { line: place.line - 1, character: place.column - 1 }
      return {
        uri: place.file === here.file ? document.uri : pathToFileURL(place.file).href,
        range: Range.create(start, start),
      }
    }),
  )
  connection.onDocumentSymbol(about((document) => analysisOf(document).linted?.nodes.slice(0, 1).flatMap(outlineOf)))
  connection.onCodeAction(
    about((document, { range: { start, end } }) => {
      const lines = linesOf(document)
      const touched = analysisOf(document).diagnostics.filter(
        ({ place }) => start.line < place.line && place.line <= end.line + 1,
      )
      return touched
        .sort((a, b) => a.severity.localeCompare(b.severity))
        .flatMap((found) =>
          fixesFor(found, lines, !isMarkdownFile(fileOf(document.uri))).map(
            ({ title, line, from, to, text }): CodeAction => ({
              title,
              kind: CodeActionKind.QuickFix,
              diagnostics: [toEditor(found, lines)],
              edit: {
                changes: { [document.uri]: [{ range: Range.create(line - 1, from, line - 1, to), newText: text }] },
              },
            }),
          ),
        )
    }),
  )
  documents.listen(connection)
  connection.listen()
}
