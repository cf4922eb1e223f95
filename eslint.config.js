import js from '@eslint/js'
import { createNodeResolver, importX } from 'eslint-plugin-import-x'
import { defineConfig, globalIgnores } from 'eslint/config'
import globals from 'globals'
import { builtinModules } from 'node:module'
import path from 'node:path'
import ts from 'typescript-eslint'

/** Every source folder, lowest first. A file may import from its own folder and from those before it, and no other. */
const LAYERS = {
  pure: `
    src/plan src/contexts src/bash src/secrets
    src/expect/output src/expect/json src/expect/tables src/expect/cel src/expect/modes src/expect
    src/runbook/syntax src/runbook/source src/runbook/fences src/runbook/elements
    src/runbook/front-matter src/runbook/markdown src/runbook
    src/lint/code src/lint/rules src/lint
    src/run/state src/run/actions src/run/progress src/run/fold src/run/protocol src/run/engine src/run/judge
    src/report
    src/shell src/shell/ssh src/shell/paste src/shell/by-hand
    src/choices src/paste src/convert src/diff src/editor`,
  site: `src/site/contract src/site/article src/site/published src/site/app`,
  browser: `
    src/browser/checker src/browser/server src/browser/terminal
    src/browser/views src/browser/paste src/browser/notebook`,
  server: `
    server/startup server/system server/processes server/confinement
    server/cells/terminal server/cells/execution server/cells/shell server/cells/zx server/cells server/ssh
    server/store server/team server/locks server/documents server/diff server/rehearsal
    server/runner/live server/runner/attempt server/runner server/runner/connection server/runner/start
    server/take server/lint server/api server/check server/lsp server/mcp server/init server/publish server/http
    server/cli/terminal server/cli/session server/cli/commands server/cli`,
}
const foldersIn = (text) => text.trim().split(/\s+/)
const ORDER = Object.values(LAYERS).flatMap(foldersIn)
const PURE = foldersIn(LAYERS.pure).map((folder) => `${folder}/*`)

const layers = {
  create(context) {
    const own = path.relative(import.meta.dirname, path.dirname(context.filename))
    const check = ({ source }) => {
      const other = source?.value?.startsWith('.') && path.dirname(path.join(own, source.value))
      if (!other || ORDER.indexOf(other) <= ORDER.indexOf(own)) return
      context.report({ node: source, message: `${own} may not import ${other}, which comes after it in LAYERS.` })
    }
    return {
      Program: (node) => ORDER.includes(own) || context.report({ node, message: `Give ${own} its place in LAYERS.` }),
      'ImportDeclaration, ImportExpression, ExportNamedDeclaration, ExportAllDeclaration': check,
    }
  },
}

const shared = new Set(Object.keys(globals['shared-node-browser']))
const hostGlobals = Object.keys({ ...globals.browser, ...globals.node }).filter((name) => !shared.has(name))
const forbidNode = (message) => ['error', { paths: builtinModules, patterns: [{ group: ['node:*'], message }] }]

export default defineConfig(
  globalIgnores(['dist', '**/.astro', '.tools', 'site', 'test/fixtures']),
  js.configs.recommended,
  ts.configs.strict,
  {
    languageOptions: { globals: { ...globals.node } },
    plugins: { 'import-x': importX },
    settings: {
      'import-x/extensions': ['.ts', '.js'],
      'import-x/parsers': { '@typescript-eslint/parser': ['.ts'] },
      'import-x/resolver-next': [createNodeResolver()],
    },
    rules: { eqeqeq: 'error', 'import-x/no-cycle': ['error', { ignoreExternal: true }] },
  },
  {
    files: ['**/*.ts'],
    ignores: ['test/**'],
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  {
    files: ['{src,server}/**/*.ts'],
    plugins: { stepgate: { rules: { layers } } },
    rules: { 'stepgate/layers': 'error' },
  },
  {
    files: PURE,
    rules: {
      'no-restricted-imports': forbidNode('This folder is shared by the browser and the server.'),
      'no-restricted-globals': ['error', ...hostGlobals],
    },
  },
  {
    files: ['src/browser/**'],
    rules: {
      'no-restricted-imports': forbidNode('This folder runs in the browser.'),
      'import-x/no-cycle': ['error', { ignoreExternal: true, includeTypes: true }],
    },
  },
  { files: ['test/**'], rules: { '@typescript-eslint/no-non-null-assertion': 'off' } },
)
