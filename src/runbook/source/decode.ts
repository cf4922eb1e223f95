import { ValueError } from '../../plan/template.ts'

function encodingOf([first, second]: Uint8Array): string {
  if (first === 0xff && second === 0xfe) return 'utf-16le'
  return first === 0xfe && second === 0xff ? 'utf-16be' : 'utf-8'
}

/** @throws ValueError */
export function decodeText(bytes: Uint8Array): string {
  const encoding = encodingOf(bytes)
  let text: string
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes)
  } catch {
    throw new ValueError(`The file is not valid ${encoding.toUpperCase()} text. Save it as UTF-8.`)
  }
  if (text.includes('\0')) {
    throw new ValueError('The file is binary, or UTF-16 with no byte-order mark. Save it as UTF-8 text.')
  }
  return text.replace(/\r\n?/g, '\n')
}
