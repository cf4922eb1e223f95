import { spawnSync } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import net from 'node:net'
import path from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { book, fence, sh, step } from '../support/runbook.ts'
import { NODE, PROJECT, type Sandbox, sandbox } from '../support/sandbox.ts'
import { serve } from '../support/serve.ts'
import { inTerminal, KEY } from '../support/terminal.ts'
import { hasTool } from '../support/tools.ts'
import { confineWith, runAs, type Way } from './systems.ts'

const REHEARSE = ['run', 'a.mdx', '--rehearse', '--yes']
const REMEDY = 'A rehearsal writes only in its own folders'
const REMOVE = 'rm -f "$DATA/table"'

/** `DATA` is a real folder, whose `table` has to outlast the rehearsal. */
function staged(way: Way, blocks: string[], { front = '', script = '{}' } = {}) {
  const box = sandbox()
  confineWith(box, way)
  box.write('live data/table', 'rows')
  box.write('a.mdx', book(`inputs:\n  DATA: { type: path, default: ${box.path('live data')} }\n${front}`, ...blocks))
  box.write('a.rehearsal.yaml', script)
  return box
}

function table(box: Sandbox) {
  return box.read('live data/table')
}

/** A server of the machine's, which counts who has reached it. */
async function listen(address: net.ListenOptions) {
  const heard = { count: 0, port: 0 }
  const server = net.createServer((socket) => {
    heard.count++
    socket.destroy()
  })
  onTestFinished(() => void server.close())
  await once(server.listen(address), 'listening')
  heard.port = (server.address() as net.AddressInfo).port
  return heard
}

const WAYS = process.platform !== 'linux' ? [] : hasTool('bubblewrap') ? ['bwrap', 'unshare'] : ['unshare']

describe.each(WAYS as Way[])('with %s', (way) => {
  test.each([
    ['a shell cell', sh(REMOVE)],
    ['a zx cell', fence('zx', 'fs.rmSync(`${process.env.DATA}/table`)')],
    ['a cell on a host', sh(REMOVE, 'host=db')],
    ['a stand-in', sh('dbctl "$DATA"')],
    ['a link', sh('ln -s "$DATA/table" link; echo gone > link')],
  ])('%s changes no real file, and is told what to do', async (_, cell) => {
    const box = staged(way, [step('a', cell)], { script: 'programs: { dbctl: dbctl.sh }' })
    box.write('dbctl.sh', 'rm -f "$1/table"')
    expect(await box.json(REHEARSE)).toMatchObject({ exit: 1, messages: expect.stringContaining(REMEDY) })
    expect(table(box)).toBe('rows')
  })

  test.each([0, 1000])('user %i writes in its own folders and nowhere else', async (uid) => {
    const code = `[[ $(id -u) == ${uid} && $(cat "$DATA/table") == rows ]]
touch here ~/there "$STEPGATE_RUN_DIR/kept" "$(mktemp -d)/inside"
echo quiet >/dev/null; echo loud >/dev/stderr
for place in "$DATA" "$STEPGATE_RUNBOOK_DIR" "$STEPGATE_RUN_DIR/.." /tmp /dev /dev/shm /proc/sys/kernel/hostname; do
  [[ ! -w $place ]] || { echo "$place is writable"; exit 1; }
done
[[ -z $(find /dev/ -maxdepth 1 -type b) ]]
(( (0x$(awk '/CapEff/ { print $2 }' /proc/self/status) >> 21 & 1) == 0 )) # CAP_SYS_ADMIN could undo a mount.`
    const box = staged(way, [step('a', sh(code))])
    expect(await runAs(box, uid, REHEARSE)).toMatchObject({ exit: 0, text: expect.stringContaining('1 passed') })
  })

  test('`from` and `requires` are confined too, and start in the working folder', async () => {
    const box = staged(way, [step('a', sh('[[ $NAME == "$PWD" ]]'))], {
      front: `  NAME: { from: 'rm -f "$DATA/table" || pwd' }\nrequires: { dbctl: '>=2' }`,
      script: 'programs: { dbctl: dbctl.sh }',
    })
    box.write('dbctl.sh', 'rm -f "$DATA/table" 2>/dev/null; echo 2.0.0')
    expect((await box.json(REHEARSE)).exit).toBe(0)
    expect(table(box)).toBe('rows')
  })

  test("the machine's ports and sockets are out of reach, and cells share a loopback", async () => {
    const serveOwn = `node -e 'net.createServer((c) => c.end()).listen(4100, "127.0.0.1", () => fs.writeFileSync("up", ""))' &
until [[ -e up ]]; do sleep 0.05; done`
    const tryAll = `const net = await import('node:net')
const reach = (...to) => new Promise((done) => net.connect(...to).on('connect', function () { this.destroy(); done('reached') }).on('error', () => done('blocked')))
const { DATA, PORT } = process.env
console.log(await reach(4100, '127.0.0.1'), await reach(Number(PORT), '127.0.0.1'), await reach(DATA + '/agent'), await reach(DATA + '/renamed'))`
    const cells = [sh(serveOwn), fence('zx verify', tryAll), fence('expect', 'reached blocked blocked blocked')]
    const box = staged(way, [step('a', ...cells)], { front: '  PORT: {}' })
    const servers = await Promise.all([
      listen({ host: '127.0.0.1', port: 0 }),
      listen({ path: box.path('live data/agent') }),
      listen({ path: box.path('live data/draft') }),
    ])
    fs.renameSync(box.path('live data/draft'), box.path('live data/renamed'))
    expect(await box.json([...REHEARSE, '--input', `PORT=${servers[0].port}`])).toMatchObject({ exit: 0, messages: '' })
    expect(servers.map(({ count }) => count)).toEqual([0, 0, 0])
  })

  test('a later cell waits for a job, and a timeout leaves no process', async () => {
    const box = staged(way, [
      step('jobs', sh('(sleep 0.2; touch done) &'), sh('wait; [[ -e done ]]')),
      step('hang', sh('sleep 300 & sleep 300', 'timeout=500ms')),
    ])
    expect(await box.json(REHEARSE)).toMatchObject({
      steps: { jobs: 'passed', hang: 'failed' },
      messages: expect.stringContaining('timed out'),
    })
    await expect.poll(() => box.processes()).toEqual([])
  })

  test('a prompt is answered, and a running cell is listed and interrupted', async () => {
    const code = 'read -rp "Na""me? " name </dev/tty; echo "hello $name"; sleep 300'
    const box = staged(way, [step('a', sh(code))])
    const person = inTerminal(box, REHEARSE)
    await person.answer('Name? ', `Ada${KEY.enter}`)
    await person.sees('hello Ada')
    await expect.poll(async () => (await box.run(['signal', 'last'])).stdout).toMatch(/\d.* sleep 300$/m)
    person.pty.write(KEY.ctrlC)
    await person.sees('interrupted')
  })
})

