// etcd ends a snapshot with the SHA-256 of the rest, and will not restore one where that is wrong.
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import { buffer } from 'node:stream/consumers'

const CHECKSUM_BYTES = 32

/** @param {string} file */
export async function checksumsOf(file) {
  const size = fs.statSync(file).size - CHECKSUM_BYTES
  if (size <= 0) throw new Error(`${file} is too short to be a snapshot.`)
  const hash = createHash('sha256')
  for await (const chunk of fs.createReadStream(file, { end: size - 1 })) hash.update(chunk)
  const stored = await buffer(fs.createReadStream(file, { start: size }))
  return { computed: hash.digest('hex'), stored: stored.toString('hex') }
}
