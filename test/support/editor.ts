// Talks to `stepgate lsp` as an editor does.
import { spawn } from 'node:child_process'
import { pathToFileURL } from 'node:url'
import { createMessageConnection, type Diagnostic } from 'vscode-languageserver/node'

export async function openEditor(command: string[], env: NodeJS.ProcessEnv) {
  const [program, ...args] = command
  const server = spawn(program!, [...args, 'lsp', '--stdio'], { env, stdio: ['pipe', 'pipe', 'inherit'] })
  const connection = createMessageConnection(server.stdout, server.stdin)
  const waiting = new Map<string, (diagnostics: Diagnostic[]) => void>()
  const versions = new Map<string, number>()
  connection.onNotification('textDocument/publishDiagnostics', ({ uri, diagnostics }) =>
    waiting.get(uri)?.(diagnostics),
  )
  connection.listen()
  await connection.sendRequest('initialize', { processId: null, rootUri: null, capabilities: {} })
  const uriOf = (file: string) => pathToFileURL(file).href
  const diagnosticsOf = (file: string) => new Promise<Diagnostic[]>((resolve) => waiting.set(uriOf(file), resolve))
  return {
    diagnosticsOf,
    /** Opens the file with this text, or changes it, and gives its diagnostics. */
    type(file: string, text: string) {
      const textDocument = { uri: uriOf(file), version: (versions.get(file) ?? 0) + 1, languageId: 'mdx', text }
      const method = versions.has(file) ? 'didChange' : 'didOpen'
      versions.set(file, textDocument.version)
      void connection.sendNotification(`textDocument/${method}`, { textDocument, contentChanges: [{ text }] })
      return diagnosticsOf(file)
    },
    ask: <Result>(method: string, file: string, params: object = {}) =>
      connection.sendRequest<Result>(`textDocument/${method}`, { textDocument: { uri: uriOf(file) }, ...params }),
    close() {
      connection.dispose()
      server.stdin.end()
    },
  }
}
