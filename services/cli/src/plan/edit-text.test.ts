import { expect, test } from 'vitest';
import { describeEdit } from './edit-text.ts';

const said = (from, to) => describeEdit({ field: 'f', from, to });
const teams = Array.from({ length: 20 }, (_, n) => ({ namespace: `team-${n}`, allow: ['read-only'] }));

test('an edit to a long list names the items that come and go', () => {
  expect(said(teams, [...teams.slice(1), { namespace: 'guest', allow: ['owner'] }])).toEqual([
    'f: removes {"namespace":"team-0","allow":["read-only"]}',
    'f: adds {"namespace":"guest","allow":["owner"]}',
  ]);
});

test('a list that is new, or only in another order, is shown whole', () => {
  expect(said(undefined, [])).toEqual(['f: unset -> []']);
  expect(said(['a', 'b'], ['b', 'a'])).toEqual(['f: ["a","b"] -> ["b","a"]']);
});

test('a long text is shown from just before its first difference', () => {
  const [start, end] = ['a'.repeat(500), 'z'.repeat(500)];
  const [lead, rest] = ['a'.repeat(40), 'z'.repeat(159)];
  expect(said(`${start}1${end}`, `${start}2${end}`)).toEqual([`f: …${lead}1${rest}… -> …${lead}2${rest}…`]);
});
