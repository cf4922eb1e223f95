import satisfies from 'semver/functions/satisfies.js'
import validRange from 'semver/ranges/valid.js'
import { ValueError } from '../../plan/template.ts'
import { quote } from './shown.ts'
import { versionsIn } from './versions.ts'

export function isRange(text: string): boolean {
  // An empty alternative, as in `1.2 ||`, would let every version through.
  return text.split('||').every((part) => part.trim() !== '') && validRange(text) !== null
}

/** @throws ValueError */
export function parseRange(text: string): string {
  // `22.04` is a version to people, and not to the semver package.
  const range = text
    .trim()
    .replace(/\s+/g, ' ')
    .replace(/(?<![\dA-Za-uw-z-])0+(?=\d)/g, '')
  if (!isRange(range)) {
    throw new ValueError(`Expected a version range such as >=1.2.3, but found ${quote(text.trim())}.`)
  }
  return range
}

/** What keeps the text from holding exactly one version within all the ranges. Fits after "saw". */
export function versionProblem(text: string, ranges: string[]): string | undefined {
  const versions = versionsIn(text)
  const [version] = versions
  if (version === undefined) return `no version in ${quote(text)}`
  if (versions.length > 1) return `${versions.length} versions in ${quote(text)}`
  if (ranges.every((range) => satisfies(version, range))) return undefined
  const name = version.includes('-') ? `the pre-release ${version}` : version
  return text === version ? name : `${name} in ${quote(text)}`
}
