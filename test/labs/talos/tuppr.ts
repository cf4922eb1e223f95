// Does to the real API server's objects what tuppr's controller would.
import { setTimeout as pause } from 'node:timers/promises'
import type { ApiServer } from '../kubernetes/api-server.ts'

export const TUPPR = '/apis/tuppr.home-operations.com/v1alpha1'

export class Controller {
  /** The plans that it has carried out, in order. */
  readonly done: string[] = []
  hasImages = true
  readonly #server: ApiServer
  readonly #loop: Promise<void>
  #isStopped = false

  constructor(server: ApiServer) {
    this.#server = server
    this.#loop = this.#watch()
  }

  stop() {
    this.#isStopped = true
    return this.#loop
  }

  async #watch() {
    while (!this.#isStopped) {
      for (const kind of ['talosupgrades', 'kubernetesupgrades']) {
        for (const plan of (await this.#server.request('GET', `${TUPPR}/${kind}`)).items) {
          if (plan.status?.observedGeneration === plan.metadata.generation && plan.status.phase === 'Completed')
            continue
          if (this.hasImages) await this.#carryOut(kind, plan)
          else await this.#report(kind, plan, 'Pending', 'WaitingForImage')
        }
      }
      await pause(100)
    }
  }

  async #carryOut(kind: string, { metadata, spec }) {
    const selector = Object.entries(spec.nodeSelector?.matchLabels ?? {}).map((pair) => pair.join('='))
    const query = new URLSearchParams({ labelSelector: selector.join() })
    const nodeInfo = spec.talos
      ? { osImage: `Talos (${spec.talos.version})` }
      : { kubeletVersion: spec.kubernetes.version }
    for (const node of (await this.#server.request('GET', `/api/v1/nodes?${query}`)).items) {
      await this.#server.request('PATCH', `/api/v1/nodes/${node.metadata.name}/status`, { status: { nodeInfo } })
    }
    await this.#report(kind, { metadata }, 'Completed')
    this.done.push(metadata.name)
  }

  #report(kind: string, { metadata }, phase: string, reason = phase) {
    const conditions = ['Progressing', 'Ready'].map((type) => ({ type, reason }))
    const status = { phase, conditions, observedGeneration: metadata.generation }
    return this.#server.request('PATCH', `${TUPPR}/${kind}/${metadata.name}/status`, { status })
  }
}
