import { expect, test } from 'vitest'
import { addressIn } from '../../src/secrets/address.ts'
import { book, log, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'

const GATE = step('gate', sh('test -f mended', 'verify'))
const ACT = step('act', log('act $URL'), tag('Rollback', {}, log('undo $URL')))
const TYPED = 'inputs:\n  URL: { secret: true }'
const RESUME = ['resume', 'last', '--yes']
const ROLL_BACK = ['abort', 'last', '--rollback', '--yes']
const url = (host: string, password = 'walnut-7741') => `postgres://app:${password}@${host}.test/db`
const OTHER = { exit: 2, stderr: expect.stringMatching(/another\s+address/) }

test.each([
  ['postgres://app:PASSWORD@PLACE:5432/db?sslmode=require'],
  ['postgres://app:PASSWORD@db.test/PLACE'],
  ['mongodb://app:a@PASSWORD@one.test,PLACE/db'],
  ['https://PLACE/api?token=PASSWORD'],
  ['app:PASSWORD@tcp(PLACE:3306)/db'],
  ['app/PASSWORD@PLACE:1521/db'],
  ['PLACE:6379,password=PASSWORD'],
  ['host=PLACE user=app password=PASSWORD'],
  ['Server=PLACE;Database=db;Password=PASSWORD'],
  ['{"host": "PLACE", "password": "PASSWORD"}'],
  ['DB_HOST=PLACE\nDB_PASSWORD=PASSWORD\n'],
])('the address in %s follows its place, and not its password', (form) => {
  const address = (place: string, password: string) =>
    addressIn('CONNECTION', form.replace('PLACE', place).replace(/PASSWORD(?!=)/, password))
  expect(address('east', 'walnut')).toBe(address('east', 'chestnut'))
  expect(address('east', 'walnut')).not.toBe(address('west', 'walnut'))
})

test('a secret that is a host by its name is its own address, and a password has none', () => {
  for (const name of ['DB_HOST', 'PGHOST', 'PGDATABASE', 'ETCDCTL_ENDPOINTS'])
    expect(addressIn(name, 'east.test')).toBe('east.test')
  expect(addressIn('A', '{"host": "a", "port": 1}')).toBe(addressIn('A', '{"port": 1, "host": "a"}'))
  expect(addressIn('DB_PASSWORD', 'east.test')).toBeUndefined()
})

test('a secret with another address is refused wherever it is given, and one with another password is not', async () => {
  const box = sandbox()
  const { id } = await box.runText(book(TYPED, ACT, GATE), [], { URL: url('east') })
  const west = { URL: url('west') }
  expect(await box.run([...RESUME, '--recheck'], west)).toMatchObject(OTHER)
  expect(await box.run([...RESUME, '--from', 'act'], west)).toMatchObject(OTHER)
  expect(await box.run([...RESUME, '--from', 'act', '--input', `URL=${west.URL}`])).toMatchObject(OTHER)
  expect(await box.run(ROLL_BACK, west)).toMatchObject(OTHER)
  expect(await box.run(ROLL_BACK, { URL: url('east', 'chestnut-12') })).toMatchObject({ exit: 0 })
  expect(box.read('log')).toBe(`act ${url('east')}\nundo ${url('east', 'chestnut-12')}\n`)
  expect(box.read(`../state/runs/${id}/journal.jsonl`)).not.toMatch(/walnut|east/)
})

test('a run can be aborted, without a rollback, from a shell whose secret has another address', async () => {
  const box = sandbox()
  await box.runText(book(TYPED, ACT, GATE), [], { URL: url('east') })
  expect(await box.run(['abort', 'last', '--yes'], { URL: url('west') })).toMatchObject({ exit: 0 })
})

test('a mistyped address can be mended by going back, where nothing has to be undone', async () => {
  const box = sandbox()
  const look = step('look', sh('echo "$URL"', 'verify capture=SEEN_SECRET'), sh('[[ $URL = *west* ]]', 'verify'))
  await box.runText(book(TYPED, look, ACT), [], { URL: url('east') })
  const west = { URL: url('west') }
  expect(await box.run([...RESUME, '--recheck'], west)).toMatchObject(OTHER)
  expect(await box.run([...RESUME, '--from', 'look'], west)).toMatchObject({ exit: 0 })
  expect(box.read('log')).toBe(`act ${west.URL}\n`)
})

test('a command that now gives another address neither goes on nor rolls back there', async () => {
  const box = sandbox()
  box.write('vault', url('east'))
  await box.runText(book('inputs:\n  URL: { secret: true, from: cat vault }', ACT, GATE))
  box.write('vault', url('west'))
  expect(await box.run([...RESUME, '--recheck'])).toMatchObject(OTHER)
  await box.run([...RESUME, '--from', 'act'])
  expect(await box.run(ROLL_BACK)).toMatchObject(OTHER)
  box.write('vault', url('east'))
  expect(await box.run(ROLL_BACK)).toMatchObject({ exit: 0 })
  expect(box.read('log')).toBe(`act ${url('east')}\nact ${url('west')}\nundo ${url('west')}\nundo ${url('east')}\n`)
})

test('a secret that a cell made is taken back only with the address that it had', async () => {
  const box = sandbox()
  box.write('vault', url('east'))
  await box.runText(book('secrets: [URL]', step('login', sh('URL=$(cat vault)')), GATE, ACT))
  box.write('mended', '')
  expect(await box.run([...RESUME, '--recheck', '--input', `URL=${url('west')}`])).toMatchObject(OTHER)
  expect(await box.run([...RESUME, '--recheck', '--input', `URL=${url('east')}`])).toMatchObject({ exit: 0 })
})

test('a remembered variable that is wholly secret is compared by its address', async () => {
  const box = sandbox()
  await box.runText(book('secrets: [DATABASE_URL]', GATE), [], { DATABASE_URL: url('east') })
  const refused = await box.run([...RESUME, '--recheck'], { DATABASE_URL: url('west') })
  expect(refused).toMatchObject({ exit: 2, stderr: expect.not.stringMatching(/east|west/) })
  expect(await box.run([...RESUME, '--recheck'], { DATABASE_URL: url('east', 'chestnut-12') })).toMatchObject({
    exit: 1,
  })
})

test('each pass of a loop is rolled back once its own secret has been given again', async () => {
  const box = sandbox()
  box.write('password', 'walnut-7741')
  const login = step('login', sh('URL=postgres://app:$(cat password)@$H.test/db'))
  const front = 'secrets: [URL]\ninputs:\n  ALL: { type: list, default: [east, west] }'
  await box.runText(book(front, tag('Each', { item: 'H', of: 'ALL' }, login, ACT), GATE))
  const rollBack = (host: string) => box.run([...ROLL_BACK, '--input', `URL=${url(host)}`, '--input', 'URL.earlier='])
  expect(await rollBack('west')).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining('Give URL with the address'),
  })
  expect(await rollBack('north')).toMatchObject(OTHER)
  expect(await rollBack('east')).toMatchObject({ exit: 0 })
  expect(box.read('log')).toBe(`act ${url('east')}\nact ${url('west')}\nundo ${url('west')}\nundo ${url('east')}\n`)
})
