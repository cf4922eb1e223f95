import { expect, test } from 'vitest'
import { verdictOf } from './verdict-of.ts'

test.each([
  ['< 80\n>= ${ONE}', ' 71%\n', true],
  ['== 0', '-0.0', true],
  ['== 7', '+007', true],
  ['> -1\n< 1e-3', '.0005', true],
  ['<= 80%', '80', true],
  ['< 80', '80', false],
  ['< 80', '100', false],
  ['!= 9372538179322589801', '9372538179322589800', true],
  ['== 9372538179322589801', '9372538179322589800', false],
  ['< -2', '-1.5', false],
  ...['', '%', '.', 'NaN', '0x10', '3\n4', '3 4', '1,000', '12ms', '1.2.3', '-', 'null'].map((text) => [
    '!= 80',
    text,
    false,
  ]),
  ['< ${NONE}', '1', false],
  ['${ONE}', '1.2', false],
  ['= 1', '1', false],
] as [string, string, boolean][])('%j on %j passes: %s', (body, output, ok) => {
  expect(verdictOf('number', body, output).ok).toBe(ok)
})

test('a value cannot change the operator', () => {
  expect(verdictOf('number', '<${V}', '5', {}, { V: '=5' }).message).toMatch(/Expected a comparison with a number/)
})

test.each([
  ['USE%: number < 80', '71%', true],
  ['USE%: number < 80', '100%', false],
  ['USE%: number<80', '-', false],
  ['USE%: number = 5', '5', false],
  ['USE%: number', 'number', true],
])('the table line %j on %j passes: %s', (body, cell, ok) => {
  expect(verdictOf('table', body, `NAME   USE%\nroot   ${cell}`).ok).toBe(ok)
})
