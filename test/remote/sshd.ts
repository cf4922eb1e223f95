// A real sshd on loopback, with keys, accounts and homes of its own. Nothing of the user's is read.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import net from 'node:net'
import os from 'node:os'
import path from 'node:path'
import { hasTool, toolPath } from '../support/tools.ts'

export const hasSshd = () => process.platform === 'linux' && hasTool('openssh') && hasTool('nss-wrapper')
export const PASSPHRASE = 'open sesame'
const NOBODY = 65534

/** Login shells, by account. `bare` has no program but bash; `sockets` has no pipes, and one session a connection. */
const SHELLS = {
  plain: 'exec env $(cat "$HOME/environment" 2>/dev/null) bash "$@"',
  posix: 'echo "chatter: healthy"; echo "chatter: ERROR" >&2; printf unfinished; LC_ALL=missing exec sh "$@"',
  bare: 'PATH=$HOME/bin exec bash "$@"',
  sockets: `[ -t 0 ] && exec bash "$@"
    exec perl -MSocket -e 'socketpair(A, B, AF_UNIX, SOCK_STREAM, 0);
      if (fork) { open STDOUT, ">&B"; exec "bash", @ARGV } else { open STDIN, "<&A"; exec "cat" }' -- "$@"`,
  closed: 'echo "This account is not available."; exit 1',
}

/** It has sshd's default limits, unless `settings` has lines that change them. */
export async function startSshd(settings = '') {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'stepgate-sshd-')))
  const at = (...names: string[]) => path.join(root, ...names)
  const write = (name: string, text: string, mode = 0o600) => {
    fs.mkdirSync(path.dirname(at(name)), { recursive: true })
    fs.writeFileSync(at(name), text, { mode })
  }
  const prefixOf = (tool: 'openssh' | 'nss-wrapper') => fs.realpathSync(path.join(toolPath(tool), '../..'))
  const client = (program: string) => path.join(prefixOf('openssh'), 'bin', program)
  // As root, sshd would want a system account and folder. So it runs as nobody, from copies that nobody can reach.
  const isRoot = os.userInfo().uid === 0
  const { uid, gid } = isRoot ? { uid: NOBODY, gid: NOBODY } : os.userInfo()
  // The account owns all that is here, so that no mode and no umask can keep it out.
  const handOver = () => isRoot && execFileSync('chown', ['-hR', `${uid}:${gid}`, root])
  const reachable = (from: string, name: string) => {
    fs.mkdirSync(path.dirname(at(name)), { recursive: true })
    if (isRoot) fs.cpSync(from, at(name), { recursive: true, verbatimSymlinks: true })
    else fs.symlinkSync(from, at(name))
    handOver()
    return at(name)
  }
  for (const part of ['bin/sshd', 'libexec', 'lib']) reachable(path.join(prefixOf('openssh'), part), `openssh/${part}`)
  const wrapper = reachable(fs.realpathSync(`${prefixOf('nss-wrapper')}/lib/libnss_wrapper.so`), 'nss.so')
  fs.mkdirSync(at('home/bare/bin'), { recursive: true })
  fs.symlinkSync('/bin/bash', at('home/bare/bin/bash'))
  for (const [name, script] of Object.entries(SHELLS)) write(`home/${name}/shell`, `#!/bin/sh\n${script}\n`, 0o700)
  const entry = (name: string) => `${name}:x:${uid}:${gid}::${at('home', name)}:${at('home', name, 'shell')}\n`
  write('passwd', Object.keys(SHELLS).map(entry).join(''))
  write('group', `lab:x:${gid}:\n`)
  for (const [name, passphrase] of Object.entries({ host: '', key: '', locked: PASSPHRASE })) {
    execFileSync(client('ssh-keygen'), ['-q', '-t', 'ed25519', '-a', '1', '-N', passphrase, '-C', name, '-f', at(name)])
  }
  const publicKey = (name: string) => fs.readFileSync(at(`${name}.pub`), 'utf8')
  write('authorized', publicKey('key') + publicKey('locked'))
  write('known', `lab ${publicKey('host')}`)
  write('banner', 'banner: healthy\nbanner: ERROR\n')
  write(
    'sshd_config',
    `HostKey ${at('host')}
    AuthorizedKeysFile ${at('authorized')}
    SshdSessionPath ${at('openssh/libexec/sshd-session')}
    SshdAuthPath ${at('openssh/libexec/sshd-auth')}
    PidFile none
    StrictModes no
    PasswordAuthentication no
    KbdInteractiveAuthentication no
    PermitUserRC no
    AcceptEnv LC_NOTE
    PermitOpen 127.0.0.1:*
    PerSourcePenalties no
    ${settings}
    SetEnv STEPGATE_TEST_SSHD=${root}
    Match User sockets
      MaxSessions 1
    Match User posix
      Banner ${at('banner')}\n`,
  )
  handOver()

  const port = await freePort()
  const daemon = spawn(
    at('openssh/bin/sshd'),
    ['-D', '-e', '-f', at('sshd_config'), '-o', `ListenAddress=127.0.0.1:${port}`],
    {
      uid,
      gid,
      cwd: root,
      env: { LD_PRELOAD: wrapper, NSS_WRAPPER_PASSWD: at('passwd'), NSS_WRAPPER_GROUP: at('group') },
    },
  )
  let log = ''
  await new Promise((resolve, reject) => {
    daemon.stderr.on('data', (text) => (log += text).includes('Server listening') && resolve(undefined))
    daemon.on('error', reject).on('exit', () => reject(new Error(`sshd ended: ${log}`)))
  })
  const wire = await startWire(port)
  write(
    'ssh_config',
    `Host jumped jumped-*
      ProxyJump gate
    Host wired
      Port ${wire.port}
    Host sending
      SendEnv LC_NOTE
    Host down
      Port ${await freePort()}
    Host locked
      IdentityFile ${at('locked')}
    Host stranger
      HostKeyAlias stranger
    Host * !locked
      IdentityFile ${at('key')}
    Host *
      HostName 127.0.0.1
      Port ${port}
      User plain
      HostKeyAlias lab
      IdentitiesOnly yes
      IdentityAgent none
      StrictHostKeyChecking yes
      UpdateHostKeys no
      UserKnownHostsFile ${at('known')}
      GlobalKnownHostsFile /dev/null\n`,
  )
  write('bin/ssh', `#!/bin/sh\nexec '${client('ssh')}' -F '${at('ssh_config')}' "$@"\n`, 0o700)

  /** Those of every login, known by a variable that this sshd sets. */
  const processes = () =>
    fs
      .readdirSync('/proc')
      .filter((pid) => /^\d+$/.test(pid) && Number(pid) > 1)
      .filter((pid) => {
        try {
          return fs.readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0').includes(`STEPGATE_TEST_SSHD=${root}`)
        } catch {
          return false
        }
      })
  return {
    root,
    port,
    wire,
    processes,
    /** Puts a file or folder under `root`, where the accounts can read it. */
    reachable,
    PATH: `${at('bin')}:${process.env.PATH}`,
    logins: () => log.match(/^Accepted publickey/gm)?.length ?? 0,
    /** A file in the home of the account `plain`. */
    file: (name: string) => at('home/plain', name),
    read: (name: string) =>
      fs.existsSync(at('home/plain', name)) ? fs.readFileSync(at('home/plain', name), 'utf8') : undefined,
    async stop() {
      wire.close()
      daemon.kill()
      await once(daemon, 'exit')
      fs.rmSync(root, { recursive: true, force: true })
    },
  }
}

