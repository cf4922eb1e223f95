import { errorsInZx } from '../../server/lint/machine.ts'
import { lint } from '../../src/lint/lint.ts'
import type { Example } from '../../src/lint/rules/rule.ts'
import { ValueError } from '../../src/plan/template.ts'

/** Lints files held in memory. `marks` are the places of each `▸`, which is taken out first. */
export function lintExample(example: Example) {
  const files = new Map(Object.entries(typeof example === 'string' ? { 'a.mdx': example } : example))
  const marks = [...files].flatMap(([file, text]) =>
    text
      .split('\n')
      .flatMap((line, row) =>
        [...line.matchAll(/▸/g)].map(({ index }, earlier) => ({ file, line: row + 1, column: index - earlier + 1 })),
      ),
  )
  const read = (file: string) => {
    if (!files.has(file)) throw new ValueError(`${file} does not exist.`)
    return files.get(file)!.replaceAll('▸', '')
  }
  return { marks, ...lint([...files.keys()].slice(0, 1), { read, exists: (file) => files.has(file), errorsInZx }) }
}
