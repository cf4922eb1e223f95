export const BACKGROUND = '#0d0f13'
export const FOREGROUND = '#e3e6ec'

/** The eight terminal colours in their usual order, each light enough to read on the background. */
export const COLOURS = {
  black: '#9aa2b1',
  red: '#ff9d9d',
  green: '#7fd69b',
  yellow: '#f0c36a',
  blue: '#9dbbff',
  magenta: '#d7aefb',
  cyan: '#7fd4de',
  white: FOREGROUND,
}
