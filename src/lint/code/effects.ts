// Lists what well-known commands do. A command that is not listed is assumed to change nothing.
import type { Call } from '../../bash/calls.ts'

interface Effect {
  /** The command as a message names it, such as `kubectl delete`. */
  command: string
  destroys: boolean
}

/** Each row has programs, their subcommands that destroy, and those that only change. Commas separate subcommands. */
const SUBCOMMANDS: [programs: string, destroy: string, change: string][] = [
  [
    'kubectl oc',
    'delete',
    'apply,create,patch,replace,edit,scale,annotate,label,taint,cordon,uncordon,drain,set,rollout restart,rollout undo',
  ],
  ['helm', 'uninstall,delete', 'install,upgrade,rollback'],
  ['flux', 'uninstall,delete', 'bootstrap,install,suspend,resume,reconcile,create'],
  ['kubeadm', 'reset', 'init,join,upgrade apply,upgrade node,certs renew'],
  [
    'talosctl',
    'reset,wipe,etcd remove-member,etcd leave',
    'apply-config,bootstrap,upgrade,upgrade-k8s,reboot,shutdown,patch,rollback',
  ],
  ['etcdctl etcdutl', 'del,member remove', 'put,snapshot restore,member add,move-leader,defrag,compact,alarm disarm'],
  ['terraform tofu terragrunt pulumi', 'destroy,state rm', 'apply,import,taint,up,force-unlock,state mv'],
  ['docker podman', 'prune,volume rm', 'rm,rmi,stop,start,restart,kill,push,compose up,compose down'],
  ['systemctl service', '', 'start,stop,restart,reload,enable,disable,mask,daemon-reload,reboot,poweroff,kexec'],
  ['apt apt-get dnf yum zypper apk', '', 'install,remove,purge,upgrade,dist-upgrade,autoremove,add,del'],
  ['git', '', 'push,commit,merge,rebase,reset,pull,checkout,clean'],
  ['gh', 'repo delete', 'pr merge,pr create,pr comment,pr close,release create'],
  ['aws', 's3 rb,s3 rm,terminate-instances,delete-*', 'create-*,put-*,update-*,modify-*,stop-*,start-*,reboot-*'],
  ['az gcloud velero', 'delete', 'create,update'],
  ['rclone', 'purge,delete', 'sync,move'],
  ['zfs zpool', 'destroy,rollback', 'create,set'],
  ['redis-cli', 'flushall,flushdb', 'set,del'],
]
/** After one of these subcommands, a word such as `delete` is a name or a topic. */
const READS = /^(get|list|describe|show|status|logs|log|diff|plan|can-i|explain|wait|history|help|template|exec)$/
const DESTROYERS = /^(mkfs(\..+)?|wipefs|blkdiscard|shred|lvremove|vgremove|pvremove|dropdb)$/
const CHANGERS = /^(reboot|shutdown|poweroff|umount|useradd|userdel|usermod)$/
const FILE_CHANGERS = /^(rm|rmdir|mv|chmod|chown|truncate)$/
const SQL_CLIENTS = /^(psql|mysql|mariadb|sqlite3)$/
const ONLY_PRETENDS = /^--(dry-?run(=(client|server|true))?|help|simulate)$/

/** Whether a path is temporary, so that its loss costs nothing. `names` are the variables that hold such paths. */
export function isScratch(path: string, names: ReadonlySet<string>): boolean {
  return /^\/(var\/)?tmp\/[^*]|^\/dev\/(null|std|tty|fd)/.test(path) || names.has(/^\$\{?(\w+)/.exec(path)?.[1] ?? '')
}

function subcommandIn(operands: string[], phrases: string): string | undefined {
  const firstRead = operands.findIndex((word) => READS.test(word))
  const text = ` ${operands.slice(0, firstRead < 0 ? undefined : firstRead).join(' ')} `.toLowerCase()
  if (!phrases) return undefined
  return new RegExp(` (${phrases.replaceAll(',', '|').replaceAll('*', '\\S+')}) `).exec(text)?.[1]
}

export function effectOf({ program, args }: Call, scratch: ReadonlySet<string>): Effect | undefined {
  if (args.some((arg) => ONLY_PRETENDS.test(arg))) return undefined
  const destroys = (detail = ''): Effect => ({ command: `${program} ${detail}`.trim(), destroys: true })
  const changes = (detail = ''): Effect => ({ ...destroys(detail), destroys: false })
  const has = (pattern: RegExp): boolean => args.some((arg) => pattern.test(arg))
  const operands = args.filter((arg) => !arg.startsWith('-'))
  const isScratchOnly = (paths: string[]): boolean =>
    paths.length > 0 && paths.every((path) => isScratch(path, scratch))

  if (DESTROYERS.test(program)) return isScratchOnly(operands) ? undefined : destroys()
  if (CHANGERS.test(program)) return changes()
  if (FILE_CHANGERS.test(program)) {
    if (isScratchOnly(operands.slice(program.startsWith('ch') ? 1 : 0))) return undefined
    return program === 'rm' && has(/^-[a-zA-Z]*[rR]|^--recursive$/) ? destroys('-r') : changes()
  }
  if (program === 'dd' && has(/^of=\/dev\/(?!null|std)/)) return destroys()
  if (program === 'find' && has(/^-delete$/) && !isScratchOnly(operands.slice(0, 1))) return destroys('-delete')
  if (program === 'sed' && has(/^-[nEr]*i|^--in-place/) && !isScratchOnly(operands.slice(-1))) return changes('-i')
  if (program === 'git' && operands.includes('push') && has(/^(-f|--force)$/)) return destroys('push --force')
  if (program === 'curl') {
    const [, method] = /(?:^| )(?:-\w*X|--request) ?(DELETE|PUT|PATCH)\b/.exec(args.join(' ')) ?? []
    return method ? changes(`-X ${method}`) : undefined
  }
  if (SQL_CLIENTS.test(program)) {
    const [, statement] = /(?:^|;)\s*(drop\s+(?:database|schema|table)|truncate)\b/im.exec(args.join('\n')) ?? []
    return statement ? destroys(statement.toUpperCase()) : undefined
  }
  const [, destroy = '', change = ''] = SUBCOMMANDS.find(([programs]) => programs.split(' ').includes(program)) ?? []
  const [destroying, changing] = [destroy, change].map((phrases) => subcommandIn(operands, phrases))
  if (changing === 'apply' && has(/^--?destroy$/)) return destroys('apply -destroy')
  // A pod is replaced by its controller, so deleting one is the usual way to restart it.
  const isRestart = destroying === 'delete' && /^(po|pods?)(\/|$)/.test(operands[operands.indexOf('delete') + 1] ?? '')
  if (destroying) return isRestart && !has(/^--all$/) ? changes(destroying) : destroys(destroying)
  return changing ? changes(changing) : undefined
}
