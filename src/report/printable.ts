/** Escapes control characters, so that text from runbooks and programs cannot move the cursor or hide other text. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, (sign) => `\\x${sign.charCodeAt(0).toString(16).padStart(2, '0')}`)
}
