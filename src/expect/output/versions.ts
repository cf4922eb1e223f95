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
/** What stands before the seconds of a time of day. */
const CLOCK = /\d:\d\d:$/
/** The semver package reads nothing longer. */
const LONGEST_VERSION = 256

function withoutLeadingZeros(part: string): string {
  return /^\d+$/.test(part) ? part.replace(/^0+(?=\d)/, '') : part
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
  return [tags.length > 0 ? `${core}-${tags.join('.')}` : core]
}

/** The versions in a line, each spelt in full: `v1.11` gives `1.11.0`. An IP address has too many parts to be one. */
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

/** Unless the text holds exactly one version, within all the ranges, says what it holds in words that follow "saw". */
export function versionProblem(text: string, ranges: string[]): string | undefined {
  const versions = versionsIn(text)
  const [version] = versions
  if (version === undefined) return `no version in ${quote(text)}`
  if (versions.length > 1) return `${versions.length} versions in ${quote(text)}`
  if (ranges.every((range) => satisfies(version, range))) return undefined
  const name = version.includes('-') ? `the pre-release ${version}` : version
  return text === version ? name : `${name} in ${quote(text)}`
}
