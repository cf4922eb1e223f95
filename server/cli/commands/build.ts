import { checkOutput, replaceOutput } from '../../publish/output.ts'
import { prepare } from '../../publish/publication.ts'
import { buildInStage } from '../../publish/stage.ts'
import { EXIT } from '../terminal/exit.ts'
import { printable } from '../../../src/report/printable.ts'

export interface BuildFlags {
  out: string
  base: string
  title: string
}

export async function build(path: string, { out, base, title }: BuildFlags): Promise<number> {
  // The process exits normally, so that the staging folder gets deleted.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => process.exit(EXIT.interrupted))
  checkOutput(out)
  const publication = await prepare([{ folder: path, at: '/' }], process.cwd(), { base, ending: '/' })
  for (const warning of publication.warnings) console.error(`stepgate: warning: ${printable(warning)}`)
  replaceOutput(out, await buildInStage(publication, title, base))
  console.log(printable(`Published ${publication.pages.size} pages to ${out}, to be served at ${base}`))
  return EXIT.done
}
