import satisfies from 'semver/functions/satisfies.js'
import validRange from 'semver/ranges/valid.js'
import { ValueError } from '../../plan/template.ts'
import { quote } from './shown.ts'

/** After a dot or `_` only a known word marks a pre-release, since `.Final`, `.el9` and `.tar.gz` stand there too. */
const STAGE = String.raw`(?:alpha|beta|rc|cr|dev|devel|pre|preview|prerelease|milestone|ea|nightly|canary|(?:[a-z]+-)?snapshot)(?![a-z])|[abm]\d+(?![a-z\d])`
/** Matches digits with a dot among them, and any letters and signs that are attached to their end. */
const TOKEN = new RegExp(
  String.raw`(?<!\d)(\d+\.[\d.]*)((?:(?<!\.)[-~+]?[a-zµ%\d]|(?:(?<=\d\.)|(?<!\.)_)(?:${STAGE}))[\w.+~-]*)?`,
  'gi',
)
/** A number with a unit, such as `1.5s` or `20.4kB`, is an amount and not a version. */
const UNIT = /^(?:%|(?:[nuµm]?s|m|h|[kKMGTP]i?B?|B)(?![A-Za-z\d]))/
/** `3.6.0-rc.1`, Debian's `3.6.0~rc1`, Gentoo's `3.6.0_rc1`, Python's `3.6.0b2` and Maven's `3.6.0.RC1`. */
const PRE_RELEASE = new RegExp(String.raw`^(?:[-~_]|(?=rc|alpha|beta|dev|pre|[ab]\d|${STAGE}))([\w.~-]+)`, 'i')
/** Each of these is known to name a vendor's build of a release, as in `1.30.2-eks-1` and `15.4-1.pgdg120`. */
const VENDOR =
  /(?<![a-z])(?:eks|eksbuild|gke|aks|k3s|k0s|rke2|rancher|aliyun|tke|vmware|ubuntu|deb|debian|el|amzn|pgdg|alpine|generic|aws|azure|gcp|mariadb|[ce]e|ent|fips|talos)(?![a-z])/i
/** In a range, `-0` is the usual name for the first of all pre-releases. */
const EARLY = new RegExp(String.raw`^0$|(?<![a-z\d])(?:${STAGE})`, 'i')
/** A commit's id, as in `eks-a737599`, may begin like the name of a stage. */
const COMMIT = /(?<![a-z\d])[a-f\d]{7,}(?![a-z\d])/g
/** A version that a range names with a suffix. */
const WITH_SUFFIX = /(\d+\.\d+\.\d+)([-+][\w.+-]+)/g
/** What stands before the seconds of a time of day. */
const CLOCK = /\d:\d\d:$/
/** The semver package reads nothing longer. */
const LONGEST_VERSION = 256

function withoutLeadingZeros(part: string): string {
  return /^\d+$/.test(part) ? part.replace(/^0+(?=\d)/, '') : part
}

/** Puts `+` before a suffix that is known to be a build, and `-` before any other. */
function signed(name: string): string {
  return `${VENDOR.test(name) && !EARLY.test(name.replace(COMMIT, '')) ? '+' : '-'}${name}`
}

function versionAt(line: string, { 0: token, 1: digits = '', 2: suffix = '', index }: RegExpExecArray): string[] {
  if (token.length > LONGEST_VERSION) return []
  const parts = digits.replace(/\.+$/, '').split('.')
  if (parts.length < 2 || parts.length > 3 || parts.includes('')) return []
  const after = digits.endsWith('.') ? line.slice(index + token.length, index + token.length + 2) : ''
  if (/^(x\b|\*)/i.test(after)) return []
  if (parts.length === 2 && (UNIT.test(suffix) || CLOCK.test(line.slice(Math.max(0, index - 5), index)))) return []
  const [, tag = ''] = PRE_RELEASE.exec(suffix) ?? []
  const tags = tag.replace(/[_~]/g, '-').split('.').filter(Boolean).map(withoutLeadingZeros)
  const core = [...parts, '0'].slice(0, 3).map(withoutLeadingZeros).join('.')
  const name = tags.join('.')
  // Debian sorts whatever follows a tilde before the release.
  if (name) return [`${core}${suffix.startsWith('~') ? `-${EARLY.test(name) ? '' : 'pre.'}${name}` : signed(name)}`]
  return [core + (/^\+[a-z\d-]+(\.[a-z\d-]+)*/i.exec(suffix)?.[0] ?? '')]
}

