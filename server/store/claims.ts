// Exclusive claims that survive `kill -9`. A claim is a numbered file, and the highest number counts. To take over,
// a process makes the next number, which only one can; so nobody has to delete another's file and race over it.
import fs from 'node:fs'
import path from 'node:path'
import { errorCode } from '../system/refusal.ts'
import { makePrivateFolder, PRIVATE_FILE, unwritableHome } from './home.ts'

export interface Claim<T> {
  number: number
  /** The claim's holder is missing where the claim was given up. */
  holder?: T
}

export function numbersIn(folder: string): number[] {
  const names = fs.existsSync(folder) ? fs.readdirSync(folder) : []
  return names
    .filter((name) => /^\d+$/.test(name))
    .map(Number)
    .sort((a, b) => a - b)
}

export function latestClaim<T>(folder: string): Claim<T> {
  for (;;) {
    const number = numbersIn(folder).at(-1)
    if (number === undefined) return { number: 0 }
    try {
      const text = fs.readFileSync(path.join(folder, String(number)), 'utf8')
      return { number, holder: text ? (JSON.parse(text) as T) : undefined }
    } catch (error) {
      // A newer claim has just replaced this one.
      if (errorCode(error) !== 'ENOENT') throw error
    }
  }
}

/** Makes the file whole or not at all. False if it exists already. */
export function createExclusively(folder: string, number: number, holder: unknown): boolean {
  const draft = path.join(makePrivateFolder(folder), `draft-${process.pid}`)
  try {
    fs.writeFileSync(draft, holder === undefined ? '' : JSON.stringify(holder), { mode: PRIVATE_FILE, flush: true })
    fs.linkSync(draft, path.join(folder, String(number)))
    return true
  } catch (error) {
    if (errorCode(error) === 'EEXIST') return false
    throw unwritableHome(error)
  } finally {
    fs.rmSync(draft, { force: true })
  }
}

/** Replaces a claim that the caller has found to be over. False if somebody else got there first. */
export function supersede<T>(folder: string, over: Claim<T>, holder: T | undefined): boolean {
  const number = over.number + 1
  if (!createExclusively(folder, number, holder)) return false
  const numbers = numbersIn(folder)
  // A slow process can make a number that was used and cleared away long ago; it then finds a higher one here.
  for (const old of numbers.slice(0, -1)) fs.rmSync(path.join(folder, String(old)), { force: true })
  return numbers.at(-1) === number
}
