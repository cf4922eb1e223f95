// Finds the programs that a cell calls, including those that it calls through sudo, ssh and the like.
import { parse } from 'unbash'
import { walk, wordsOf, type Visit } from './tree.ts'

export interface Call {
  /** The program's name, without its folder. */
  program: string
  args: string[]
  /** The offset in the cell's code. A call inside another's argument has the offset of the outer call. */
  offset: number
}

interface Wrapper {
  /** Options that take the next word as their value. */
  valued: RegExp
  /** How many operands, such as a host, come before the command. */
  operands?: number
  /** Whether the command is passed as text to another shell. */
  isText?: boolean
}

const NONE = /^$/
const IMAGE_CHROOT = { valued: NONE, operands: 1, isText: true }
const WRAPPERS = new Map<string, Wrapper>([
  ['sudo', { valued: /^(-\w*[ugCDhpRTU]|--user|--group)$/ }],
  ['doas', { valued: /^-[uC]$/ }],
  ['env', { valued: /^-[uC]$/ }],
  ['exec', { valued: /^-a$/ }],
  ['nohup', { valued: NONE }],
  ['nice', { valued: /^-n$/ }],
  ['xargs', { valued: /^-[adEILnPs]$/ }],
  ['timeout', { valued: /^-[ks]$/, operands: 1 }],
  ['flock', { valued: /^-[wE]$/, operands: 1 }],
  ['watch', { valued: /^(-n|--interval)$/ }],
  ['chroot', { valued: NONE, operands: 1 }],
  ['cm-chroot', IMAGE_CHROOT],
  ['cm-chroot-sw-img', IMAGE_CHROOT],
  ['ssh', { valued: /^-[46AaCfGgKkMNnqsTtVvXxYy]*[BbcDEeFIiJLlmOoPpQRSWw]$/, operands: 1, isText: true }],
])
export const SHELL = /^(ba|z|da|a|m?k)?sh$/
/** How many wrappers may be nested in one command. The limit is far above real use. */
const MAX_WRAPPERS = 8

/** The command that a wrapper is to run, which may be empty; undefined for any other program. */
export function wrapped({ program, args }: Call): string[] | undefined {
  const wrapper = WRAPPERS.get(program)
  if (!wrapper) return undefined
  let operands = wrapper.operands ?? 0
  for (let index = 0; index < args.length; index++) {
    const word = args[index] ?? ''
    if (wrapper.valued.test(word)) index++
    else if (!/^(-|\w+=)/.test(word) && operands-- === 0) return args.slice(index)
  }
  return []
}

/** The call that these words make, then each one inside it. */
export function callsOf([name, ...args]: string[], offset: number, depth = 0): Call[] {
  if (name === undefined || depth > MAX_WRAPPERS) return []
  const call = { program: name.slice(name.lastIndexOf('/') + 1), args, offset }
  const inText = (text: string): Call[] =>
    walk(parse(text)).flatMap(({ node }) => (node.type === 'Command' ? callsOf(wordsOf(node), offset, depth + 1) : []))
  const inner = wrapped(call)
  if (inner) {
    return [call, ...(WRAPPERS.get(call.program)?.isText ? inText(inner.join(' ')) : callsOf(inner, offset, depth + 1))]
  }
  const flag = SHELL.test(call.program) || call.program === 'su' ? args.findIndex((arg) => /^-\w*c$/.test(arg)) : -1
  if (flag >= 0) return [call, ...inText(args[flag + 1] ?? '')]
  const isExec = args.includes('exec') && args.includes('--')
  return isExec ? [call, ...callsOf(args.slice(args.indexOf('--') + 1), offset, depth + 1)] : [call]
}

export function callsIn(visits: Visit[]): Call[] {
  return visits.flatMap(({ node }) => (node.type === 'Command' ? callsOf(wordsOf(node), node.pos) : []))
}

/** Where nothing marks the start of an inner command, each argument is tried as its program. */
export function possibleCallsIn({ args, offset }: Call): Call[] {
  return args.flatMap((_, index) => callsOf(args.slice(index), offset))
}

/** The call itself and, for one such as `docker exec -i db psql`, those that it may make in the container. */
export function withInnerCalls(call: Call): Call[] {
  const entersContainer =
    /^(docker|podman|nerdctl)$/.test(call.program) && call.args.some((arg) => /^(exec|run)$/.test(arg))
  return entersContainer ? [call, ...possibleCallsIn(call)] : [call]
}
