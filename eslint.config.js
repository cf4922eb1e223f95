import js from '@eslint/js'
import { createNodeResolver, importX } from 'eslint-plugin-import-x'
import { defineConfig, globalIgnores } from 'eslint/config'
import globals from 'globals'
import { builtinModules } from 'node:module'
import ts from 'typescript-eslint'

const PURE = [
  'src/runbook/**',
  'src/expect/**',
  'src/run/**',
  'src/paste/**',
  'src/lint/**',
  'src/remote/**',
  'src/shell/**',
]
const NODE_AND_SERVER = ['node:*', '**/server/**']
const shared = new Set(Object.keys(globals['shared-node-browser']))
const hostGlobals = Object.keys({ ...globals.browser, ...globals.node }).filter((name) => !shared.has(name))
const forbid = (group, message) => ['error', { paths: builtinModules, patterns: [{ group, message }] }]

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
    files: PURE,
    rules: {
      'no-restricted-imports': forbid(
        [...NODE_AND_SERVER, '**/browser/**', '**/site/**'],
        'This folder is shared by the browser and the server.',
      ),
      'no-restricted-globals': ['error', ...hostGlobals],
    },
  },
  {
    files: ['src/browser/**'],
    rules: { 'no-restricted-imports': forbid(NODE_AND_SERVER, 'This folder runs in the browser.') },
  },
  { files: ['test/**'], rules: { '@typescript-eslint/no-non-null-assertion': 'off' } },
)
