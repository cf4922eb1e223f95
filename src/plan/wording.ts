/** What every view says of an irreversible step. */
export const POINT_OF_NO_RETURN =
  'Point of no return: once this step acts, the steps before it are not reopened or rolled back.'

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

export function capitalise(text: string): string {
  return text.replace(/^./, (letter) => letter.toUpperCase())
}

export const NO_OVERRIDE = 'This step has to pass. It cannot be overridden.'
