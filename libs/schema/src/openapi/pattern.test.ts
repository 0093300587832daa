import { expect, it } from 'vitest';
import { portablePattern } from './pattern.ts';

it.each([
  '^[a-z]([-a-z0-9]*[a-z0-9])?$',
  '^(?:\\d+\\.)+?\\w\\b$',
  '(?<year>\\d{4})',
  '[.(?=]',
  '\\\\s',
  '[^\\n\\x41\\]]{1,1000}',
  '(a{10}){100}b{1000}',
])('passes on /%s/', (source) => {
  expect(portablePattern(new RegExp(source), 'here')).toBe(source);
});

it.each([
  ['a(?=b)', 'looks ahead'],
  ['(?<!a)b', 'looks ahead or behind'],
  ['(a)\\1', 'backreference'],
  ['(?i:a)', 'flags'],
  ['^\\S+$', 'space'],
  ['a.b', '[^\\n]'],
  ['\\u0041', 'uses \\u'],
  ['\\p{L}', 'uses \\p'],
  ['a\\z', 'uses \\z'],
  ['[\\b]', 'uses \\b'],
  ['[^]', 'empty class'],
  ['[[:alpha:]]', 'POSIX'],
  ['[a-\\d]', 'dash last'],
  ['😀+', 'one character'],
  ['a{01}', 'leading 0'],
  ['a{1,1001}', 'limit of 1000'],
  ['(a{50}b){50}', 'limit of 1000'],
])('refuses /%s/', (source, reason) => {
  expect(() => portablePattern(new RegExp(source), 'here')).toThrow(reason);
});

it('refuses flags', () => {
  expect(() => portablePattern(/a/i, 'here')).toThrow('here: the pattern /a/i has flags');
});
