import { spawn } from 'node:child_process'
import { text } from 'node:stream/consumers'
import { KEEPALIVE, SSH_OPTIONS } from '../../src/shell/ssh/script.ts'

/** Where, and with which environment, ssh is started. */
export interface Place {
  env: NodeJS.ProcessEnv
  cwd: string
}

/** What the user's ssh config says of a host. */
export interface HostConfig {
  /** The options for every ssh to it. */
  options: string[]
  /** Names the server that a login reaches first. All proxies count as one, since two names may be one jump host. */
  firstHop: string
  /** The patterns of `SendEnv`. */
  sentNames: RegExp[]
}

/** Where ssh cannot say, the login fails too, and shows why. */
export async function readConfig(host: string, place: Place): Promise<HostConfig> {
  const child = spawn('ssh', ['-G', '--', host], { ...place, stdio: ['ignore', 'pipe', 'ignore'], detached: true })
  child.on('error', () => undefined)
  const lines = (await text(child.stdout).catch(() => '')).split('\n')
  const valuesOf = (name: string): string[] =>
    lines.flatMap((line) => (line.startsWith(`${name} `) ? line.slice(name.length + 1) : []))
  const isProxied = [...valuesOf('proxyjump'), ...valuesOf('proxycommand')].some((value) => value !== 'none')
  const toPattern = (glob: string): RegExp =>
    new RegExp(`^${glob.replace(/\W/g, (sign) => (sign === '*' ? '.*' : '.'))}$`)
  return {
    options: [...SSH_OPTIONS, ...(valuesOf('serveraliveinterval').includes('0') ? [KEEPALIVE] : [])],
    firstHop: isProxied ? 'proxy' : [...valuesOf('hostname'), ...valuesOf('port')].join(':'),
    sentNames: valuesOf('sendenv').map(toPattern),
  }
}
