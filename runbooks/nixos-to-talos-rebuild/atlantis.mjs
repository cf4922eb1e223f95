/**
 * Atlantis's answer to the latest such request. An earlier answer is about an earlier state.
 * @param {{ body: string }[]} comments
 * @param {string} request
 */
export function answerTo(comments, request) {
  const asked = comments.findLastIndex(({ body }) => body.trim() === request)
  if (asked < 0) throw new Error(`The pull request has no comment "${request}".`)
  const answers = comments
    .slice(asked + 1)
    .map(({ body }) => body)
    .filter((body) => /^(Ran (Plan|Apply) for|Continued (plan|apply) output|\*\*(Plan|Apply) )/.test(body))
  return answers.join('\n') || 'No answer yet.'
}
