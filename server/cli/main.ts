// The command line. Each command is imported only when it is called, so that none pays for another's start-up.
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander'
import manifest from '../../package.json' with { type: 'json' }
import { DOUBTFUL_WAYS } from '../../src/plan/plan.ts'
import { STATUS_FILTERS } from '../../src/report/filter.ts'
import { printable } from '../../src/report/printable.ts'
import { REPORT_FORMATS, type ReportFormat } from '../../src/report/record.ts'
import { MEANINGS } from '../../src/choices/choice.ts'
import { Refusal } from '../system/refusal.ts'
import type { ServeFlags } from './commands/serve.ts'
import { Cancelled, EXIT } from './terminal/exit.ts'
import { limitPatterns } from '../system/time-limit.ts'

limitPatterns()

const WAY_FLAGS = ['rerun', 'recheck', 'override', 'drop', 'from', 'trouble', 'collect']
const RUN_NAME = 'its id, a beginning or an end of the id, or "last"'

const program = new Command('stepgate')
  .description(manifest.description)
  .version(manifest.version)
  .exitOverride()
  .showHelpAfterError('Add --help to see what is accepted.')
  .addHelpText(
    'after',
    '\nExit codes: 0 done, 1 a step failed, 2 refused (nothing ran), 3 waiting for a person, 130 interrupted.',
  )

function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value]
}

function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError('A port is a number from 0 to 65535.')
  return Number(text)
}

function basePath(text: string): string {
  const names = text.split('/').filter(Boolean)
  if (text.startsWith('//') || !names.every((name) => /^[\w~-][\w.~-]*$/.test(name))) {
    throw new InvalidArgumentError('A base is a path of letters, digits, dots and dashes, such as /ops/runbooks.')
  }
  return ['', ...names, ''].join('/')
}

function doubtfulOption(): Option {
  const description = 'with --yes: what to do with a doubtful step of plain Markdown (default: refuse)'
  return new Option('--doubtful <way>', description).choices(DOUBTFUL_WAYS)
}

const IGNORE_UNKNOWN = [
  '--ignore-unknown',
  "with --inputs: pass over names that are no inputs, such as an alert's other labels",
] as const

function withInputOptions(command: Command): Command {
  return command
    .option('--input <NAME=VALUE>', 'give an input; repeat it for a list', repeated)
    .option('--inputs <file>', 'read inputs from a YAML, JSON or .env file; a later file wins', repeated)
    .option(...IGNORE_UNKNOWN)
}

const PRESET = ['--preset <name>', "take this preset's values; --inputs and --input win over it"] as const

const UNCONFINED = [
  '--unconfined',
  'let a rehearsal write real files and use the network, as where it cannot be confined',
] as const

function withRunOptions(command: Command): Command {
  return withInputOptions(command)
    .option('--cwd <dir>', 'where the first cell starts; on resume, in place of a folder that has gone')
    .option('--yes', 'start each step without asking; this answers no confirmation')
    .option('--confirm <ID[=TEXT]>', "answer a step's <Confirm>, or type its confirm= text", repeated)
    .option('--confirm-all', 'answer every confirmation')
    .option('--choose <ID=CASE>', 'take this case of a <Choose>', repeated)
    .option('--reason <text>', 'with --choose: why to take a case that the values do not give')
    .addOption(doubtfulOption())
    .option('--junit <file>', 'also write the result as JUnit XML')
    .option('--rehearse', 'run against stand-ins, and change nothing real')
    .option('--fault <name>', 'with --rehearse: the fault or variant to rehearse')
    .option(...UNCONFINED)
    .option('--reveal', 'show output that is held back for its secrets as it comes; it is still not recorded')
    .option('--no-wait', 'end with exit code 3 rather than queue for the lock')
    .option('--json', 'print the result as JSON on stdout, and all else on stderr')
}

function wayOn(flags: string, description: string): Option {
  const option = new Option(flags, description).helpGroup('At a failed or unknown step:')
  return option.conflicts(WAY_FLAGS.filter((name) => name !== option.name()))
}

/** Leaves once the output has been taken, whatever else is still open. */
async function finish(code: number): Promise<void> {
  await Promise.all(
    [process.stdout, process.stderr].map((stream) => new Promise((resolve) => stream.write('', resolve))),
  )
  process.exit(code)
}

/** Loads a command when it is called, and leaves with its exit code. */
function doing<Given extends unknown[]>(load: () => Promise<(...given: Given) => number | Promise<number>>) {
  return async (...given: Given): Promise<void> => finish(await (await load())(...given))
}

