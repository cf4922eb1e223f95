// What the built app exports. It serves nothing itself, so it needs no adapter for Node's HTTP.
import { createApp } from 'astro/app/entrypoint'
import type { Frame } from '../contract/frame.ts'

const app = createApp({ streaming: false })

/** The whole page around an article. */
export async function renderFrame(frame: Frame): Promise<string> {
  const response = await app.render(new Request('http://localhost/'), { locals: { frame } })
  if (!response.ok) throw new Error(`The page's frame could not be made (status ${response.status}).`)
  return response.text()
}
