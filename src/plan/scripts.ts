// Says what a piece of code may read from its environment, by the programs that it calls. The page needs this too, and has
// no parser for bash, so the text is read by patterns. What they misread counts as a program that is not known.
const namesOf = (text: string): Set<string> => new Set(text.trim().split(/\s+/))

/** These take nothing from a run's values but their arguments. */
const PLAIN = namesOf(`
  : [ [[ alias break cd continue declare done echo esac exit export false fi for function hash case kill let local mapfile
  popd printf pushd pwd read readarray readonly return select set shift shopt test trap true type ulimit umask unset wait
  awk base64 basename cat chmod chown cmp column comm cp cut date dd df diff dirname du expr find grep gunzip gzip head
  hostname id install jq ln ls mkdir mkfifo mktemp mv openssl paste readlink realpath rm rmdir sed seq sha256sum shasum
  sleep sort stat tail tar tee touch tr uname uniq unzip uuidgen wc which whoami yq`)
/** These read only variables of their own, which `pointsAProgram` knows. */
const COMMON = namesOf(`
  apt apt-get argocd aws az cilium consul curl dig dnf docker etcdctl etcdutl flux gcloud gh git gsutil helm ip journalctl
  kubeadm kubectl mysql mysqldump nc nomad op pass pg_ctl pg_dump pg_isready pg_restore pgrep ping podman ps psql rclone
  redis-cli restic rsync scp sops ss ssh sudo systemctl talosctl terraform tofu valkey-cli vault wget yum`)

const HERE_DOCUMENT = /(?<!<)<<-?\s*\\?["']?(\w+)["']?(.*\n)([^]*?)^\s*\1$/gm
const CODE_IN_QUOTES = /\b(?:trap(?: --)? |alias (?:-- )?[\w.-]+=)(?:'([^']*)'|"([^"]*)")/g
const QUOTED = /\\[^]|'[^']*'|"(?:\\[^]|\$\([^()]*\)|(?!\$\([^()]*\))[^"\\])*"|(?<!\S)#.*/g
const SUBSTITUTION = /\$\((?!\()[^()]*\)?|`[^`]*`/g
/** Matches what has no command in it: tests, arithmetic, `${…}`, arrays, joined descriptors and the patterns of a `case`. */
const NO_COMMAND =
  /\[\[(?:(?!\$\(|`).)*?\]\]|\(\(.*?\)\)|\$\{[^{}(`]*\}|(?<==)\([^()]*\)|[<>]&|&>|(?<=(?:\bin|;;)\s+)[^\s()][^()\n]*\)/g
const SEPARATOR = /[\n;&|(`]|(?<!\S)(?:\{|-exec)\s/
const BEFORE_PROGRAM =
  /^(?:\s+|\w+\+?=\S*|(?:!|if|then|elif|else|do|while|until|time|exec|env|command|builtin|nohup|nice|xargs|timeout|sudo(?= +(?:-E|--preserve-env))|-\S*|\d\S*)(?!\S))*/
const FUNCTION_HEAD = /(?:\bfunction\s+)?([\w.:-]+)\s*\(\)/g
const COMMAND_OF_ZX = /\$(?:\.sync)?(?:\([^`]*\))?`([^`]*)`/g
const FILE_OF_CODE = /\w\.(?:sh|bash|py|rb|pl|[cm]?[jt]s)\b/

export type Language = 'sh' | 'zx'

/** The programs that this code calls, without the functions that it defines. */
function programsIn(code: string, lang: Language): string[] {
  if (lang === 'zx') return [...code.matchAll(COMMAND_OF_ZX)].flatMap(([, command = '']) => programsIn(command, 'sh'))
  const inner: string[] = []
  const setAside = (text: string): string => {
    for (const found of text.match(SUBSTITUTION) ?? []) inner.push(found.replace(/^(\$\(|`)|[)`]$/g, ''))
    return '_'
  }
  const defined = [...code.matchAll(FUNCTION_HEAD)].map(([, name]) => name)
  const text = code
    .replaceAll('\\\n', ' ')
    .replace(HERE_DOCUMENT, (_all, _end, rest: string, body: string) => `<<${setAside(body)}${rest}`)
    .replace(CODE_IN_QUOTES, (_all, single?: string, double?: string) => `: ; ${single ?? double} ; :`)
    .replace(QUOTED, (piece) => (piece.startsWith('#') ? '' : piece.startsWith('"') ? setAside(piece) : '_'))
    .replace(FUNCTION_HEAD, '')
    .replace(NO_COMMAND, (piece) =>
      piece.endsWith(')') && !piece.startsWith('(') ? ';' : piece.includes('{') ? '_' : ':',
    )
  const programs = text
    .split(SEPARATOR)
    .flatMap((command) => /^[^\s)}<>]+/.exec(command.replace(BEFORE_PROGRAM, '')) ?? [])
  return [...programs, ...inner.flatMap((each) => programsIn(each, 'sh'))]
    .map((name) => name.replace(/^\/(usr\/)?s?bin\//, ''))
    .filter((name) => !defined.includes(name))
}

/** Whether this command can read no value that it does not name. */
export function callsOnlyPlainTools(command: string): boolean {
  return programsIn(command, 'sh').every((name) => PLAIN.has(name))
}

/** Whether this code runs a script or a program that is not known, either of which may read any variable. */
export function runsAScript(code: string, lang: Language = 'sh', functions: string[] = []): boolean {
  const isKnown = (name: string): boolean => PLAIN.has(name) || COMMON.has(name) || functions.includes(name)
  return (
    (lang === 'zx' && FILE_OF_CODE.test(code)) ||
    /\bdocker.compose\b/.test(code) ||
    !programsIn(code, lang).every(isKnown)
  )
}

/** These look at the working folder only for a file that an option or a redirection names. */
const ELSEWHERE = namesOf(
  ': done echo exit false fi for kill kubectl printf service sleep ssh sudo systemctl talosctl true',
)
const NAMES_A_FILE = /\s(-[fkiF]|--\w*(file|config)\w*)\b|\.\/|\$\{?PWD\b|[<>]\s*(?![\s>&/]|"\/)/
const ON_WHOLE_PATHS = /^\s*(cp|ln|mkdir|mv|rm|rmdir|touch)( +(-\w+|"?\/[^\s;&|]*))+$/gm

/** Whether this code may do something else in another working folder. */
export function mayUseFolder(code: string, lang: Language): boolean {
  const rest = code.replace(ON_WHOLE_PATHS, '')
  return lang === 'zx' || NAMES_A_FILE.test(rest) || !programsIn(rest, lang).every((name) => ELSEWHERE.has(name))
}
