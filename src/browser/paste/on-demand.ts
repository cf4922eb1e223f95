// What a page needs only for a report, or for progress from an earlier text or release. It is one file, since each
// further one would cut the code that they share into more pieces, which compress worse.
export { migrateRun, reopenRun } from '../../paste/reopen.ts'
export { fingerprintOf } from '../../paste/version-1.ts'
export { describeKeptValue, keptValues } from '../../run/engine/kept-values.ts'
export { reportOf } from './report.ts'
