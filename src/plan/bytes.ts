/**
 * Bytes that are not UTF-8 are decoded as U+FFFD, and a file's name with that in it is another name. The character itself
 * cannot be told from them afterwards, so it counts too.
 */
export function hasLostBytes(text: string): boolean {
  return text.includes('\uFFFD')
}
