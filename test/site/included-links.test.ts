import type { Element } from 'hast'
import { toString } from 'mdast-util-to-string'
import { visit } from 'unist-util-visit'
import { expect, test } from 'vitest'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { remarkRunbook } from '../../src/site/article/plugin.ts'
import { book, log, step } from '../support/runbook.ts'

/** Each of these files has the same anchors, and says in each whose it is. */
function runbook(name: string, include = '') {
  return book(
    '',
    `${name}: [heading](#prüfen) [step](#step-go) [written](#mark) [named](#old) [defined][1] note[^1]`,
    `<a href="./notes.md#top">html</a> <a href="#step-go">html step</a> <img src="map.png" alt="map" />`,
    include,
    '## Prüfen',
    `Under ${name}. <b id="mark">${name}</b> <a name="old">${name}</a>`,
    step({ id: 'go', title: name }, log(name)),
    `[1]: ./${name}.md`,
    `[^1]: Note of ${name}.`,
  )
}

test("an included runbook's links lead where they do on its own page", async () => {
  const files: Record<string, string> = {
    'a/middle.mdx': runbook('middle', '<Include src="b/inner.mdx" id="inner" />'),
    'a/b/inner.mdx': runbook('inner'),
  }
  const text = runbook('outer', '<Include src="a/middle.mdx" id="middle" />')
  const { plan, tree, diagnostics } = parseRunbook(text, 'outer.mdx', (file) => files[file]!)
  expect(diagnostics).toEqual([])
  const article = await remarkRunbook({ plan, linkTo: (to) => to, imageAt: (at) => at })(tree)
  const all: Element[] = []
  visit(article, 'element', (element) => void all.push(element))
  const anchorOf = ({ properties }: Element) => properties.id ?? properties.name
  const anchors = all.flatMap((element) => anchorOf(element) ?? [])
  expect(anchors).toEqual([...new Set(anchors)])

  const destinationOf = ({ properties: { href, src } }: Element) => {
    const address = String(href ?? src)
    if (!address.startsWith('#')) return address
    const index = all.findIndex((element) => anchorOf(element) === decodeURIComponent(address.slice(1)))
    const target = all[toString(all[index]) === 'Prüfen' ? index + 1 : index]
    return /outer|middle|inner/.exec(toString(target))?.[0]
  }
  for (const [name, folder] of Object.entries({ outer: './', middle: 'a/', inner: 'a/b/' })) {
    const from = all.findIndex((element) => element.tagName === 'p' && toString(element).startsWith(`${name}:`))
    const links = all.slice(from).filter(({ properties }) => properties.href ?? properties.src)
    const image = name === 'outer' ? 'map.png' : `${folder}map.png`
    const expected = [name, name, name, name, `${folder}${name}.md`, name, `${folder}notes.md#top`, name, image]
    expect(links.slice(0, expected.length).map(destinationOf)).toEqual(expected)
  }
})
