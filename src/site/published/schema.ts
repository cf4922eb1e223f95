/** Lets a runbook's page past the fields that a team's schema requires. The team's own pages are checked as before. */
import { docsSchema } from '@astrojs/starlight/schema'
import type { SchemaContext } from 'astro/content/config'
import { z } from 'astro/zod'

interface Collections {
  docs?: { schema?: z.ZodType | ((context: SchemaContext) => z.ZodType) }
}

export function admitRunbooks(collections: Collections | undefined): Collections | undefined {
  const given = collections?.docs?.schema
  if (!given) return collections
  const schema = (context: SchemaContext): z.ZodType => {
    const theirs = typeof given === 'function' ? given(context) : given
    return z.looseObject({}).transform(async ({ isStepgatePage, ...frontMatter }, { issues }) => {
      const { success, data, error } = await theirs.safeParseAsync(frontMatter)
      if (success) return data
      if (isStepgatePage)
        return { ...docsSchema()(context).parse(frontMatter), ...(await validFields(theirs, frontMatter)) }
      for (const { path, message } of error.issues)
        issues.push({ code: 'custom', input: frontMatter, path, message: `${path.join('.')}: ${message}` })
      return z.NEVER
    })
  }
  return { ...collections, docs: { ...collections.docs, schema } }
}

/** The team's components may count on the defaults of its other fields. */
async function validFields(schema: z.ZodType, frontMatter: Record<string, unknown>): Promise<Record<string, unknown>> {
  const fields: Record<string, unknown> = {}
  for (const [name, field] of Object.entries(schema instanceof z.ZodObject ? schema.shape : {})) {
    const { success, data } = await z.safeParseAsync(field, frontMatter[name])
    if (success) fields[name] = data
  }
  return fields
}
