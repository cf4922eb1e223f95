// Teaches the Markdown parser the block syntax of other site generators. `markdown/dialects.ts` gives it its meaning.
import type { Literal, Parent } from 'mdast'
import type { Extension as TreeExtension } from 'mdast-util-from-markdown'
import { blankLine } from 'micromark-core-commonmark'
import { factorySpace } from 'micromark-factory-space'
import type { Construct, Extension, State, TokenType } from 'micromark-util-types'
import type { Processor } from 'unified'

/** A line that opens or closes something, such as `{{% tab name="A" %}}`, `</TabItem>` or `:::info Title`. */
export interface Marker extends Literal {
  type: 'marker'
}

/** A MkDocs note or tab: a first line, and what is indented under it. */
export interface Indented extends Parent {
  type: 'indented'
  head: string
}

declare module 'mdast' {
  interface RootContentMap {
    marker: Marker
    indented: Indented
  }
}

declare module 'micromark-util-types' {
  interface TokenTypeMap {
    marker: 'marker'
    indented: 'indented'
    indentedHead: 'indentedHead'
    indentation: 'indentation'
  }
}

const INDENT = 4
const INDENTED_HEAD = /^(?:(?:!!!|\?\?\?\+?) +[\w-]+[\w -]*(?:".*")?|===[+!]{0,2} +".*")\s*$/
const SHORTCODE_LINE = /^\{\{[<%].*[>%]\}\}\s*$/
const TAB_LINE = /^<\/?(?:Tabs|TabItem|Tab|CodeGroup|CodeGroupItem)(?:\s.*)?>\s*$/
/** Matches what `remark-directive` does not read: a title with no brackets, a space before the name, and the end. */
const TITLED_NOTE = /^:{3,}(?: +[a-z]+.*|[a-z]+ +[^\s[{].*|\s*)$/

/** Takes the rest of the line as one token, if it matches. */
function line(type: TokenType, pattern: RegExp): Construct {
  return {
    tokenize(effects, ok, nok) {
      const inside: State = (code) => {
        // Line ends are the codes below -2.
        if (code !== null && code >= -2) {
          effects.consume(code)
          return inside
        }
        return (pattern.test(this.sliceSerialize(effects.exit(type))) ? ok : nok)(code)
      }
      return (code) => {
        effects.enter(type)
        return inside(code)
      }
    },
  }
}

const indentation: Construct = {
  partial: true,
  tokenize(effects, ok, nok) {
    const before = this.events.length
    const measure: State = (code) => {
      const [, token] = this.events[before] ?? []
      return (token && this.sliceSerialize(token, true).length === INDENT ? ok : nok)(code)
    }
    return factorySpace(effects, measure, 'indentation', INDENT + 1)
  },
}

const indented: Construct = {
  tokenize(effects, ok, nok) {
    return (code) => {
      effects.enter('indented', { _container: true })
      return effects.attempt({ ...line('indentedHead', INDENTED_HEAD), partial: true }, ok, nok)(code)
    }
  },
  continuation: {
    tokenize: (effects, ok, nok) =>
      effects.check(
        blankLine,
        factorySpace(effects, ok, 'indentation', INDENT + 1),
        effects.attempt(indentation, ok, nok),
      ),
  },
  exit: (effects) => void effects.exit('indented'),
}

const toTree: TreeExtension = {
  enter: {
    indented(token) {
      this.enter({ type: 'indented', head: '', children: [] }, token)
    },
    marker(token) {
      this.enter({ type: 'marker', value: this.sliceSerialize(token).trim() }, token)
      this.exit(token)
    },
  },
  exit: {
    indentedHead(token) {
      ;(this.stack.at(-1) as Indented).head = this.sliceSerialize(token).trim()
    },
    indented(token) {
      this.exit(token)
    },
  },
}

const at = (sign: string): number => sign.charCodeAt(0)

/** MDX parses tags and braces itself and ignores indentation, so it gets only the syntax for notes. */
export function dialectSyntax(this: Processor, { isMdx }: { isMdx: boolean }): void {
  const notes = { [at(':')]: { ...line('marker', TITLED_NOTE), add: 'after' as const } }
  const syntax: Extension = isMdx
    ? { flow: notes }
    : {
        document: { [at('!')]: indented, [at('?')]: indented, [at('=')]: indented },
        flow: { ...notes, [at('{')]: line('marker', SHORTCODE_LINE), [at('<')]: line('marker', TAB_LINE) },
      }
  const data = this.data()
  ;(data.micromarkExtensions ??= []).push(syntax)
  ;(data.fromMarkdownExtensions ??= []).push(toTree)
}
