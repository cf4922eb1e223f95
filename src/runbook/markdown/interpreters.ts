// Tells a block that was written for a program other than bash.

const SHELLS = /^(sh|bash|dash)$/
const SIGNS: [name: string, sign: RegExp][] = [
  [
    'PowerShell',
    /^PS( [A-Z]:\\.*| [/~]\S*)?> |^(\$\w+ = |\$env:\w+|(Get|Set|New|Remove|Start|Stop|Restart|Invoke|Install|Import|Add|Test)-[A-Z]\w+(\s|$))/,
  ],
  ['the Windows command prompt', /^[A-Z]:\\[^>]*>/],
  ['SQL', /^(> )?(SELECT|SET|SHOW|ALTER|CREATE|DROP|INSERT|UPDATE|DELETE|GRANT|USE) /],
  ['Python', /^>>> /],
  [
    'a database’s own prompt',
    /^(mysql|mongo|sqlite|redis|cqlsh(:\w+)?|SQL|MariaDB \[.*\]|[\w.]+:(\d+|PRIMARY|SECONDARY))> |^\w+=[#>] /,
  ],
]

/** The program that a `#!` line names, or an option such as Runme's `interpreter`. */
export function namedInterpreterOf([first = '']: string[], option?: string): string | undefined {
  const command = option ?? /^#!\s*(\/.*)/.exec(first)?.[1]
  const names = command?.split(/\s+/).map((word) => word.slice(word.lastIndexOf('/') + 1))
  const program = names?.find((name) => name !== 'env' && !/^-|=/.test(name))
  return program && !SHELLS.test(program) ? program : undefined
}

export function guessInterpreterOf(lines: string[]): string | undefined {
  const start = lines.find((line) => /^\s*[^\s#]/.test(line))?.trim() ?? ''
  return SIGNS.find(([, sign]) => sign.test(start))?.[0]
}
