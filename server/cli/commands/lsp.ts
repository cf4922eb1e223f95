import { createConnection } from 'vscode-languageserver/node'
import { serveEditor } from '../../lsp/server.ts'

export function lsp(): void {
  serveEditor(createConnection(process.stdin, process.stdout))
}
