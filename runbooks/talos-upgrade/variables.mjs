/**
 * Changes values and nothing else: comments, alignment and a version's leading `v` stay as they are.
 * @param {string} text A .tfvars file.
 * @param {Record<string, string | boolean>} variables
 */
export function withVariables(text, variables) {
  return Object.entries(variables).reduce((edited, [name, value]) => {
    const line = new RegExp(`^([ \\t]*${name}[ \\t]*=[ \\t]*)(?:"(v?)[^"\\n]*"|true|false)`, 'gm')
    const count = edited.match(line)?.length ?? 0
    if (count !== 1) throw new Error(`Expected one line that sets ${name} in the variables file; found ${count}.`)
    return edited.replace(line, (_, start, v = '') => start + (typeof value === 'string' ? `"${v}${value}"` : value))
  }, text)
}