program
  .command('serve')
  .description('open runbooks as a local notebook')
  .argument('[path]', 'a runbook, or a folder of them (default: ".")')
  .option('--port <number>', 'listen on this port; 0 takes a free one', port)
  .option('--preset <name>', 'choose this preset in each form that has it')
  .option('--inputs <file>', 'fill in the forms from a YAML, JSON or .env file; a later file wins', repeated)
  .option(...IGNORE_UNKNOWN)
  .option('--no-open', 'do not open a browser')
  .option('--rehearse', 'run only against stand-ins, and let a trainee pick the fault')
  .option(...UNCONFINED)
  .addOption(new Option('--or-rehearse <folder>', 'for `npm start`: what to rehearse if no path is given').hideHelp())
  .action(async (path: string | undefined, flags: ServeFlags) =>
    (await import('./commands/serve.ts')).serve(path, flags),
  )

withRunOptions(program.command('run'))
  .description('run a runbook in the terminal or in CI')
  .argument('<file>', 'the runbook')
  .option(...PRESET)
  .option('--only <id>', "in plain Markdown: run just this step, or this heading's steps; repeat it for more", repeated)
  .addOption(new Option('--retry-dropped <run>', MEANINGS.retry).conflicts(['rehearse', 'preset']))
  .addOption(
    new Option('--record-rehearsal', 'write a rehearsal file from the calls to the required programs').conflicts(
      'rehearse',
    ),
  )
  .action(doing(async () => (await import('./commands/run.ts')).run))

withRunOptions(program.command('resume'))
  .description('go on with a run')
  .argument('<run>', RUN_NAME)
  .option('--step <ID[item]>', 'do nothing unless the run stands at this step')
  .option('--whole-batch', "with --step: take the way on for each failed item of that item's batch")
  .option('--reload', "take the file's new text; steps that have settled must be as they were")
  .option('--accept-rollback <reason>', 'with --reload: take a changed rollback of a step that has acted')
  .addOption(
    new Option('--approval <file>', "give a signature of the run's request; repeat it for more")
      .argParser(repeated)
      .conflicts([...WAY_FLAGS, 'reload']),
  )
  .addOption(wayOn('--rerun', MEANINGS.rerun))
  .addOption(wayOn('--recheck', MEANINGS.recheck))
  .addOption(wayOn('--override <reason>', MEANINGS.override))
  .addOption(wayOn('--drop <reason>', MEANINGS.drop))
  .option('--loop <variable>', 'with --drop, in nested loops: drop the item of this loop (default: the innermost)')
  .addOption(
    new Option(
      '--rollback [step]',
      'with --drop: roll the item back first; or name the step at which one was dropped',
    ).conflicts([...WAY_FLAGS.filter((name) => name !== 'drop'), 'reload', 'approval']),
  )
  .addOption(wayOn('--from <step>', MEANINGS.from))
  .addOption(wayOn('--trouble <symptom>', "run a symptom's cells, and unlock nothing"))
  .addOption(wayOn('--collect <step>', "run a step's evidence cells again"))
  .option('--past-irreversible <reason>', 'with --from or --rollback: go past an irreversible step, on record')
  .option('--accept-env <reason>', "go on although this shell's KUBECONFIG or the like differs from the run's")
  .optionsGroup('When the lock stands in the way:')
  .option('--without-lock <reason>', MEANINGS.waive)
  .addOption(new Option('--retake-lock <reason>', MEANINGS.retake).conflicts('withoutLock'))
  .action(doing(async () => (await import('./commands/resume.ts')).resume))

program
  .command('request')
  .description('print the text that an approver reads and signs')
  .argument('<run>', RUN_NAME)
  .action(doing(async () => (await import('./commands/request.ts')).request))

program
  .command('note')
  .description("add a note to a run's record, during the run or after it")
  .argument('<run>', RUN_NAME)
  .argument('<text...>', 'the note')
  .action(doing(async () => (await import('./commands/note.ts')).note))

withInputOptions(program.command('check'))
  .description("try a runbook's checks, or find what has rotted in a folder, and change nothing")
  .argument('<path>', 'a runbook, or a folder of them')
  .option('--junit <file>', 'also write the result as JUnit XML')
  .option(
    '--timeout <duration>',
    'in a folder: the longest that a check with no limit of its own may take (default: 1m)',
  )
  .option(...PRESET)
  .option('--step <id>', "this step's checks (default: all before the first action)")
  .option('--like <run>', 'take the inputs of this run and, with --step, its values there')
  .option('--cwd <dir>', 'where the first cell starts')
  .option('--json', 'print the result as JSON on stdout, and all else on stderr')
  .action(doing(async () => (await import('./commands/check.ts')).check))

