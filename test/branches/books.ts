import { log, sh, step, tag } from '../support/runbook.ts'

export const found = (code: string) => step('look', sh(code, 'verify capture=CAUSE'))
export const choose = (attributes: object, ...cases: string[]) =>
  tag('Choose', { id: 'cause', title: 'What is wrong?', ...attributes }, ...cases)
export const way = (id: string, ...body: string[]) => tag('Case', { id, title: `It is ${id}` }, ...body)
export const remedy = (id: string, ...more: string[]) => way(id, step(`mend-${id}`, log(id), ...more))
export const AFTER = step('after', log('after'))
