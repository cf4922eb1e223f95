// Says what to do about something that a rehearsal's confinement has blocked. Only the program's own words tell of it.

const WRITE =
  'A rehearsal writes only in its own folders. Point the input or variable at ${WORK}/NAME in the rehearsal file, ' +
  'where `files` can fill that folder, or give the program a stand-in. For a temporary file, use mktemp or $TMPDIR.'
const NETWORK = 'A rehearsal reaches no real server. Make the call with a program that has a stand-in.'
const SIGNS: [sign: RegExp, remedy: string][] =
  process.platform === 'darwin'
    ? [[/operation not permitted|\bEPERM\b/i, `${WRITE} ${NETWORK}`]]
    : [
        [/read-only file system|\bEROFS\b/i, WRITE],
        [/network is unreachable|\bENETUNREACH\b|\bEAI_AGAIN\b|temporary failure in name resolution/i, NETWORK],
      ]
/** A sign may be cut in two between pieces of output. */
const KEPT_CHARACTERS = 40

/** Reads what one cell or command prints. */
export class BlockedFinder {
  readonly #isConfined: boolean
  readonly #remedies = new Set<string>()
  #tail = ''

  constructor(isConfined: boolean) {
    this.#isConfined = isConfined
  }

  get remedies(): string[] {
    return [...this.#remedies]
  }

  read(text: string): this {
    if (!this.#isConfined) return this
    const seen = this.#tail + text
    for (const [sign, remedy] of SIGNS) if (sign.test(seen)) this.#remedies.add(remedy)
    this.#tail = seen.slice(-KEPT_CHARACTERS)
    return this
  }
}
