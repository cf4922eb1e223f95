// What the stages that mask a stream have in common.

export const MASK = '[secret]'
/** Text that may start a secret is held back. This many characters reveal nothing, and may be the end of a prompt. */
export const HARMLESS_START = 3

/** Matches a colour code as `grep` writes it, or the start of one at the end of the text. */
// eslint-disable-next-line no-control-regex
export const COLOUR = /\x1b(?:\[[\d;:]{0,40}(?:[mK]|$)|$)/g

/** Stands for each character of a colour code, so that a place in the searched text is that place in the real one. */
export const FILLER = '\0'

export const plain = (searched: string): string => searched.replaceAll(FILLER, '')
export const fill = (text: string): string =>
  text.includes('\x1b') ? text.replace(COLOUR, (code) => FILLER.repeat(code.length)) : text
