import path from 'node:path'
import { Refusal } from '../system/refusal.ts'

export const NO_TEAM = 'Set STEPGATE_TEAM to the URL of a git repository that your team can push to.'

/** The team's repository, as this command is told it. The URL goes on record, so it must hold no credential. */
export function teamSetting(): string | undefined {
  const url = process.env.STEPGATE_TEAM?.trim()
  if (!url) return undefined
  if (/^https?:\/\/[^/]*@|^\w+:\/\/[^/@]*:[^/@]*@/i.test(url))
    throw new Refusal(
      'STEPGATE_TEAM has a login in its URL, which would be stored. Leave that to a git credential helper.',
    )
  // Git takes a name for a URL if a colon comes before its first slash.
  return /^[^/]+:/.test(url) ? url : path.resolve(url)
}

/** @throws Refusal */
export function requireTeam(): string {
  const url = teamSetting()
  if (url === undefined) throw new Refusal(NO_TEAM)
  return url
}
