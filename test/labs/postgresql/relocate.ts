// PostgreSQL's programs name the folder in which conda installed them, and read their data and modules from there.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'

/** Makes the copied programs under `prefix` name that folder, since their user may be unable to enter the first one. */
export function relocate(prefix: string) {
  const bin = path.join(prefix, 'bin')
  const configuration = execFileSync(path.join(bin, 'pg_config'), ['--configure'], { encoding: 'latin1' })
  const installed = /'--prefix=(.*?)' '/.exec(configuration)![1]!
  const copied = Buffer.from(prefix).toString('latin1')
  // Conda leaves NUL bytes after each such string, which are room for a longer path.
  const strings = new RegExp(`(${installed.replace(/\W/g, '\\$&')}[^\\0]*)\\0+`, 'g')
  const rewrite = (room: string, text: string) => {
    const rewritten = text.split(installed).join(copied)
    if (rewritten.length >= room.length) throw new Error(`${prefix} is too long a path. Set TMPDIR to a shorter one.`)
    return rewritten.padEnd(room.length, '\0')
  }
  for (const entry of fs.readdirSync(bin, { withFileTypes: true }).filter((each) => each.isFile())) {
    const file = path.join(bin, entry.name)
    fs.writeFileSync(file, fs.readFileSync(file, 'latin1').replace(strings, rewrite), 'latin1')
  }
}