export type Sshd = Awaited<ReturnType<typeof startSshd>>

async function listening(server: net.Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return (server.address() as net.AddressInfo).port
}

async function freePort() {
  const server = net.createServer()
  const port = await listening(server)
  await once(server.close(), 'close')
  return port
}

/** The network between the host `wired` and sshd. */
async function startWire(target: number) {
  const sockets = new Set<net.Socket>()
  const state = { isDown: false, isSilent: false, bytesLeft: Infinity, refused: 0 }
  const cut = () => sockets.forEach((socket) => socket.destroy())
  const forgotten = new WeakSet<net.Socket>()
  const server = net.createServer({ noDelay: true }, (near) => {
    if (state.isDown) return void (state.refused++, near.destroy())
    const far = net.connect({ port: target, host: '127.0.0.1', noDelay: true })
    for (const [from, to] of [
      [near, far],
      [far, near],
    ] as const) {
      sockets.add(from.on('error', () => to.destroy()).on('close', () => (sockets.delete(from), to.end())))
      from.on('data', (bytes) => {
        if (forgotten.has(from)) from.destroy()
        else if (from === far && (state.bytesLeft -= bytes.length) < 0) cut()
        else if (!state.isSilent) to.write(bytes)
      })
    }
  })
  return {
    port: await listening(server),
    state,
    cut,
    /** As after a power cut, each open connection ends only when something is next sent on it. */
    forget: () => sockets.forEach((socket) => forgotten.add(socket)),
    mend: () => (cut(), Object.assign(state, { isDown: false, isSilent: false, bytesLeft: Infinity, refused: 0 })),
    close: () => (cut(), server.close()),
  }
}
