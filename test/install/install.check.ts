// `npm run test:install`. It needs the registry and takes minutes, so its name keeps it out of `npm test`.
import fs from 'node:fs'
import path from 'node:path'
import { pathToFileURL } from 'node:url'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import manifest from '../../package.json' with { type: 'json' }
import { book, fence, sh, step } from '../support/runbook.ts'
import { PROJECT } from '../support/sandbox.ts'
import { Server } from '../support/serve.ts'
import { Machine, type Person } from './machine.ts'

const CELLS = book(
  '',
  step('shell', sh('test -t 0; node --version', 'capture=SEEN'), fence('expect regex', '^v20\\.')),
  step(
    'script',
    fence(
      'zx',
      "import semver from 'semver'\nconst seen: string = await $`echo $SEEN`.text()\necho(semver.major(seen))",
    ),
    fence('expect exact', '20'),
  ),
)
const TYPED = `import stepgate from 'stepgate'
export const name: string = stepgate('ops', { folder: 'docs', prose: true }).name
// @ts-expect-error
stepgate({ folder: 1 })
// @ts-expect-error
stepgate().missing
`
const INSTALLS = [
  { from: 'git', where: 'globally' },
  { from: 'git', where: 'locally' },
  { from: 'compiled tarball', where: 'globally' },
  { from: 'compiled tarball', where: 'locally' },
] as const

const machine = new Machine()
const { installer } = machine
const repository = path.join(machine.root, 'stepgate.git')
const sources = { git: `git+${pathToFileURL(repository).href}`, 'compiled tarball': '', 'plain tarball': '' }
let tracked: string[]

const lines = ({ stdout }: { stdout: string }) => stdout.trim().split('\n')
const listing = async (tarball: string) =>
  lines(await installer.run('tar', '-tzf', tarball)).map((name) => name.replace('package/', ''))

/** The tarballs come from a fresh clone of the working tree, which is deleted, so that nothing can lean on it. */
beforeAll(async () => {
  const listed = await installer
    .in(PROJECT)
    .run('git', '-c', 'safe.directory=*', 'ls-files', '-zco', '--exclude-standard')
  tracked = listed.stdout.split('\0').filter((name) => name && fs.existsSync(path.join(PROJECT, name)))
  const clone = machine.folder('clone')
  for (const name of tracked) fs.cpSync(path.join(PROJECT, name), path.join(clone, name))
  const author = installer.with({ GIT_CONFIG_GLOBAL: '/dev/null' }, clone)
  await author.run('git', 'init', '-q')
  await author.run('git', 'add', '-Af')
  await author.run('git', '-c', 'user.name=test', '-c', 'user.email=test@localhost', 'commit', '-qm', 'Snapshot')
  await author.run('git', 'clone', '-q', '--bare', '.', repository)
  const packaged = await author.run('npm', 'run', '--silent', 'package', '--', machine.folder('compiled'))
  sources['compiled tarball'] = packaged.stdout.trim()
  const packed = await author.run('npm', 'pack', '--silent', '--pack-destination', machine.root)
  sources['plain tarball'] = path.join(machine.root, packed.stdout.trim())
  fs.rmSync(clone, { recursive: true })
})
afterAll(() => machine.dispose())

test('the package holds the whole library and no test', async () => {
  const names = await listing(sources['compiled tarball'])
  const library = (all: string[]) => all.filter((name) => name.startsWith('runbooks/')).sort()
  expect(library(names)).toContain('runbooks/tour/index.mdx')
  expect(library(names)).toEqual(library(tracked))
  expect(names.filter((name) => /^(test|bench)\/|\.test\./.test(name))).toEqual([])
})

