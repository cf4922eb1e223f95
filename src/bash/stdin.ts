// Says what a command does with its stdin.
import { SHELL, wrapped, type Call } from './calls.ts'
import type { Visit } from './tree.ts'

/** Whether a person who typed this would get a prompt. */
export function opensShell(call: Call): boolean {
  const { program, args } = call
  const has = (pattern: RegExp): boolean => args.some((arg) => pattern.test(arg))
  const isBare = wrapped(call)?.length === 0
  if (program === 'ssh') return isBare && !has(/^-[46AaCfgnqTtv]*[NVGOQWTn]/)
  if (program.includes('chroot')) return isBare && !has(/^--(help|version)$/)
  if (program === 'sudo' || program === 'doas') return isBare && has(/^(-[EH]*[is]|--login|--shell)$/)
  if (program === 'su') return !has(/^(-\w*c|--command.*)$/)
  if (SHELL.test(program)) return args.every((arg) => /^(-[il]+|--login)$/.test(arg))
  return /^(docker|podman)$/.test(program) && has(/^-(it|ti)$/) && /(^|\/)(ba|z|a)?sh$/.test(args.at(-1) ?? '')
}

export function hasOwnInput({ node, parents }: Visit): boolean {
  return [...parents, node].some(
    (each, index, path) =>
      ('redirects' in each && each.redirects.some(({ operator }) => operator.startsWith('<'))) ||
      (each.type === 'Pipeline' && each.commands[0] !== path[index + 1]),
  )
}

/** Whether this is a shell that takes its script from stdin, and so from neither `-c` nor a file. */
export function readsScript({ program, args }: Call): boolean {
  if (!SHELL.test(program)) return false
  const isValue = (index: number): boolean => /^([-+][a-zA-Z]*[oO]|--(rc|init-)file)$/.test(args[index - 1] ?? '')
  const at = args.findIndex((arg, index) => (!/^[-+]/.test(arg) || args[index - 1] === '--') && !isValue(index))
  const has = (pattern: RegExp): boolean => (at < 0 ? args : args.slice(0, at)).some((arg) => pattern.test(arg))
  if (has(/^-[a-zA-Z]*c|^--(help|version)$/)) return false
  return at < 0 || has(/^-[a-zA-Z]*s/) || /^\/dev\/(stdin|fd\/0)$/.test(args[at] ?? '')
}

/** These hand their stdin on only when they are told to, and a program that reads nothing exits 0. */
export function droppedInput(call: Call): { reason: string; remedy: string } | undefined {
  const { program, args } = call
  const reason = `${program} does not pass the fence's text on, so nothing would run and the cell would pass.`
  if (program === 'ssh') {
    const own = args.slice(0, args.length - (wrapped(call)?.length ?? 0))
    return own.some((arg) => /^-[46AaCqTtvXxY]*n/.test(arg)) ? { reason, remedy: 'Remove -n.' } : undefined
  }
  const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args
  const entersContainer =
    /^(kubectl|oc|docker|podman|nerdctl)$/.test(program) && own.some((arg) => /^(exec|run)$/.test(arg))
  // Compose passes stdin on by default.
  const mayPassOn = own.some((arg) =>
    /^(compose$|-[qt]*i|--(stdin|interactive)(=true)?$|(--attach=)?stdin$)/i.test(arg),
  )
  return entersContainer && !mayPassOn ? { reason, remedy: 'Add -i.' } : undefined
}
