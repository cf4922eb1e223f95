/** The output folder. Nothing in it is ever changed or deleted unless an earlier build put it there. */
import fs from 'node:fs'
import path from 'node:path'
import * as z from 'zod'
import { errorCode, Refusal } from '../system/refusal.ts'

/** Lists the files that the last build wrote. */
const RECORD = '.stepgate-site.json'

/** @returns the files of the earlier build. @throws Refusal if the folder holds anything else. */
export function checkOutput(out: string): string[] {
  return refusingFailure(out, () => {
    const stats = fs.statSync(out, { throwIfNoEntry: false })
    if (!stats) return []
    if (!stats.isDirectory()) throw new Refusal(`Expected a folder at ${out}, but found a file. Choose another --out.`)
    const recorded = recordIn(out)
    const found: string[] = []
    for (const { name, isFile } of filesIn(out)) {
      if (!isFile || !recorded.has(name)) {
        const problem = `${out} holds ${name}, which stepgate build did not put there, so nothing was changed.`
        throw new Refusal(`${problem} Move that away, or give --out a new or empty folder.`)
      }
      found.push(name)
    }
    return found
  })
}

export function replaceOutput(out: string, built: string): void {
  const earlier = checkOutput(out)
  const names = [RECORD, ...filesIn(built).map(({ name }) => name)]
  refusingFailure(out, () => {
    fs.mkdirSync(out, { recursive: true })
    // Both lists are recorded first, so that a build that is cut short leaves a folder which the next one may replace.
    fs.writeFileSync(path.join(out, RECORD), JSON.stringify([...names, ...earlier]))
    for (const name of earlier) if (name !== RECORD) removeWithEmptyFolders(out, name)
    fs.cpSync(built, out, { recursive: true })
    fs.writeFileSync(path.join(out, RECORD), JSON.stringify(names))
  })
}

function removeWithEmptyFolders(out: string, name: string): void {
  fs.rmSync(path.join(out, name))
  for (let folder = path.dirname(name); folder !== '.'; folder = path.dirname(folder)) {
    if (fs.readdirSync(path.join(out, folder)).length) return
    fs.rmdirSync(path.join(out, folder))
  }
}

function recordIn(out: string): Set<string> {
  try {
    return new Set(z.array(z.string()).parse(JSON.parse(fs.readFileSync(path.join(out, RECORD), 'utf8'))))
  } catch {
    return new Set()
  }
}

function* filesIn(root: string, folder = ''): Generator<{ name: string; isFile: boolean }> {
  for (const entry of fs.readdirSync(path.join(root, folder), { withFileTypes: true })) {
    const name = path.join(folder, entry.name)
    if (entry.isDirectory()) yield* filesIn(root, name)
    else yield { name, isFile: entry.isFile() }
  }
}

function refusingFailure<T>(out: string, work: () => T): T {
  try {
    return work()
  } catch (error) {
    const code = errorCode(error)
    throw code ? new Refusal(`The site cannot be written to ${out} (${code}). Choose another --out.`) : error
  }
}
