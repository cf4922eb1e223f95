// Stand-ins for systemd and sudo on the lab's host. The unit starts and stops a real server.
import fs from 'node:fs'
import { onTestFinished } from 'vitest'
import type { Sshd } from '../../remote/sshd.ts'
import type { Pair, Server } from './pair.ts'

export const UNIT = 'postgresql@17-main'

/** Until the test ends, sudo lets the login use these verbs of systemctl on `UNIT`, and nothing else. */
export function addUnit(sshd: Sshd, pair: Pair, { data }: Server, verbs: string[]) {
  const pgCtl = `${pair.bin}/pg_ctl --pgdata ${data}`
  pair.onHost(`mkdir -p unit
cat > unit/systemctl <<'END'
#!/bin/bash
case $* in
  'show --property MainPID ${UNIT}') echo "MainPID=$(head -n 1 ${data}/postmaster.pid)" ;;
  'show --property MainPID '*) echo MainPID=0 ;;
  'stop ${UNIT}') if ${pgCtl} status; then ${pgCtl} stop; fi ;;
  'start ${UNIT}') ${pgCtl} status || ${pgCtl} start --log ${data}.log ;;
  *) exit 1 ;;
esac
END
cat > unit/sudo <<'END'
#!/bin/bash
case $* in
  ${verbs.map((verb) => `'-n -l systemctl ${verb} ${UNIT}'`).join(' | ')}) echo "\${*:3}" ;;
  ${verbs.map((verb) => `'-n systemctl ${verb} ${UNIT}'`).join(' | ')}) exec "\${@:2}" ;;
  '-n -l '*) exit 1 ;;
  *) echo 'sudo: a password is required' >&2; exit 1 ;;
esac
END
chmod +x unit/*
echo "PATH=$HOME/unit:$PATH" > environment`)
  onTestFinished(() => fs.rmSync(sshd.file('environment')))
}
