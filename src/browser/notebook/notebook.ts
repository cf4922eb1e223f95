import { errorMessage } from '../../plan/wording.ts'
import type { Request } from '../../run/protocol/messages.ts'
import type { Entered, StartForm, Api, RehearsalOffer, Scenario } from '../../site/contract/routes.ts'
import { call } from '../server/call.ts'
import { addressOfRun, dropLink } from '../views/linked.ts'
import { RunPage } from '../views/run-page.ts'
import { Check } from './check.ts'
import { RunLink } from './link.ts'

/** The page of `stepgate serve`. Its cells run in a runner, which it reaches through the local server. */
export abstract class Notebook extends RunPage {
  readonly page: string
  link: RunLink | undefined
  /** The hash of the runbook text that the page shows. */
  shownVersion: string
  /** The hash of the file as it is now. */
  fileVersion: string
  /** Whether Start found that a run had just begun elsewhere. The next request ends this. */
  hasJoined = false
  /** The file that the run on show began from, if that has been renamed or moved. */
  formerFile: string | undefined
  startForm: StartForm = { secretsAtHand: [] }
  /** The newest run of this file when the page was opened. */
  newestRun: string | undefined
  /** How that run ended, unless the operator has asked for a new one. */
  ending: Api['runbook']['reply']['ending']
  /** A run of this file that began while the page was offering to start one. */
  startedElsewhere: string | undefined
  /** Why the server cannot be asked anything. */
  outage: string | undefined
  /** This is set only when the server runs nothing but rehearsals. */
  offer: RehearsalOffer | undefined
  /** The `STEPGATE_RUN_DIR` of the run on show. */
  runFolder = ''
  /** How the file differs from the text that the run follows. */
  changes: Api['changes']['reply'] | undefined
  check: Check | undefined
  /** The `expect` block that was last proposed, and the attempt that it is for. */
  proposal: (Api['proposal']['reply'] & { attempt: number }) | undefined
  #scenarioName: string | undefined

  constructor(host: HTMLElement, page: string, version: string) {
    super(host)
    this.page = page
    this.shownVersion = this.fileVersion = version
  }

  /** The rehearsal that Start would begin. */
  get scenario(): Scenario | undefined {
    return this.offer?.scenarios.find(({ name }) => name === this.#scenarioName)
  }

  /** The rehearsal settings of the run on show, or else of the run that Start would begin. */
  get rehearsal(): { fault?: string } | undefined {
    return this.link?.state?.created.rehearsal ?? (this.offer && { fault: this.#scenarioName })
  }

  get isChecking(): boolean {
    return this.check !== undefined && !this.check.result
  }

  chooseScenario(name: string | undefined): void {
    this.#scenarioName = name
    this.report(undefined)
  }

  async lookForRuns(): Promise<void> {
    if (this.link || !this.state) return
    const { newest } = await call('runbook', { page: this.page })
    if (newest !== this.newestRun) this.startedElsewhere = newest
    this.changed()
  }

  async follow(name: string): Promise<void> {
    const {
      run,
      version,
      html,
      isReadOtherwise,
      inputs = {},
      folder,
      formerFile,
    } = await call('article', { page: this.page, run: name })
    // The server has sanitised this HTML, just as it did the page.
    if (version !== this.shownVersion || isReadOtherwise) this.host.innerHTML = html
    Object.assign(this, { suggestedInputs: inputs, runFolder: folder, shownVersion: version, formerFile })
    history.replaceState(null, '', addressOfRun(run) + location.hash)
    this.link = new RunLink(run, this.changed)
    void this.lookForChanges()
  }

  async lookForChanges(): Promise<void> {
    const { link, fileVersion } = this
    const isChanged = link && this.isUnderWay && fileVersion !== this.shownVersion
    const changes = isChanged ? await call('changes', { run: link.id }).catch(() => undefined) : undefined
    if (fileVersion === this.fileVersion) this.changes = changes
    this.changed()
  }

  override allows(request: Request): boolean {
    return this.isChecking || super.allows(request)
  }

  override async ask(request: Request): Promise<void> {
    // Before a run has started, the only request is Stop.
    if (this.isChecking) return this.dropCheck('The checks were stopped, so they say nothing.')
    this.hasJoined = false
    await super.ask(request)
    if (this.changes) await this.lookForChanges()
  }

  start(entered: Entered): Promise<void> {
    this.dropCheck()
    return this.act(async () => {
      const { page, shownVersion: version, newestRun: after, rehearsal: rehearse } = this
      const { run, joined } = await call('start', { page, version, ...entered, after, rehearse })
      this.hasJoined = joined
      if (!joined) dropLink()
      return void (await this.follow(run))
    })
  }

  async tryChecks(entered: Entered): Promise<void> {
    this.dropCheck()
    const check = (this.check = new Check())
    await check
      .run({ page: this.page, version: this.shownVersion, ...entered }, this.changed)
      .then(this.changed, (error: unknown) => check === this.check && this.dropCheck(errorMessage(error)))
  }

  /** Stops the checks, and forgets what they found. */
  dropCheck(problem?: string): void {
    this.check?.stop()
    this.check = undefined
    this.report(problem)
  }

  async propose(attempt: number): Promise<void> {
    try {
      this.proposal = { ...(await call('proposal', { run: this.link?.id ?? '', attempt })), attempt }
      this.report(undefined)
    } catch (error) {
      this.report(errorMessage(error))
    }
  }

  override fetchSecrets(names: string[]): Promise<void> {
    return this.act(async () => void (await call('secrets', { run: this.link?.id ?? '', names })))
  }

  override unlock(holder: string, reason: string): Promise<void> {
    return this.act(async () => (await call('unlock', { run: this.link?.id ?? '', holder, reason })).note)
  }
}