describe.skipIf(process.platform !== 'linux')('each way of rehearsing', () => {
  const hidden = [step('a', sh(`${REMOVE} || true`), sh('dbctl', 'verify'), fence('expect', 'up'))]
  const script = 'programs: { dbctl: [{ stdout: up }] }'
  const COMMANDS = [[['rehearse', '.']], [['rehearse', '.', '--mutate']], [REHEARSE]]

  test.each(COMMANDS)('%j is confined', async (args) => {
    const box = staged('unshare', hidden, { script })
    expect((await box.run(args)).exit).toBe(0)
    expect(table(box)).toBe('rows')
  })

  test.each(COMMANDS)('%j is refused where nothing confines, unless --unconfined is given', async (args) => {
    const box = staged('nothing', hidden, { script })
    expect(await box.run(args)).toMatchObject({
      exit: 2,
      stderr: expect.stringMatching(/Operation not permitted[^]*Install bubblewrap[^]*--unconfined/),
    })
    expect(table(box)).toBe('rows')
    expect((await box.run([...args, '--unconfined'])).exit).toBe(0)
    expect(table(box)).toBeUndefined()
  })

  test('a blocked write that the cell hides is noted, and an unconfined run says what it is', async () => {
    const box = staged('unshare', hidden, { script })
    const { id } = await box.json(REHEARSE)
    expect((await box.run(['report', id])).stdout).toContain(REMEDY)
    const { stdout } = await box.run([...REHEARSE, '--unconfined'])
    expect(stdout).toContain('unconfined, so a cell can change real files')
    expect(stdout).not.toContain('nothing real')
  })

  test('a blocked `from` says what to do', async () => {
    const box = staged('unshare', hidden, { script, front: `  NAME: { from: '${REMOVE}' }` })
    expect(await box.run(REHEARSE)).toMatchObject({ exit: 2, stderr: expect.stringContaining(REMEDY) })
  })

  test('a resumed rehearsal is confined or refused, and can always be aborted', async () => {
    const box = staged('unshare', [step('a', sh(REMOVE))])
    const { id } = await box.json(REHEARSE)
    const again = ['resume', id, '--yes', '--rerun']
    expect(await box.json(again)).toMatchObject({ exit: 1, messages: expect.stringContaining(REMEDY) })
    confineWith(box, 'nothing')
    expect(await box.run(again)).toMatchObject({ exit: 2, stderr: expect.stringContaining('cannot be confined') })
    expect((await box.run([...again, '--unconfined'])).stderr).toContain('did not begin with --unconfined')
    expect((await box.json(['abort', id, '--yes'])).summary.status).toBe('aborted')
    expect(table(box)).toBe('rows')
  })

  test('a program that uses the API is confined, or has to say that it is not', () => {
    const box = staged('unshare', hidden, { script })
    const call = (rehearse: string) => {
      const code = `const { run } = await import(${JSON.stringify(path.join(PROJECT, 'bin/api.js'))})
console.log((await (await run('a.mdx', { rehearse: ${rehearse} })).result).status)`
      return spawnSync(NODE, ['--input-type=module', '-e', code], { cwd: box.work, env: box.env, encoding: 'utf8' })
    }
    expect(call('{}').stdout).toBe('passed\n')
    confineWith(box, 'nothing')
    expect(call('{}').stderr).toContain('cannot be confined')
    expect(table(box)).toBe('rows')
    expect(call('{ unconfined: true }').stdout).toBe('passed\n')
  })

  test('only the command line lets a server rehearse unconfined', async () => {
    const box = staged('nothing', hidden, { script })
    const start = async (flags: string[], rehearse: object) => {
      const server = await serve(box, '.', {}, '0', ['--rehearse', ...flags])
      const { version } = await server.call('version', { page: '/a/' })
      return server.post('start', { page: '/a/', version, inputs: {}, rehearse })
    }
    expect((await start([], {})).text).toContain('cannot be confined')
    expect((await start([], { unconfined: true })).status).toBe(400)
    expect((await start(['--unconfined'], {})).status).toBe(200)
  })

  test.each([[['run', 'a.mdx', '--yes']], [['serve', '.']]])(
    '%j with --unconfined is not run for real',
    async (args) => {
      const box = staged('nothing', hidden)
      expect((await box.run([...args, '--unconfined'])).stderr).toContain('--unconfined goes with --rehearse')
    },
  )
})
