import { idNamed } from '../store/run-names.ts'
import { RUN_ID } from '../store/runs.ts'
import { Refusal } from '../system/refusal.ts'
import { summariseTeamRuns, teamRunsIn } from './history.ts'
import { Repository } from './repository.ts'
import { requireTeam } from './setting.ts'

/** With `isToTake`, `last` is the run that was handed off last. @throws Refusal */
export async function teamRunNamed(name: string, isToTake = false): Promise<string> {
  if (RUN_ID.test(name)) return name
  const repository = new Repository(requireTeam())
  const id =
    name === 'last'
      ? await newest(repository, isToTake)
      : idNamed(
          name,
          (await teamRunsIn(repository)).map((run) => run.id),
        )
  if (id !== undefined && RUN_ID.test(id)) return id
  throw new Refusal(
    `The team has no ${isToTake ? 'run to take by the name' : 'run'} "${name}". \`stepgate runs --team\` lists them.`,
  )
}

async function newest(repository: Repository, isToTake: boolean): Promise<string | undefined> {
  const { runs } = await summariseTeamRuns(repository)
  const offered = runs.filter(({ handOff }) => handOff).sort((one, other) => other.updated.localeCompare(one.updated))
  return (isToTake ? offered : runs)[0]?.run
}
