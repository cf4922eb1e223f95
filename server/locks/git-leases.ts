// Keeps a Lease as a file in the team's repository. Its version is the commit.
import { Refusal } from '../system/refusal.ts'
import { PushRefused, Repository, SHORT_MS } from '../team/repository.ts'
import { type Lease, type LeaseStore, StoreFailure } from './lease.ts'

const FILE = 'lease.json'
const MOST_BYTES = 1024 * 1024

export class GitLeases implements LeaseStore {
  readonly #repository: Repository
  /** This spares a holder one call for each action. A write from it fails if anybody else has written since. */
  #written?: Lease

  constructor(url: string) {
    this.#repository = new Repository(url)
  }

  async read(name: string): Promise<Lease | undefined> {
    if (this.#written?.spec?.holderIdentity) return this.#written
    const found = await this.#repository.latest(refOf(name), SHORT_MS).catch(asStoreFailure)
    if (!found) return undefined
    const files = found.files.filter((file) => file.name === FILE && file.bytes <= MOST_BYTES)
    const [bytes] = await this.#repository.read(files).catch(asStoreFailure)
    const lease = parsed(String(bytes))
    if (lease?.kind !== 'Lease' || !lease.metadata)
      throw new StoreFailure(`${refOf(name)} holds no Lease. Delete that ref.`)
    return { ...lease, metadata: { ...lease.metadata, name, resourceVersion: found.commit } }
  }

  async write(lease: Lease): Promise<void> {
    const { name, resourceVersion } = lease.metadata
    this.#written = undefined
    const files = new Map([[FILE, Buffer.from(JSON.stringify(lease, undefined, 2))]])
    const commit = await this.#repository.commit(files, `Lock ${name}`).catch(asStoreFailure)
    await this.#repository.push(refOf(name), commit, resourceVersion, SHORT_MS).catch(asStoreFailure)
    this.#written = { ...lease, metadata: { ...lease.metadata, resourceVersion: commit } }
  }
}

function refOf(name: string): string {
  return `refs/stepgate/locks/${name}`
}

function parsed(text: string): (Partial<Lease> & Omit<Lease, 'metadata'>) | undefined {
  try {
    return JSON.parse(text) as Lease
  } catch {
    return undefined
  }
}

function asStoreFailure(error: unknown): never {
  throw error instanceof Refusal ? new StoreFailure(error.message, error instanceof PushRefused) : error
}
