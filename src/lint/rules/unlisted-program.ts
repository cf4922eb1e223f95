import { folderOf, joinPath } from '../../plan/paths.ts'
import { preview } from '../../plan/template.ts'
import { readYaml } from '../../runbook/front-matter/yaml-field.ts'
import { Source } from '../../runbook/source/source.ts'
import { positionAt, type LintedFile, type LintMachine } from '../code/linted-file.ts'
import { needsOf } from '../code/needs.ts'
import type { Need } from '../code/shell-needs.ts'
import { action, blocks, fence, front, nextStep, step, tag, type Rule } from './rule.ts'

/** Nobody has to install these, so nobody is asked to list them. */
const ON_EVERY_SYSTEM = new Set(
  `awk base64 basename bash cat chgrp chmod chown cksum clear cmp column comm cp cut date dd df diff dirname du egrep env
  expand expr fgrep find fold grep gunzip gzip head hostname id install join ln logger ls md5sum mkdir mkfifo mktemp mv nice
  nl nohup od paste ps readlink realpath rev rm rmdir sed seq sh sha1sum sha256sum sha512sum shasum sleep sort split stat stty
  sudo sync tac tail tar tee timeout touch tput tr truncate tty uname uniq wc which whoami xargs yes zcat`.split(/\s+/),
)
/** Stands for the PATH that `requires` is checked with. */
const FIRST_PATH = '$PATH'
/** Stands for the folder in which lint was started, since a cell's paths are followed from the root. */
const HERE = '/$HERE/'

/** The runbooks that start a run of this one: itself, or those that include it. */
function outermost(linted: LintedFile, seen = new Set<LintedFile>()): LintedFile[] {
  if (seen.has(linted)) return []
  seen.add(linted)
  return linted.includers.length ? linted.includers.flatMap((each) => outermost(each, seen)) : [linted]
}

function unlistedIn({ file, plan, host }: LintedFile): Need[] {
  const folder = `${file.startsWith('/') ? '' : HERE}${folderOf(file)}.`
  const asGiven = (path: string): string => joinPath('', path.replace(HERE, ''))
  const machine: LintMachine = {
    ...host,
    read: (path) => host.read(asGiven(path)),
    exists: (path) => host.exists(asGiven(path)),
  }
  const start = new Map([
    ['PATH', FIRST_PATH],
    ['STEPGATE_RUNBOOK_DIR', folder],
    ['PWD', plan.cwd === undefined || plan.cwd.startsWith('/') ? plan.cwd : `${folder}/${plan.cwd}`],
  ])
  const defaultOf = (name: string): string | undefined => plan.inputs.find((input) => input.name === name)?.default
  const listed = plan.requires.map(({ program }) => preview(program, defaultOf).replace(/.*\//, ''))
  return needsOf(plan, start, machine).filter(
    ({ kind, written, target, cell, searchPath, mayComeFrom }) =>
      kind === 'program' &&
      written === target &&
      cell.host === undefined &&
      searchPath === FIRST_PATH &&
      !mayComeFrom &&
      !ON_EVERY_SYSTEM.has(written) &&
      !listed.includes(written),
  )
}

export const unlistedProgram: Rule = {
  name: 'unlisted-program',
  *check(linted) {
    const { file, nodes, plan } = linted
    const yaml = plan.requires.length ? nodes.find((node) => node.type === 'yaml') : undefined
    if (!yaml || !readYaml(new Source('', file), 'front matter', yaml.value, 2).fields().has('requires')) return
    const own = outermost(linted)
      .flatMap(unlistedIn)
      .filter(({ cell }) => cell.place.file === file)
    for (const [program, [first]] of Map.groupBy(own, ({ written }) => written)) {
      if (!first) continue
      const reason = `"requires" does not list ${program}, so a run without it would start, and fail only here.`
      const remedy = `Add "${program}: '*'" to it. If a run can do without, add "# stepgate-ignore unlisted-program".`
      yield { place: positionAt(linted, first.cell, first.offset), reason, remedy }
    }
  },
  examples: [
    front("requires: { kubectl: '*' }", step(action('kubectl get pods | ▸jq . | sort\njq -n 1\nsudo -u pg ▸psql'))),
    step(action('kubectl get pods | jq .')),
    front("requires: { git: '*' }", step(action('true'), tag('Rollback', '', action('echo "$(▸helm list)"')))),
    front("requires: { git: '*' }", step(fence('zx', 'await $`git log ${process.env.HOME} | ▸jq .`'))),
    front("requires: { ssh: '*' }", step(action('ssh web nginx -t'), fence('sh host=web', 'nginx -t'))),
    front(
      "requires: { git: '*' }",
      step(action('k() { ▸kubectl "$@"; }\nalias g=git')),
      nextStep(action('k get\ng log')),
    ),
    front("requires: { git: '*' }", step(action('if command -v podman; then podman ps; else docker ps; fi'))),
    front("requires: { git: '*' }", step(action('command -v jq || exit 1\n▸jq -n 1'))),
    front("requires: { apt-get: '*' }", step(action('apt-get install -y postgresql-client\npsql -l'))),
    front("requires: { git: '*' }", step(action('PATH=/opt/etcd:$PATH\netcdctl version\n./local.sh\n"$TOOL"'))),
    {
      'ops/a.mdx': front("requires: { git: '*' }", step(action('source "$STEPGATE_RUNBOOK_DIR/lib.sh"\nsay\n▸jq'))),
      'ops/lib.sh': 'say() { echo; }\nunused() { helm list; }',
    },
    {
      'a.mdx': front("requires: { jq: '*' }", blocks(step(action('k() { :; }')), '<Include src="b.mdx" id="b" />')),
      'b.mdx': front("requires: { git: '*' }", step(action('k | jq . | ▸yq'))),
    },
  ],
}
