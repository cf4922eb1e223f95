// Reads from a cell's text whether it may set a secret, and whether its final values would show every such secret.
import { parse } from 'unbash'
import { wordsOf } from '../bash/tree.ts'
import { namesInCode } from '../plan/names.ts'
import type { Cell } from '../plan/plan.ts'
import { runsAScript } from '../plan/scripts.ts'
import { BashReader, type Surroundings } from './bash-reader.ts'
import { confined, NOTHING, setting, UNKNOWN, type Effect, type Loss } from './effect.ts'
import { isSecretName } from './names.ts'

export interface Setters extends Pick<BashReader, 'literals' | 'isTypedUnseen'> {
  /** The secrets that the text may set, with nobody typing them. */
  named: string[]
  /** Whether it runs code that is not in the text, which may set any secret. */
  hasUnknown: boolean
  typed: string[]
  /** The variables that are read from the terminal with the echo surely on, and are no secrets. */
  answers: string[]
  copies: string[]
  /** Whether a zx cell has a constant or a field that is named like a secret. */
  mentionsSecret: boolean
  /** Whether its stdout may hold a secret that it sets. */
  mayPrint: boolean
  /** Why a secret may be gone by the end of the cell, as a clause. */
  loss?: string
  /** Whether a job that it leaves running may print such a secret into a later cell's output. */
  leavesJob: boolean
  /** Whether unknown code runs more than once, so that a secret which it sets may be set twice. */
  repeatsUnknown: boolean
}

/** Without one of these, a secret's name or a call, no text sets a secret, so most cells need not be parsed. */
const MAY_SET =
  /\b(source|eval|export|declare|typeset|local|readonly|read|mapfile|readarray|printf)\b|\.['"]?\s|\$\(|`|:\/\/.*@/
const SET_IN_ZX = /\benv(?:\.|\[['"`])(\w+)(?:['"`]\])?\s*(?:\?\?|\|\||\+)?=(?!=)/g
const UNKNOWN_IN_ZX = /\b(dotenv|loadEnvFile)\b|\(\s*process\.env\s*,|\bprocess\.env(\[[^\]'"]+\])?\s*=(?!=)/

const LOSSES: Record<Loss, string> = {
  again: 'more than once, or clears it',
  subshell: 'in a subshell or a pipeline',
  local: 'as a local variable',
  command: 'for one command only',
  trap: 'in a trap',
  job: 'in a background job',
  script: 'in a script that another shell runs',
}

export function settersIn({ lang, code, capture }: Cell, around: Surroundings): Setters {
  const reader = new BashReader(around)
  const isSecret = (name: string): boolean => isSecretName(around.plan, name)
  const { lost } = lang === 'sh' ? effectOf(code, reader, around) : NOTHING
  // A zx cell reports every value that it gives to a secret, so it loses none.
  const inZx = lang === 'zx' ? [...code.matchAll(SET_IN_ZX)].map(([, name = '']) => name) : []
  const named = [...[...reader.fetched, ...inZx, capture ?? ''].filter(isSecret), ...reader.urls]
  const losses = Object.entries(lost)
  const isRepeat = ([name, why]: [string, Loss]): boolean => name.startsWith(UNKNOWN) && why === 'again'
  const [name, why] = losses.find((loss) => !isRepeat(loss)) ?? []
  return {
    named: [...new Set(named)],
    hasUnknown: reader.fetched.has(UNKNOWN) || (lang === 'zx' && UNKNOWN_IN_ZX.test(code)),
    typed: [...reader.typed],
    // Any script, and any program that is not known, may have turned the echo off, as `stty` does.
    answers: [...reader.answers].filter((name) => !reader.typed.has(name) && !runsAScript(code)),
    isTypedUnseen: reader.isTypedUnseen,
    literals: reader.literals,
    copies: [...reader.copies],
    mentionsSecret:
      lang === 'zx' && [...code.matchAll(/\b(\w+)['"]?\s*(?::|=(?!=))/g)].some(([, each = '']) => isSecret(each)),
    mayPrint: reader.expandsSecret || reader.fetched.has(UNKNOWN),
    loss: why && `it ${name === UNKNOWN ? 'may set a secret' : `sets ${name}`} ${LOSSES[why]}`,
    leavesJob: reader.expandsSecret && losses.some(([, each]) => each === 'job'),
    repeatsUnknown: losses.some(isRepeat),
  }
}

/** The functions and aliases that a cell's text defines, each with code that defines it. */
export function definitionsIn({ lang, code }: Cell): [name: string, text: string][] {
  if (lang !== 'sh' || !/\(\s*\)|\b(function|alias)\b/.test(code)) return []
  return parse(code).commands.flatMap(({ command }): [string, string][] => {
    const text = code.slice(command.pos, command.end)
    const [program, ...args] = command.type === 'Command' ? wordsOf(command) : []
    if (program === 'alias') return args.map((arg) => [arg.replace(/=.*/s, ''), text])
    return command.type === 'Function' ? [[command.name.value, text]] : []
  })
}

function effectOf(code: string, reader: BashReader, { plan, definitions }: Surroundings): Effect {
  const isCalled = [...definitions.keys()].some((name) => code.includes(name) || code.includes('$'))
  if (!isCalled && !MAY_SET.test(code) && !namesInCode(code).some((name) => isSecretName(plan, name))) return NOTHING
  try {
    return reader.read(code)
  } catch (error) {
    if (!(error instanceof RangeError)) throw error
    // The code is nested too deeply to be followed.
    reader.fetched.add(UNKNOWN)
    return confined(setting(UNKNOWN), 'subshell')
  }
}
