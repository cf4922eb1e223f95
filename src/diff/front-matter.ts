// Compares what holds for a whole runbook.
import type { Plan, Requirement } from '../plan/plan.ts'
import { declaredSecrets, isSecretName } from '../secrets/names.ts'
import { type Change, harmless, quoted, weaker } from './change.ts'
import { impliesRange } from './expectations.ts'
import { compareFields, type Rules, unreported } from './fields.ts'
import { compareHelpers } from './helpers.ts'
import { compareInputs } from './inputs.ts'
import { pairUp } from './pairing.ts'
import { compareValues } from './values.ts'
import type { Versions } from './version.ts'

const RULES: Rules<Plan> = {
  description: unreported,
  shown: unreported,
  body: unreported,
  troubles: unreported,
  inputs: unreported,
  requires: unreported,
  env: unreported,
  presets: unreported,
  secrets: unreported,
  notSecret: unreported,
  secretSources: unreported,
  // Under another name, the lock no longer keeps out the runs that hold the old one.
  lock: (old) => old.lock === undefined,
  override: (old) => old.override === undefined,
  isPlain: (_, now) => [
    now.isPlain
      ? weaker('The runbook is now plain Markdown, whose steps may be skipped.')
      : harmless('The plain Markdown is now a runbook with steps.'),
  ],
}

export function compareFrontMatter(versions: Versions): Change[] {
  const [old, now] = [versions.old.plan, versions.now.plan]
  return [
    ...compareFields(old, now, 'the runbook', RULES),
    ...compareInputs(old.inputs, now.inputs, [versions.old.file, versions.now.file], versions),
    ...compareRequirements(old.requires, now.requires, versions),
    ...compareValues(old.env, now.env, '"env"', versions),
    ...comparePresets(old, now, versions),
    ...compareSecrets(versions),
  ]
}

function compareRequirements(old: Requirement[], now: Requirement[], versions: Versions): Change[] {
  const { pairs, gone, added } = pairUp(
    old,
    now,
    (each) => JSON.stringify(each),
    ({ program }) => program,
  )
  return [
    ...gone.map(({ program }) => weaker(`${quoted(program)} is gone from "requires".`)),
    ...added.map(({ program }) => harmless(`${quoted(program)} is new in "requires".`)),
    ...[...pairs].flatMap(([was, is]) => {
      const [name, command] = [`${quoted(is.program)} in "requires"`, `${was.program}\n${was.version ?? ''}`]
      return [
        ...compareFields(was, is, name, {
          range: () => was.range === '*' || impliesRange(is.range, was.range),
          version: () => was.range === '*',
        }),
        ...compareHelpers(versions.old.helpersIn(command), versions.now.helpersIn(command), name),
      ]
    }),
  ]
}

/** A preset has to be asked for by its name, so one may come or go. */
function comparePresets({ presets: old = {} }: Plan, { presets: now = {} }: Plan, versions: Versions): Change[] {
  const { pairs, gone, added } = pairUp(Object.keys(old), Object.keys(now), (name) => name)
  return [
    ...gone.map((name) => harmless(`The preset ${quoted(name)} is gone.`)),
    ...added.map((name) => harmless(`The preset ${quoted(name)} is new.`)),
    ...[...pairs.keys()].flatMap((name) => compareValues(old[name], now[name], `the preset ${quoted(name)}`, versions)),
  ]
}

function compareSecrets({ old: { plan: old }, now: { plan: now } }: Versions): Change[] {
  // A declared secret is masked whatever its value is, and one that is only known by its name is not.
  const rankOf = (plan: Plan, name: string): number =>
    declaredSecrets(plan).includes(name) ? 3 : isSecretName(plan, name) ? 2 : plan.notSecret?.includes(name) ? 0 : 1
  const names = [old, now].flatMap((plan) => [
    ...declaredSecrets(plan),
    ...(plan.secretSources ?? []),
    ...(plan.notSecret ?? []),
  ])
  return [...new Set(names)].flatMap((name) => {
    const [was, is] = [rankOf(old, name), rankOf(now, name)]
    if (is < was)
      return weaker(
        is === 0 ? `${name} is now declared not to be a secret.` : `${name} is no longer declared a secret.`,
      )
    return is > was ? harmless(is === 1 ? `${name} is gone from "not-secret".` : `${name} is now a secret.`) : []
  })
}
