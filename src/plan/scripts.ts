const COMMAND_START = /(?:^|[;&|(`{!]|\b(?:then|do|else|if|until|while|sudo|exec|time|env)\s)\s*(?:\w+=\S*\s+)*/.source
/** A program that is named by its path, or one that fills in its own files from the environment. */
const OWN_PROGRAM =
  /(?!\w+=|\/(?:usr\/)?s?bin\/)(?:[\w.~$"'{}-]*\/|(?:source|\.|make|just|task|npm|envsubst|helmfile|ansible\S*|docker.compose|python\S*|node|(?:ba)?sh(?! -c))\s)/
    .source
const SCRIPT = new RegExp(`${COMMAND_START}${OWN_PROGRAM}|\\w\\.(?:sh|bash|py|rb|pl|[cm]?[jt]s)\\b`, 'm')

/** Whether this code runs code that is not in the runbook, and that may read any variable from its environment. */
export function runsAScript(code: string): boolean {
  return SCRIPT.test(code.replaceAll('\\\n', ' ').replace(/^\s*(#|\/\/).*/gm, ''))
}