program
  .command('expect')
  .description('propose an expect block for what a cell has printed')
  .argument('<run>', RUN_NAME)
  .option('--step <ID[item]>', "this step's last cell (default: the run's last)")
  .option('--attempt <number>', 'the attempt that has this number in the report')
  .action(doing(async () => (await import('./commands/expect.ts')).expect))

program
  .command('convert')
  .description('make a runbook with steps from plain Markdown, and run nothing')
  .argument('<file>', 'the Markdown file, which is left as it is')
  .option('--out <file>', 'a new .mdx file (default: print it)')
  .action(doing(async () => (await import('./commands/convert.ts')).convert))

program
  .command('lsp')
  .description('serve an editor with diagnostics, completion and an outline, and run nothing')
  .option('--stdio', 'talk on stdin and stdout, which is the only way')
  .addOption(new Option('--clientProcessId <pid>', 'VS Code adds this').hideHelp())
  .action(async () => (await import('./commands/lsp.ts')).lsp())

program
  .command('mcp')
  .description('serve runbooks to an agent, with the Model Context Protocol on stdin and stdout')
  .argument('[path]', 'a runbook, or a folder of them', '.')
  .option('--allow-actions', 'let the agent start actions, and not only checks and evidence')
  .action(doing(async () => (await import('./commands/mcp.ts')).mcp))

program
  .command('rehearse')
  .description("run each runbook's rehearsal, and each of its faults")
  .argument('[path]', 'a runbook, or a folder of them', '.')
  .option('--only <name>', 'one fault or variant, or "plain"')
  .option(...UNCONFINED)
  .option(
    '--mutate',
    'in place of the faults: make each stand-in misbehave for each check, and list the checks that still pass',
  )
  .action(doing(async () => (await import('./commands/rehearse.ts')).rehearse))

program
  .command('abort')
  .description('end a run, and free its lock')
  .argument('<run>', RUN_NAME)
  .option('--rollback', 'first undo the steps that started an action, newest first')
  .option('--yes', 'stop a running cell and run the rollbacks without asking')
  .addOption(doubtfulOption())
  .option('--reason <text>', 'say why, on record')
  .option('--without-lock <reason>', 'roll back although the shared lock is out of reach')
  .addOption(new Option('--retake-lock <reason>', 'take back a lost lock, to roll back').conflicts('withoutLock'))
  .option('--accept-env <reason>', "roll back although this shell's KUBECONFIG or the like differs from the run's")
  .option('--input <NAME=VALUE>', 'give an input that a rollback needs', repeated)
  .option('--inputs <file>', 'read such inputs from a file; a later file wins', repeated)
  .option(...IGNORE_UNKNOWN)
  .option('--cwd <dir>', 'roll back here, where the working folder has gone')
  .option('--past-irreversible <reason>', 'also roll back the steps before an irreversible one, on record')
  .option('--json', 'print the result as JSON on stdout, and all else on stderr')
  .action(doing(async () => (await import('./commands/abort.ts')).abort))

program
  .command('handoff')
  .description('freeze a run here, and give it to the team through STEPGATE_TEAM')
  .argument('<run>', RUN_NAME)
  .option('--to <name>', 'who is meant to take it')
  .option('--note <text>', 'what they should know')
  .action(doing(async () => (await import('./commands/handoff.ts')).handoff))

program
  .command('take')
  .description('claim a run that has been handed off, and start nothing')
  .argument('<run>', RUN_NAME)
  .option('--file <runbook>', 'your own copy of its runbook')
  .option('--cwd <dir>', 'your own folder for the one in which it began')
  .option('--files <dir>', "a copy of the giver's $STEPGATE_RUN_DIR")
  .addOption(new Option('--without-files', 'go on without those files').conflicts('files'))
  .option('--without-team <reason>', 'take back a run that you handed off, although the repository is out of reach')
  .option('--yes', 'do not ask first')
  .option('--json', 'print the result as JSON on stdout, and all else on stderr')
  .action(doing(async () => (await import('./commands/take.ts')).take))

program
  .command('unlock')
  .description('take a lock away from the run that holds it, on record')
  .argument('<name>', "the lock's name")
  .option('--reason <text>', 'why; without it, the holder is only shown')
  .option('--run <id>', 'only if this run is the holder')
  .action(doing(async () => (await import('./commands/unlock.ts')).unlock))

