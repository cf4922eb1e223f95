// The project's own site: `npm run site` writes it to site/.
import starlight from '@astrojs/starlight'
import { defineConfig } from 'astro/config'
import stepgate from 'stepgate'

const manual = ['Start', 'Guides', 'Reference', 'Contributing'].map((label) => ({
  folder: `docs/${label.toLowerCase()}`,
  at: '/manual',
  label,
  prose: true,
}))

export default defineConfig({
  outDir: 'site',
  publicDir: 'src/site/app/public',
  prefetch: false,
  integrations: [
    starlight({ title: 'Stepgate', expressiveCode: false, customCss: ['./src/site/styles/frame.css'] }),
    stepgate({ folder: 'runbooks', at: '/' }, ...manual),
  ],
})
