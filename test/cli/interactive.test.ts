import { expect, test } from 'vitest'
import { book, fence, log, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { inTerminal, KEY } from '../support/terminal.ts'

const { enter, down, ctrlC } = KEY

test('a person gives inputs, reads the step, answers its prompts and confirms', async () => {
  const box = sandbox()
  const prompts = sh(
    'read -rp "Na""me? " name\nread -rsp "Pass""word? " word\necho "$SITE $name ${#word} $(stty size)" >> log',
  )
  const zx = fence(
    'zx',
    "await $`read -rp 'Ci''ty? ' city; echo $city >> log`\nfs.appendFileSync('log', await question('La' + 'st? '))",
  )
  box.write(
    'a.mdx',
    book(
      'inputs:\n  SITE: {}',
      step('a', 'The **reason** comes first.', prompts, zx),
      step({ id: 'b', confirm: 'prod' }, tag('Confirm', {}, 'The light is on.'), log('" end"')),
    ),
  )
  const person = inTerminal(box, ['run', 'a.mdx'])
  await person.answer('SITE', `east${enter}`)
  await person.sees('The reason comes first.')
  await person.answer('Run this step', enter)
  await person.answer('Name? ', `Zoë${enter}`)
  await person.answer('Password? ', `hunter2${enter}`)
  await person.answer('City? ', `Oslo${enter}`)
  await person.answer('Last? ', `bye${enter}`)
  await person.answer('Run "Step b"?', enter)
  await person.answer('Confirm it, and go on', down + enter)
  await person.answer('Type "prod"', `prod${enter}`)
  expect(await person.exit).toBe(0)
  expect(box.read('log')).toBe('east Zoë 7 40 120\nOslo\nbye end\n')
  expect(person.text()).not.toContain('hunter2')
  await expect.poll(() => box.processes()).toEqual([])
})

test('typing that one cell left unread does not answer the next cell’s prompt', async () => {
  const box = sandbox()
  const first = sh('read -rp "Fir""st? " word; stty -echo')
  box.write('a.mdx', book('', step('a', first, sh('read -rp "Su""re? " word; echo "$word" >> log'))))
  const person = inTerminal(box, ['run', 'a.mdx', '--yes'])
  await person.answer('First? ', `one${enter}yes${enter}half`)
  await person.answer('Sure? ', `no way${enter}`)
  await person.sees('no way')
  expect(await person.exit).toBe(0)
  expect(box.read('log')).toBe('no way\n')
})

test('Ctrl-C fails a cell that exits 0 on it, and the command ends with 130', async () => {
  const box = sandbox()
  box.write('a.mdx', book('', step('a', sh('trap "exit 0" INT; echo wait""ing; sleep 300')), step('b', log('b'))))
  const person = inTerminal(box, ['run', 'a.mdx', '--yes'])
  await person.answer('waiting', ctrlC)
  expect(await person.exit).toBe(130)
  expect((await box.json(['runs'])).summary[0].steps.map(({ status }) => status)).toEqual(['failed', 'locked'])
})

test('after a failure the ways on are offered, and an override takes a reason', async () => {
  const box = sandbox()
  box.write('a.mdx', book('', step('a', sh('echo unhealthy'), fence('expect', 'healthy'))))
  const person = inTerminal(box, ['run', 'a.mdx'])
  await person.answer('Run this step', enter)
  await person.sees('Seen:')
  await person.choose('Override: accept')
  await person.answer('Why is it safe', `seen on the console${enter}`)
  expect(await person.exit).toBe(0)
  expect(person.text()).not.toContain('Recheck')
  expect((await box.json(['runs'])).summary[0].steps[0]).toMatchObject({
    status: 'overridden',
    message: 'seen on the console',
  })
})
