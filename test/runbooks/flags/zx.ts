// Lists the commands that zx code runs.
import ts from 'typescript'
import { commandsInShell } from './shell.ts'

/** A value stands as a shell variable of the same name, so `${TF}` and `${process.env.TF}` are both `$TF`. */
export function commandsInZx(code: string): string[][] {
  const found: string[][] = []
  const visit = (node: ts.Node) => {
    if (ts.isTaggedTemplateExpression(node)) found.push(...commandsInShell(asShell(node.template)))
    ts.forEachChild(node, visit)
  }
  visit(ts.createSourceFile('cell.ts', code, ts.ScriptTarget.Latest, true))
  return found
}

function asShell(template: ts.TemplateLiteral) {
  if (ts.isNoSubstitutionTemplateLiteral(template)) return template.text
  const spans = template.templateSpans.map(({ expression, literal }) => {
    return `$${/\w+$/.exec(expression.getText())?.[0] ?? 'value'}${literal.text}`
  })
  return template.head.text + spans.join('')
}
