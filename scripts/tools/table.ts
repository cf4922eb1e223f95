/** A program from conda-forge. */
export interface CondaTool {
  from: 'conda-forge'
  packages: string[]
  program: string
}

/** A program from one of Debian's suites, unpacked and never installed. */
export interface DebianTool {
  from: 'debian'
  suite: string
  packages: string[]
  program: string
  /** The versions that the tests are written for: what a suite holds changes over time. */
  range: string
}

/** A browser from PATH or a setting, else from the system's packages. */
export interface BrowserTool {
  from: 'system'
}

/** Another tool's programs, changed only in the version that they report. It has as many characters as the real one. */
export interface RenumberedTool {
  from: 'renumbering'
  original: 'etcd-old'
  program: string
  version: string
}

export type Tool = CondaTool | DebianTool | BrowserTool | RenumberedTool

const ETCD = { from: 'debian' as const, packages: ['etcd-server', 'etcd-client'], program: 'etcd' }

/** The real programs that tests run. A tool's other programs are in the same folder as its `program`. */
export const TOOLS = {
  chromium: { from: 'system' },
  // conda-forge's etcd stops at 3.4.
  'etcd-old': { ...ETCD, suite: 'trixie', range: '>=3.5.0 <3.5.24' },
  // No stable suite has the release that the runbook upgrades to, and the unstable one will not keep it.
  'etcd-new': { from: 'renumbering', original: 'etcd-old', program: 'etcd', version: '3.5.26' },
  'etcd-unstable': { ...ETCD, suite: 'sid', range: '>=3.5.24 <3.6.0' },
  // Pinned, because the runbooks' stand-ins were written from what these releases print.
  'kubernetes-client': { from: 'conda-forge', packages: ['kubernetes-client=1.34'], program: 'kubectl' },
  'kubernetes-server': { from: 'conda-forge', packages: ['kubernetes-server=1.34'], program: 'kube-apiserver' },
  opentofu: { from: 'conda-forge', packages: ['opentofu=1.11'], program: 'tofu' },
  talosctl: { from: 'conda-forge', packages: ['talosctl=1.12'], program: 'talosctl' },
  shellcheck: { from: 'conda-forge', packages: ['shellcheck'], program: 'shellcheck' },
  sops: { from: 'conda-forge', packages: ['go-sops'], program: 'sops' },
  age: { from: 'conda-forge', packages: ['age'], program: 'age' },
  jq: { from: 'conda-forge', packages: ['jq'], program: 'jq' },
  curl: { from: 'conda-forge', packages: ['curl'], program: 'curl' },
  rclone: { from: 'conda-forge', packages: ['rclone'], program: 'rclone' },
  postgresql: { from: 'conda-forge', packages: ['postgresql=17'], program: 'pg_ctl' },
  openssh: { from: 'conda-forge', packages: ['openssh'], program: 'sshd' },
  // It gives the tests' sshd accounts of their own.
  'nss-wrapper': { from: 'conda-forge', packages: ['nss_wrapper'], program: 'nss_wrapper.pl' },
  zsh: { from: 'conda-forge', packages: ['zsh'], program: 'zsh' },
  // Rehearsals are confined with it or with `unshare`, and the tests try both.
  bubblewrap: { from: 'conda-forge', packages: ['bubblewrap'], program: 'bwrap' },
  // The oldest that Stepgate runs cells in.
  'bash-old': { from: 'conda-forge', packages: ['bash=4.4'], program: 'bash' },
  ttyd: { from: 'conda-forge', packages: ['ttyd'], program: 'ttyd' },
  ansible: { from: 'conda-forge', packages: ['ansible-core'], program: 'ansible' },
} satisfies Record<string, Tool>

export type ToolName = keyof typeof TOOLS

/** Those that the tests need. The benchmark and `npm run lab:etcd` get the others themselves. */
export const TOOL_NAMES = (Object.keys(TOOLS) as ToolName[]).filter(
  (name) => !['ttyd', 'ansible', 'etcd-unstable'].includes(name),
)

export function isToolName(name: string): name is ToolName {
  return Object.hasOwn(TOOLS, name)
}