/**
 * The versions in a line, each spelt in full: `v1.11` gives `1.11.0`. A vendor's suffix is spelt as a build, after `+`.
 * An IP address has too many parts to be one.
 */
export function versionsIn(line: string): string[] {
  return [...line.matchAll(TOKEN).flatMap((token) => versionAt(line, token))]
}

export function isRange(text: string): boolean {
  // An empty alternative, as in `1.2 ||`, would let every version through.
  return text.split('||').every((part) => part.trim() !== '') && validRange(text) !== null
}

/** @throws ValueError */
export function parseRange(text: string): string {
  // Leading zeros are dropped, since people write `22.04` and the semver package refuses it.
  const range = text
    .trim()
    .replace(/\s+/g, ' ')
    .replace(/(?<![\dA-Za-uw-z-])0+(?=\d)/g, '')
  if (isRange(range)) return range
  throw new ValueError(`Expected a version range such as >=1.2.3, but found ${quote(text.trim())}.`)
}

function isPreRelease(suffix: string): boolean {
  return suffix.startsWith('-') && EARLY.test(suffix.slice(1))
}

/** Spells a suffix so that semver orders its numbers as numbers: it puts `rc10` before `rc9`. */
function ordered(suffix: string): string {
  return `-${(suffix.match(/\d+|[a-z]+/gi) ?? []).map(withoutLeadingZeros).join('.')}`
}

/** Whether a version from `versionsIn` is in a range. A doubt names the version and the remedy. */
export function isInRange(version: string, range: string): boolean | { doubt: string } {
  const [, core = '', suffix = ''] = /^([\d.]+)(.*)/.exec(version) ?? []
  const named = [...range.matchAll(WITH_SUFFIX)].flatMap(([, other, its = '']) => (other === core ? its : []))
  const inOrder = (): boolean =>
    satisfies(
      core + (suffix && ordered(suffix)),
      // The range is spelt out first, or `includePrerelease` would stretch `>=1.30` to the pre-releases of 1.30.0.
      validRange(range.replace(WITH_SUFFIX, (_, other: string, its: string) => other + ordered(its))) ?? range,
      { includePrerelease: true },
    )
  const isEarly = isPreRelease(suffix)
  if (named.length && !named.every(isPreRelease)) {
    const formOf = (text: string): string => ordered(text).replace(/\d+/g, '0')
    if (suffix && named.every((its) => formOf(its) === formOf(suffix))) return inOrder()
    const remedy = suffix ? `Write its build as in ${core}${suffix}` : 'Leave the suffix out of the range'
    return { doubt: `${version}, since the range names a build of another form. ${remedy}` }
  }
  const asRelease = satisfies(core, range)
  if (!suffix.startsWith('-')) return asRelease
  if (isEarly && named.length) return inOrder()
  if (isEarly && (asRelease || inOrder()))
    return { doubt: `the pre-release ${version}. To take it, name one in the range, as in >=${core}-0` }
  if (asRelease === inOrder()) return asRelease
  return { doubt: `${version}, whose suffix may mark a build or a pre-release. Cut the suffix off first` }
}

/** Unless the text holds exactly one version, within all the ranges, says what it holds in words that follow "saw". */
export function versionProblem(text: string, ranges: string[]): string | undefined {
  const versions = versionsIn(text)
  const [version] = versions
  if (version === undefined) return `no version in ${quote(text)}`
  if (versions.length > 1) return `${versions.length} versions in ${quote(text)}`
  const answers = ranges.map((range) => isInRange(version, range))
  if (answers.every((answer) => answer === true)) return undefined
  const doubted = answers.find((answer) => typeof answer === 'object')
  if (doubted && !answers.includes(false)) return doubted.doubt
  const name = isPreRelease(version.replace(/^[\d.]+/, '')) ? `the pre-release ${version}` : version
  return text === version ? name : `${name} in ${quote(text)}`
}
