import { expect, it } from 'vitest';
import * as z from 'zod';
import { field } from './index.ts';
import { convert } from './test/widget.ts';

const list = z.array(z.boolean());
const set = { listType: 'set' };
const keyed = { listType: 'map', listKeys: ['a'] };

it.each([
  ['first', field(list, set).max(2).default([]).describe('Flags.')],
  ['between checks and wrappers', field(list.describe('Flags.').max(2), set).default([])],
  ['last', field(list.max(2).default([]).describe('Flags.'), set)],
])('keeps every option when it comes %s', (_, schema) => {
  expect(convert(schema)).toEqual({
    type: 'array',
    items: { type: 'boolean' },
    description: 'Flags.',
    default: [],
    maxItems: 2,
    'x-kubernetes-list-type': 'set',
  });
});

it('keeps its options when an object is reshaped', () => {
  const atomic = field(z.object({ a: z.int() }), { mapType: 'atomic' });
  const reshaped = [
    atomic.extend({ b: z.int() }),
    atomic.partial(),
    atomic.omit({ a: true }),
    atomic.strict(),
    atomic.loose(),
  ];
  for (const schema of reshaped) expect(convert(schema)['x-kubernetes-map-type']).toBe('atomic');
});

it('leaves a shared schema as it was', () => {
  field(list, set);
  expect(convert(list)).toEqual({ type: 'array', items: { type: 'boolean' } });
});

it('adds up the rules of several calls', () => {
  const [one, two] = [{ rule: 'self > 1' }, { rule: 'self > 2' }];
  const schema = field(field(z.int(), { rules: [one] }).optional(), { rules: [two] });
  expect(convert(schema)['x-kubernetes-validations']).toEqual([one, two]);
});

it.each([
  ['a misspelt option', field(z.int(), { imutable: true }), 'unknown option imutable; use one of immutable'],
  ['a misspelt rule option', field(z.int(), { rules: [{ rule: 'true', mesage: 'a' }] }), 'unknown option mesage'],
  ['a format that the server would ignore', field(z.string(), { format: 'datetyme' }), 'date-time'],
  ['a second format', field(z.uuid(), { format: 'email' }), 'already has'],
  ['an option of another type', field(z.string(), set), 'only to arrays'],
  ['contradicting options', field(field(list, set), { listType: 'atomic' }), 'given twice'],
  ['a map list without keys', field(list, { listType: 'map' }), 'give both'],
  ['an optional list key', field(z.array(z.object({ a: z.int().optional() })), keyed), 'list key a'],
  ['a missing list key', field(z.array(z.object({ b: z.int() })), keyed), 'list key a'],
  ['a set of granular objects', field(z.array(z.object({})), set), 'atomic'],
  ['an immutable item in a list without keys', z.array(field(z.int(), { immutable: true })), 'listKeys'],
  ['a rule on an untyped value', field(z.unknown(), { immutable: true }), 'give the field a type'],
])('refuses %s', (_, schema, message) => {
  expect(() => convert(schema)).toThrow(/^Widget\.spec\.value\b/);
  expect(() => convert(schema)).toThrow(message);
});