describe.concurrent.each(INSTALLS)('installed $where from the $from', ({ from, where }) => {
  const name = `${from[0]}-${where}`
  const target = path.join(machine.root, `${name} install`)
  const installed = path.join(target, where === 'globally' ? 'lib' : '', 'node_modules/stepgate')
  const inOrder = { concurrent: false }
  let guest: Person
  const stepgate = (...args: string[]) => guest.run('stepgate', ...args)
  const pathTo = (file: string) => path.join(guest.options.cwd, file)
  const permit = (mode: string) => installer.run('chmod', '-R', mode, target)

  beforeAll(async () => {
    fs.mkdirSync(target)
    if (where === 'globally') await installer.run('npm', 'install', '-g', '--prefix', target, sources[from])
    else {
      fs.cpSync(path.join(PROJECT, 'test/fixtures/team-site'), target, { recursive: true })
      // The copies have the modes of the checkout, which may be closed to the guest.
      await permit('a+rX')
      const { astro, '@astrojs/starlight': starlight } = manifest.dependencies
      const site = { private: true, type: 'module', dependencies: { astro, '@astrojs/starlight': starlight } }
      fs.writeFileSync(path.join(target, 'package.json'), JSON.stringify(site))
      await installer.in(target).run('npm', 'install', sources[from])
    }
    await permit('a-w')
    guest = machine.guest(name, path.join(target, where === 'globally' ? 'bin' : 'node_modules/.bin'))
    expect((await guest.start('touch', path.join(installed, 'mine')).done).exit).toBe(1)
  })

  test('init writes a runbook that passes, and only an install with no compiled code compiles', inOrder, async () => {
    expect((await stepgate('init')).stderr).toMatch(from === 'git' ? /compiling \(cli\)/ : /^$/)
    const { stdout, stderr } = await stepgate('run', 'first-runbook.mdx', '--yes', '--json')
    expect(JSON.parse(stdout).steps).toMatchObject([{ status: 'passed' }, { status: 'passed' }])
    expect(stderr).not.toContain('compiling')
  })

  test('init --from copies a runbook out of the library, to be edited', inOrder, async () => {
    await stepgate('init', 'copied', '--from', 'talos-upgrade')
    expect((await stepgate('plan', 'copied/talos-upgrade/index.mdx')).stdout).toContain('Talos')
    await guest.run('test', '-w', 'copied/talos-upgrade/index.mdx', '-a', '-d', 'copied/lib')
  })

  test('run takes a shell cell, which has the user’s own Node 20, and a zx cell', inOrder, async () => {
    fs.writeFileSync(pathTo('cells.mdx'), CELLS)
    const { stdout } = await stepgate('run', 'cells.mdx', '--yes', '--json')
    expect(JSON.parse(stdout).steps).toMatchObject([{ status: 'passed' }, { status: 'passed' }])
  })

  test('serve gives the page, with its scripts and styles, and starts a runner', inOrder, async () => {
    await stepgate('init', 'served')
    const server = guest.start('stepgate', 'serve', 'served/first-runbook.mdx', '--port', '0', '--no-open')
    try {
      const address = await new Promise<string>((resolve, reject) => {
        server.child.stdout.on('data', () => server.seen.stdout.endsWith('\n') && resolve(server.seen.stdout.trim()))
        server.done.then(({ stderr }) => reject(new Error(stderr)), reject)
      })
      const client = new Server(address)
      const { text: html } = await client.get(new URL(address).pathname)
      expect(html).toContain('data-step="look"')
      const assets = assetsOf(html)
      expect(assets).toEqual(expect.arrayContaining(['/_stepgate/notebook.js', expect.stringMatching(/_astro.*css/)]))
      for (const asset of assets) expect([asset, (await fetch(new URL(asset, address))).status]).toEqual([asset, 200])
      const { run } = await client.startRun(new URL(address).pathname)
      const socket = client.socket(run)
      // Only the runner says whether it is busy.
      await new Promise((resolve, reject) => {
        socket.on('message', (data) => String(data).includes('"type":"busy"') && resolve(data))
        socket.on('error', reject).on('close', () => reject(new Error(`No runner answered. ${server.seen.stderr}`)))
      })
      socket.terminate()
      await stepgate('abort', run, '--yes')
    } finally {
      server.child.kill('SIGTERM')
      await server.done
    }
  })

  test('build makes a site with search', inOrder, async () => {
    await stepgate('build', 'copied', '--out', 'site')
    expectSite(pathTo('site'), 'talos-upgrade', '')
  })

  if (where === 'locally')
    test('the Astro integration works, and has types', inOrder, async () => {
      await permit('u+w')
      const owner = installer.in(target)
      await owner.run(machine.newNode, 'node_modules/.bin/astro', 'build')
      expectSite(path.join(target, 'dist'), 'ops/cache', '/wiki')
      fs.writeFileSync(path.join(target, 'typed.ts'), TYPED)
      const tsc = [path.join(PROJECT, 'node_modules/typescript/bin/tsc'), '--noEmit', '--strict', '--skipLibCheck']
      await owner.run(machine.newNode, ...tsc, '--module', 'nodenext', 'typed.ts')
    })

  if (from !== 'git' || where !== 'globally') return

  describe('with no compiled code', inOrder, () => {
    test('it is what a plain npm pack gives, also from a compiled clone', async () => {
      const files = lines(
        await installer.in(installed).run('find', '.', '-name', 'node_modules', '-prune', '-o', '-type', 'f', '-print'),
      )
      expect((await listing(sources['plain tarball'])).sort()).toEqual(files.map((file) => file.slice(2)).sort())
    })

    test('a cache that cannot be written to is refused, with the remedy', async () => {
      const { exit, stderr } = await guest.with({ XDG_CACHE_HOME: target }).start('stepgate', '--version').done
      expect([exit, stderr]).toEqual([2, expect.stringMatching(/^stepgate: .* Set XDG_CACHE_HOME [^\n]*\n$/)])
    })

    test('a new version is compiled afresh, once, though two commands start together', async () => {
      const file = path.join(installed, 'package.json')
      fs.chmodSync(file, 0o644)
      fs.writeFileSync(file, JSON.stringify({ ...manifest, version: '9.9.9' }))
      const both = await Promise.all([stepgate('--version'), stepgate('--version')])
      expect(both.map(({ stdout }) => stdout)).toEqual(['9.9.9\n', '9.9.9\n'])
      expect(both.filter(({ stderr }) => stderr.includes('compiling'))).toHaveLength(1)
    })

    test('with Node 20 alone, the command says what to install', async () => {
      const alone = guest.with({ PATH: `${path.join(target, 'bin')}:${machine.bin}` })
      const { exit, stderr } = await alone.start('stepgate', '--version').done
      expect([exit, stderr]).toEqual([2, expect.stringMatching(/This is Node v20\..*Install Node 24/)])
    })
  })
})

test('no compiler was called', () => {
  expect(fs.existsSync(machine.compiled) && fs.readFileSync(machine.compiled, 'utf8')).toBe(false)
})

function assetsOf(html: string) {
  return [...html.matchAll(/(?:src|href)="(\/[^"]+\.(?:js|css))"/g)].map(([, address]) => address!)
}

function expectSite(folder: string, page: string, base: string) {
  const html = fs.readFileSync(path.join(folder, page, 'index.html'), 'utf8')
  expect(html).toContain('<sg-step')
  const assets = assetsOf(html).map((address) => address.slice(base.length))
  expect(assets).toEqual(expect.arrayContaining(['/_stepgate/published.js', expect.stringMatching(/_astro.*css/)]))
  expect([...assets, 'pagefind/pagefind.js'].filter((name) => !fs.existsSync(path.join(folder, name)))).toEqual([])
}