program
  .command('signal')
  .description("list a running cell's processes, or signal one of them")
  .argument('<run>', RUN_NAME)
  .argument('[pid]', 'the process')
  .option('--signal <name>', 'KILL, TERM or INT. Some programs exit 0 on the last two', 'KILL')
  .action(doing(async () => (await import('./commands/signal.ts')).signal))

program
  .command('runs')
  .description('list runs, newest first')
  .argument(
    '[words...]',
    'only runs that have each word in their id, title, file, user, preset, inputs, notes or reasons',
  )
  .option('--runbook <text>', 'only runs whose title or file has this text')
  .addOption(new Option('--status <status>', 'only runs with this status').choices(STATUS_FILTERS))
  .option('--value <NAME=VALUE>', 'only runs with this input; without NAME=, any input; repeat it for more', repeated)
  .option('--since <date>', 'only runs started on or after this day, such as 2027-01-04, or 7d')
  .option('--until <date>', 'only runs started on or before this day')
  .option('--team', "list the runs in the team's repository")
  .option('--json', 'print them as JSON')
  .action(doing(async () => (await import('./commands/runs.ts')).runs))

program
  .command('report')
  .description("write a run's record to stdout")
  .argument('<run>', RUN_NAME)
  .addOption(new Option('--format <format>', 'the kind of file').choices(REPORT_FORMATS).default('md'))
  .option('--full', 'in Markdown, do not fold the passes of a loop that went well')
  .option('--team', "read it from the team's repository")
  .action(async (id: string, { format, full, team }: { format: ReportFormat; full?: boolean; team?: boolean }) => {
    const { renderReport } = await import('../../src/report/report.ts')
    const read = team ? (await import('../api/team.ts')).readTeamRun : (await import('../api/stored.ts')).readRun
    process.stdout.write(renderReport(await read(id), format, full))
    await finish(EXIT.done)
  })

program
  .command('prune')
  .description('remove old runs that are over, with their output and files')
  .requiredOption('--older-than <days>', 'such as 90d')
  .option('--dry-run', 'only list them')
  .action(doing(async () => (await import('./commands/prune.ts')).prune))

program
  .command('plan')
  .description("list a runbook's inputs and steps, and run nothing")
  .argument('<file>', 'the runbook')
  .option('--json', 'print them as JSON')
  .action(doing(async () => (await import('./commands/plan.ts')).plan))

program
  .command('init')
  .description('write a starter runbook, and overwrite nothing')
  .argument('[dir]', 'where to write it', '.')
  .option('--from <name>', 'copy this runbook of the library instead, with the files that it needs')
  .addOption(new Option('--schema', 'write the JSON Schema of the front matter instead, for editors').conflicts('from'))
  .action(doing(async () => (await import('./commands/init.ts')).init))

program
  .command('lint')
  .description('find mistakes in runbooks, and run nothing')
  .argument('[paths...]', 'runbooks, or folders of them', ['.'])
  .option('--strict', 'fail on warnings too')
  .addOption(new Option('--format <format>', 'how to print them').choices(['text', 'json', 'github']).default('text'))
  .addOption(new Option('--json', 'the same as --format json').implies({ format: 'json' }))
  .option('--no-shellcheck', 'do not use shellcheck, even where it is installed')
  .action(doing(async () => (await import('./commands/lint.ts')).lint))

program
  .command('diff')
  .description('say what a change does to runbooks, and exit with 1 if a gate may be weaker; it runs nothing')
  .argument('[paths...]', 'OLD and NEW, two runbooks or two folders; with --base, runbooks or folders (default: ".")')
  .option('--base <rev>', 'compare the files as they are now with this commit, branch or tag')
  .addOption(new Option('--format <format>', 'how to print it').choices(['text', 'json', 'github']).default('text'))
  .addOption(new Option('--json', 'the same as --format json').implies({ format: 'json' }))
  .action(doing(async () => (await import('./commands/diff.ts')).diff))

program
  .command('build')
  .description('publish runbooks as a static site, and run nothing')
  .argument('[path]', 'a runbook, or a folder of them', '.')
  .requiredOption('--out <dir>', 'a new or empty folder, or one that an earlier build made')
  .option('--base <path>', 'the path that the site will be served at', basePath, '/')
  .option('--title <text>', "the site's name", 'Runbooks')
  .action(doing(async () => (await import('./commands/build.ts')).build))

// A reader that has gone, such as `head`, is no reason to abandon a cell.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined)

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) return finish(error.exitCode ? EXIT.refused : EXIT.done)
  if (error instanceof Cancelled) return finish(EXIT.interrupted)
  if (!(error instanceof Refusal)) throw error
  console.error(`stepgate: ${printable(error.message)}`)
  return finish(EXIT.refused)
})
