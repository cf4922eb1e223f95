// What Stepgate knows of the options that other tools give a block.

type Option = readonly [name: string, value: string]

/** These say how a block or its output looks, or are read elsewhere. The names are in lower case, without `-`, `_` or `.`. */
const HARMLESS = new Set(
  `title caption filename file name label id class lang language engine linenums linenos linenostart linenumbers numberlines
  showlinenumbers startfrom hllines highlight emphasizelines mark lines wrap frame copy copyable nocopy icon expandable
  collapse dedent force echo include results message warning comment output tidy cache figcap codefold dataprompt prompt
  prompts datalang input user dir scroll cwd interpreter interactive terminalrows promptenv closeterminalonsuccess
  mimetype substitutions category tag timeout`.split(/\s+/),
)
const SWITCHED_ON = /^(eval|exec|execute|run|test)$/
const SWITCHED_OFF = /^(excludefromrunall|skip|ignore|no(run|exec|eval|test)|skipexecution|donotrun)$/
const [YES, NO] = [/^(true|t|yes|on|1)$/i, /^(false|f|no|off|0|never)$/i]

const plain = (name: string): string => name.toLowerCase().replace(/[-_.]/g, '')

export function switchesOff([name, value]: Option): boolean {
  if (plain(name) === 'tags') return value.includes('skip-execution')
  return SWITCHED_ON.test(plain(name)) ? NO.test(value) : SWITCHED_OFF.test(plain(name)) && YES.test(value)
}

export function isHarmless([name, value]: Option): boolean {
  if (plain(name) === 'tags') return (value.match(/[\w-]+/g) ?? []).every((tag) => /^(hide|remove|scroll)-/.test(tag))
  if (SWITCHED_ON.test(plain(name))) return YES.test(value)
  if (SWITCHED_OFF.test(plain(name)) || plain(name) === 'background') return NO.test(value)
  // What has no letter is a list of lines to highlight.
  return HARMLESS.has(plain(name)) || !/\p{L}/u.test(name)
}
