// CEL's timestamps and durations. The library's lose nanoseconds, and read a time with no zone in the machine's own.
import { quote } from '../output/shown.ts'

const MILLISECOND = 1_000_000n
const SECOND = 1000n * MILLISECOND
const DAY = 86_400n * SECOND
/** Go's units, and the two that kubectl adds for an age. */
export const UNITS = {
  y: 365n * DAY,
  d: DAY,
  h: 3600n * SECOND,
  m: 60n * SECOND,
  s: SECOND,
  ms: MILLISECOND,
  us: 1000n,
  µs: 1000n,
  μs: 1000n,
  ns: 1n,
}
const AMOUNT = /(\d{1,30}(?:\.\d{0,30})?|\.\d{1,30})([mnuµμ]s|[ydhms])/gy
const OFFSET = /^([-+]?)([01]\d|2[0-3])(?::?([0-5]\d))?$/
/** RFC 3339, and the ways in which psql, git, systemd and Go print the same. */
const NUMERIC_TIME =
  /^(?:[A-Z][a-z]{2} )?(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)(?:\.(\d{1,9}))? ?(?:Z|UTC|GMT|([-+][\d:]+)(?: [A-Z]{3,5})?)$/
const MONTHS = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ')
/** As HTTP, openssl and `date -u` print a time. */
const WORDED_TIMES = [
  /^\w{3}, (?<day>\d\d?) (?<month>\w{3}) (?<year>\d{4}) (?<clock>\S+) (?<zone>\S+)$/,
  /^(?<month>\w{3}) +(?<day>\d\d?) (?<clock>\S+) (?<year>\d{4}) (?<zone>\S+)$/,
  /^\w{3} (?<month>\w{3}) +(?<day>\d\d?) (?<clock>\S+) (?<zone>\S+) (?<year>\d{4})$/,
]

/** Writes billionths as a decimal number. */
export function decimalOf(nanos: bigint): string {
  const digits = String(nanos < 0 ? -nanos : nanos).padStart(10, '0')
  return `${nanos < 0 ? '-' : ''}${digits.slice(0, -9)}${`.${digits.slice(-9)}`.replace(/\.?0*$/, '')}`
}

function floorOf(nanos: bigint, unit: bigint): bigint {
  return nanos / unit - (nanos % unit < 0 ? 1n : 0n)
}

export class Duration {
  readonly nanos: bigint

  constructor(nanos: bigint) {
    if (BigInt.asIntN(64, nanos) !== nanos) throw new Error('a duration cannot be longer than 292 years')
    this.nanos = nanos
  }

  toString(): string {
    let [left, text] = this.nanos < 0 ? [-this.nanos, '-'] : [this.nanos, '']
    for (const unit of ['d', 'h', 'm'] as const) {
      if (left >= UNITS[unit]) text += `${left / UNITS[unit]}${unit}`
      left %= UNITS[unit]
    }
    return left === 0n && text ? text : `${text}${decimalOf(left)}s`
  }
}

export class Timestamp {
  /** Since the start of 1970. */
  readonly nanos: bigint

  constructor(nanos: bigint) {
    if (nanos < -62_135_596_800n * SECOND || nanos >= 253_402_300_800n * SECOND)
      throw new Error('a time has to be in the years 1 to 9999')
    this.nanos = nanos
  }

  get seconds(): bigint {
    return floorOf(this.nanos, SECOND)
  }

  /** A date whose UTC fields are what a clock shows in this zone, which is a name or an offset. */
  inZone(zone = 'UTC'): Date {
    const time = Number(floorOf(this.nanos, MILLISECOND))
    return new Date(time + (offsetOf(zone) ?? offsetAt(time, zone)))
  }

  toString(): string {
    const fraction = decimalOf(this.nanos - this.seconds * SECOND).slice(1)
    return `${this.inZone('00').toISOString().slice(0, 19)}${fraction}Z`
  }
}

/** The milliseconds in an offset such as `+05:30`. */
function offsetOf(text: string): number | undefined {
  const [found, sign, hours, minutes = 0] = OFFSET.exec(text === 'UTC' ? '00' : text) ?? []
  return found ? (sign === '-' ? -60_000 : 60_000) * (Number(hours) * 60 + Number(minutes)) : undefined
}

function offsetAt(time: number, timeZone: string): number {
  const written = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' }).format(time)
  const offset = offsetOf(written.split('GMT')[1] || '00')
  if (offset === undefined) throw new Error(`the offset of ${timeZone} at that time is not known`)
  return offset
}

export function timestampAt(milliseconds: number): Timestamp {
  return new Timestamp(BigInt(Math.round(milliseconds)) * MILLISECOND)
}

function inNumbers(text: string): string {
  const {
    year,
    month = '',
    day = '',
    clock,
    zone,
  } = WORDED_TIMES.map((form) => form.exec(text)).find(Boolean)?.groups ?? {}
  const number = String(MONTHS.indexOf(month) + 1)
  return year ? `${year}-${number.padStart(2, '0')}-${day.padStart(2, '0')} ${clock} ${zone}` : text
}

export function parseTimestamp(text: string): Timestamp {
  const [, date, clock, fraction = '', zone = '00'] = NUMERIC_TIME.exec(inNumbers(text)) ?? []
  const [time, offset] = [new Date(`${date}T${clock}Z`), offsetOf(zone)]
  // JavaScript takes the 30th of February for a day in March.
  if (offset === undefined || !time.toJSON()?.startsWith(`${date}T${clock}`))
    throw new Error(`${quote(text)} is not a time with a zone, such as "2026-01-31T12:00:00Z"`)
  return new Timestamp(BigInt(Number(time) - offset) * MILLISECOND + BigInt(fraction.padEnd(9, '0')))
}

export function parseDuration(text: string): Duration {
  const unsigned = text.replace(/^[-+]/, '')
  let [nanos, length] = [0n, 0]
  for (const [found, number = '', unit] of unsigned.matchAll(AMOUNT)) {
    const [whole, fraction = ''] = number.split('.')
    nanos += (BigInt(`${whole}${fraction}`) * UNITS[unit as keyof typeof UNITS]) / 10n ** BigInt(fraction.length)
    length += found.length
  }
  if (unsigned !== '0' && (length === 0 || length < unsigned.length))
    throw new Error(`${quote(text)} is not a duration such as "90s", "1h30m" or "2d3h"`)
  return new Duration(text.startsWith('-') ? -nanos : nanos)
}
