import { describe, expect, test } from 'vitest'
import { book, fence, sh, step } from '../support/runbook.ts'
import type { ShellKind } from '../support/shell.ts'
import { hasTool } from '../support/tools.ts'
import { AWKWARD_CELL, AWKWARD_LINES } from './awkward.ts'
import { startReader } from './reader.ts'

const KINDS = (['bash', 'zsh'] as const).flatMap((shell) =>
  [true, false].map((isBracketed): ShellKind => ({ shell, isBracketed })),
)
const VALUE = 'it\'s "$(touch pwned)" `touch pwned` !! \\ é\t=x'

for (const kind of KINDS) {
  const name = `${kind.shell} ${kind.isBracketed ? 'with' : 'without'} bracketed paste`
  describe.skipIf(kind.shell === 'zsh' && !hasTool('zsh'))(name, () => {
    test('runs the code byte for byte, escaped or not, and takes values as data', async () => {
      const plain =
        "# it's !plain\necho 'a!b' \\\n  --flag > plain\n^() { :; }\nprintf %s \"$__sg_code\" > executed-plain"
      const cells = [sh(AWKWARD_CELL), sh(plain), sh('printf %s "$VALUE" > value; export COPY=$VALUE')]
      const reader = await startReader(book('inputs:\n  VALUE: {}', step('a', ...cells)), { kind, inputs: { VALUE } })
      expect(reader.copy()).toMatch(/^[ -~\n]+$/)
      await reader.next()
      expect(reader.copy()).toContain(plain)
      await reader.finish()
      await reader.shell.ask('printf %s "$COPY" > copy')
      const files = ['executed', 'lines', 'executed-plain', 'value', 'copy', 'pwned']
      expect(files.map((file) => reader.box.read(file))).toEqual([
        ...[AWKWARD_CELL, `${AWKWARD_LINES}\nstripped\n`, plain],
        ...[VALUE, VALUE, undefined],
      ])
    })

    test('leaves stdin to a prompt, stops at a failure, and leaves the shell open with its options', async () => {
      const asks = sh('read -r -p "Name? " name\nmkdir sub; cd sub\nexport WHO=$name; path=mine; status=mine')
      const fails = sh('export WHO=lost; cd /\nfalse | cat\ntouch "$STEPGATE_RUNBOOK_DIR/reached"')
      const reader = await startReader(book('', step('a', asks, fails)), { kind })
      const { shell, box } = reader
      const options = await shell.ask('set +o')
      shell.send(reader.copy())
      await shell.sees(/begins\][^]*Name\? /)
      shell.type('Ada\r')
      expect((await reader.pasteBack(await shell.ended())).outcome).toBe('passed')
      expect((await reader.next()).message).toContain('Expected exit code 0, but saw 1')
      expect(box.read('reached')).toBeUndefined()
      expect(await shell.ask('echo "$WHO $PWD"')).toBe(`Ada ${box.path('sub')}`)
      expect(await shell.ask('set +o')).toBe(options)
    })

    test('asks for a secret, which reaches no paste, receipt or file', async () => {
      const front = 'inputs:\n  TOKEN: { secret: true }\nsecrets: [MINTED]'
      const mints = sh('echo "minted-${#TOKEN}"', 'capture=MINTED')
      const uses = [sh('echo "got $TOKEN and $MINTED"'), fence('expect', 'got [secret] and [secret]')]
      const reader = await startReader(book(front, step('a', mints, ...uses)), { kind, inputs: { TOKEN: 'typed-in' } })
      const { shell } = reader
      expect(reader.copy()).not.toContain('typed-in')
      shell.send(reader.copy())
      await shell.sees(/TOKEN \(secret\): $/)
      shell.type('hunter2\r')
      const output = await shell.ended()
      expect(output).not.toMatch(/hunter2|minted-7/)
      expect((await reader.pasteBack(output)).outcome).toBe('passed')
      await reader.finish()
      expect(JSON.stringify(reader.run.progress)).not.toMatch(/hunter2|minted-7|typed-in/)
      expect(await shell.ask('grep -rlE "hunte[r]2|minted-[7]" "$STEPGATE_RUN_DIR"; env | grep -c "hunte[r]2"')).toBe(
        '0',
      )
    })
  })
}
