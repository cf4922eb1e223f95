// Kubernetes' quantities, such as `900Mi` and `250m`.
import { quote } from '../output/shown.ts'
import { decimalOf } from './time.ts'

export const ONE = 1_000_000_000n
const QUANTITY = /^([-+]?)(?=\.?\d)(\d{0,40})(?:\.(\d{0,40}))?(?:([KMGTPE])i|([numkMGTPE])|[eE]([-+]?\d\d?))?$/
/** Each is a thousand times the one before. The blank stands for no prefix. */
const PREFIXES = 'num kMGTPE'

export class Quantity {
  /** In billionths, which is as fine as Kubernetes counts. */
  readonly nanos: bigint

  constructor(nanos: bigint) {
    this.nanos = nanos
  }

  toString(): string {
    return decimalOf(this.nanos)
  }
}

export function isQuantity(text: string): boolean {
  return QUANTITY.test(text)
}

export function parseQuantity(text: string): Quantity {
  const [found, sign, whole, fraction = '', binary, prefix = ' ', exponent = 0] = QUANTITY.exec(text) ?? []
  if (!found) throw new Error(`${quote(text)} is not a quantity such as "900Mi", "2G" or "250m"`)
  const digits = BigInt(`${whole}${fraction}`) * 1024n ** BigInt(binary ? 'KMGTPE'.indexOf(binary) + 1 : 0)
  const power = 3 * PREFIXES.indexOf(prefix) + Number(exponent) - fraction.length
  const scale = 10n ** BigInt(Math.abs(power))
  // Kubernetes rounds away from zero, so that a tiny amount is not taken for none.
  const nanos = power >= 0 ? digits * scale : (digits + scale - 1n) / scale
  return new Quantity(sign === '-' ? -nanos : nanos)
}
