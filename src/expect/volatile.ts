/** Each matches text that will be different the next time: a time, a duration, an id or an address. */
const FORMS = [
  String.raw`\d{4}-?\d\d-?\d\d(?:[T_ -]?\d\d:?\d\d(?::?\d\d)?(?:[.,]\d+)?(?: ?(?:Z|UTC|[+-]\d\d:?\d\d))?)?`,
  String.raw`(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +)?(?:\d\d? +)?(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) +\d{1,4}(?: +\d\d:\d\d(?::\d\d)?)?(?: +[A-Z]{3,4})?(?: +\d{4})?`,
  String.raw`\d\d?:\d\d:\d\d(?:\.\d+)?`,
  String.raw`[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}`,
  // Only at a terminal does git follow a commit with the branches that point to it.
  String.raw`[\da-f]{7,} \((?:HEAD|tag: |origin/|main|master)[^()\n]{0,200}\)`,
  String.raw`(?=[a-f]*\d)[\da-f]{7,}`,
  String.raw`\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?`,
  String.raw`(?:\d+(?:\.\d+)? ?(?:[nµum]?s|[mhdy]|min|sec(?:ond)?s?|minutes?|hours?|days?))+(?: ago)?`,
  String.raw`\d+(?:\.\d+)? ?[kKMGT]i?B?`,
  String.raw`(?<=(?:pid|PID)[:= ] ?)\d+`,
  // Kubernetes ends a pod's name with characters from this alphabet.
  String.raw`(?<=-)(?:[2456789bcdfghjklmnpqrstvwxz]{8,10}-)?(?=[a-z]*\d|(?<=\w{8}-))[2456789bcdfghjklmnpqrstvwxz]{5}`,
  // The folder of mktemp's files differs from one user to the next.
  String.raw`(?:(?:/[\w.-]{1,60}){0,10}/)?tmp\.\w{6,10}`,
]
const VOLATILE = new RegExp(String.raw`\[secret\]|(?<![A-Za-z\d]|\d\.)(?:${FORMS.join('|')})(?![A-Za-z\d]|\.\d)`, 'g')

/** Puts `...` in the place of whatever will be different the next time. */
export function leaveOpen(text: string): string {
  return text.replace(VOLATILE, '...').replace(/\.{3,}(?:[\s:,/-]*\.{3,})*/g, '...')
}
