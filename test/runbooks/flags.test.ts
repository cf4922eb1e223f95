import { commandsInZx } from './flags/zx.ts'

// Stand-ins answer whatever they were written to answer, so a misspelt flag passes every rehearsal.
import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { book, fence, sh, step, tag } from '../support/runbook.ts'
import { PROJECT, sandbox } from '../support/sandbox.ts'
import { hasTool } from '../support/tools.ts'
import { ownCommand, TOOL_OF, unknownWords } from './flags/programs.ts'
import { allWith, commandsInShell } from './flags/shell.ts'

function commandsInFile(file: string) {
  const { plan } = parseRunbook(fs.readFileSync(file, 'utf8'), file)
  const versions = plan.requires.flatMap(({ program, range, version }) => {
    return range === '*' ? [] : commandsInShell(version ?? `${program} --version`)
  })
  const cells = allWith(plan, 'kind', 'cell').flatMap(({ lang, code }) => {
    return lang === 'sh' ? commandsInShell(code) : commandsInZx(code)
  })
  return [...versions, ...cells]
}

function audit(folder: string) {
  const files = fs.globSync('**/*.mdx', { cwd: folder })
  const commands = files.flatMap((file) =>
    commandsInFile(path.join(folder, file)).flatMap((command) => {
      const words = ownCommand(command)
      return words ? [{ file, words }] : []
    }),
  )
  const unknown = commands.flatMap(({ file, words }) =>
    unknownWords(words).map((word) => `${file}: ${words[0]} ${word}`),
  )
  return { unknown: [...new Set(unknown)].sort(), commands }
}

describe.skipIf(!Object.values(TOOL_OF).every(hasTool))('talosctl, tofu, kubectl and etcdctl', () => {
  test('know every subcommand and flag that the runbooks give them', () => {
    const { unknown, commands } = audit(path.join(PROJECT, 'runbooks'))
    expect(unknown).toEqual([])
    expect(new Set(commands.map(({ words }) => words[0]))).toEqual(new Set(Object.keys(TOOL_OF)))
  })

  test('are found to be misused in cells, symptoms, substitutions, arrays and zx', () => {
    const box = sandbox()
    const zx = ['await $`kubectl get pods --selecter ${label}`', 'await $`${process.env.TF} show -jsn ${file}`']
    const shell = [
      'x=$(talosctl -n "$NODE" etcd members --wait-timeout 1m | wc -l)',
      'more=(-targt=a); "$TF" -chdir="$DIR" apply -target=b "${more[@]}"',
      'ssh host etcdctl member lst',
      'kubectl exec pod -- ls --colour; echo kubectl --fine',
    ]
    const symptom = tag('Trouble', { title: 'Odd' }, sh('kubectl --context "$C" create secret generic a --from-fil=b'))
    box.write('book.mdx', book('', step('a', sh(shell.join('\n')), fence('zx', zx.join('\n')), symptom)))
    expect(audit(box.work)).toMatchObject({
      unknown: [
        'book.mdx: etcdctl lst',
        'book.mdx: kubectl --from-fil',
        'book.mdx: kubectl --selecter',
        'book.mdx: talosctl --wait-timeout',
        'book.mdx: tofu -jsn',
        'book.mdx: tofu -targt',
      ],
    })
  })
})
