import { quotedForms } from './quoting.ts'

/** Masking a shorter line or fragment of a secret, such as a lone brace, would hide ordinary output. */
const MIN_FRAGMENT = 4

/** The ways in which a secret may turn up in output. Line ends are left out, as the matcher passes over them. */
export function formsOf(secret: string): string[] {
  const whole = secret.trim().toWellFormed()
  const texts = [whole, ...plainFormsOf(whole)]
  const encoded = [...new Set([secret.toWellFormed(), ...texts])].flatMap((text) => [
    ...base64Forms(text),
    ...hexForms(text),
    ...jsonForms(text),
    ...urlForms(text),
    ...xmlForms(text),
    ...quotedForms(text),
  ])
  const forms = [...texts, ...encoded.filter((form) => form.length >= MIN_FRAGMENT)]
  return whole ? [...new Set(forms.map((form) => form.replace(/[\r\n]/g, '')))] : []
}

/** The lines of a secret, as they are. */
export function plainFormsOf(secret: string): string[] {
  const lines = secret
    .toWellFormed()
    .split(/[\r\n]+/)
    .map((line) => line.trim())
  return [...new Set(lines.filter((line) => line.length >= MIN_FRAGMENT))]
}

/** Inside a longer text, such as `user:secret`, a secret has three encodings, since base64 takes bytes in threes. */
function base64Forms(text: string): string[] {
  // `btoa` takes one character for each byte.
  const bytes = Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join('')
  const inner = [0, 1, 2].map((offset) => {
    const encoded = btoa('\0'.repeat(offset) + bytes)
    return encoded.slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3))
  })
  const forms = [...inner, btoa(bytes), btoa(`${bytes}\n`)]
  return forms.flatMap((form) => [form, form.replaceAll('+', '-').replaceAll('/', '_')])
}

/** The hex of a very short secret would turn up by chance, in a hash or a number. */
function hexForms(text: string): string[] {
  const hex = Array.from(new TextEncoder().encode(text), (byte) => byte.toString(16).padStart(2, '0')).join('')
  return text.length < MIN_FRAGMENT ? [] : [hex, hex.toUpperCase()]
}

function jsonForms(text: string): string[] {
  const json = JSON.stringify(text).slice(1, -1)
  const escaped = (sign: string): string => `\\u${sign.charCodeAt(0).toString(16).padStart(4, '0')}`
  // These are the spellings of JavaScript, Python, Go and PHP, in that order.
  return [json, json.replace(/[^ -~]/g, escaped), json.replace(/[<>&]/g, escaped), json.replaceAll('/', '\\/')]
}

function urlForms(text: string): string[] {
  const loose = encodeURIComponent(text)
  const strict = loose.replace(/[!'()*]/g, (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`)
  const spellings = [loose, strict, encodeURI(text), strict.replaceAll('%2F', '/')]
  const forms = spellings.flatMap((form) => [form, form.replaceAll('%20', '+')])
  return forms.flatMap((form) => [form, form.replace(/%../g, (code) => code.toLowerCase())])
}

/** Programs agree on `&` and `<`, and differ in whether and how they escape `>` and the quotes. */
function xmlForms(text: string): string[] {
  const spellings = { '>': ['&gt;'], '"': ['&quot;', '&#34;'], "'": ['&apos;', '&#39;', '&#039;', '&#x27;'] }
  let forms = [text.replaceAll('&', '&amp;').replaceAll('<', '&lt;')]
  for (const [sign, escapes] of Object.entries(spellings))
    if (text.includes(sign))
      forms = forms.flatMap((form) => [sign, ...escapes].map((each) => form.replaceAll(sign, each)))
  return forms
}
