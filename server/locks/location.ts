import type { LockLocation } from '../../src/run/state/events.ts'
import { teamSetting } from '../team/setting.ts'
import { leaseLocation } from './kubectl.ts'

/** Where this command is told to keep the locks that it shares. @throws Refusal */
export function lockLocation(): LockLocation | undefined {
  const repository = teamSetting()
  return leaseLocation() ?? (repository === undefined ? undefined : { repository })
}
