const POLYNOMIAL = 0x04c11db7

/** Returns what POSIX `cksum` prints. Every machine has that program, so page and shell can both detect damage. */
export function checksum(text: string): string {
  const bytes = new TextEncoder().encode(text)
  let sum = 0
  const add = (byte: number): void => {
    sum ^= byte << 24
    for (let bit = 0; bit < 8; bit++) sum = sum < 0 ? (sum << 1) ^ POLYNOMIAL : sum << 1
  }
  bytes.forEach(add)
  for (let length = bytes.length; length > 0; length >>>= 8) add(length & 0xff)
  return String(~sum >>> 0)
}
