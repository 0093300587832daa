import { describe, expect, it } from 'vitest';
import * as z from 'zod';
import { convert } from '../test/widget.ts';

const Tree = z.object({
  get children() {
    return z.array(Tree);
  },
});
const endless = () =>
  z.object({
    get next() {
      return endless();
    },
  });

describe('a construct that a CRD cannot express is refused, with its path and the alternative', () => {
  it.each([
    ['refine', z.string().refine(Boolean), 'rules'],
    ['refine on a wrapper', z.string().optional().refine(Boolean), 'rules'],
    ['superRefine on an object', z.object({}).superRefine(() => {}), 'rules'],
    ['custom', z.custom(Boolean), 'rules'],
    ['transform', z.string().transform(Number), 'reconciler'],
    ['trim', z.string().trim(), '.regex()'],
    ['coerce', z.coerce.number(), 'plain type'],
    ['catch', z.string().catch(''), '.default()'],
    ['a union', z.union([z.string(), z.boolean()]), 'z.enum()'],
    ['a union of literals', z.union([z.literal(1), z.literal('a')]), 'not enum'],
    ['an intersection', z.object({}).and(z.object({})), '.extend()'],
    ['a tuple', z.tuple([z.int()]), 'z.array()'],
    ['a date', z.date(), 'z.iso.datetime()'],
    ['a set', z.set(z.int()), 'listType'],
    ['any', z.any(), 'z.unknown()'],
    ['a type with no advice of its own', z.symbol(), 'plain JSON type'],
    ['lazy', z.lazy(() => z.int()), 'spell out'],
    ['recursion', Tree, 'recursive'],
    ['recursion through a function', endless(), 'recursive'],
    ['a typed catchall', z.object({}).catchall(z.int()), 'z.record()'],
    ['a custom message', z.string().min(1, 'say something'), 'rules'],
    ['unknown metadata', z.string().meta({ immutable: true }).max(3).optional(), 'field(schema, options)'],
    ['a mixed enum', z.literal(['a', 1]), 'one type'],
    ['a nullable enum', z.enum(['a']).nullable(), '.optional()'],
    ['an unknown format', z.jwt(), '.regex()'],
    ['a URL with conditions', z.httpUrl(), '.regex()'],
    ['a local time', z.iso.datetime({ local: true }), 'offset'],
    ['a fractional multiple', z.number().multipleOf(0.1), 'smaller unit'],
    ['an optional item', z.array(z.int().optional()), 'remove .optional()'],
    ['numeric keys', z.record(z.int(), z.int()), 'z.string()'],
    ['exhaustive keys', z.record(z.enum(['a']), z.int()), 'z.partialRecord()'],
    ['keys with a format', z.record(z.uuid(), z.int()), 'not format'],
    ['a default outside its bounds', z.int().min(1).default(0), 'fails its own schema'],
    ['a default with an unknown field', z.object({}).default({ a: 1 }), 'unknown field a'],
    ['a changing default', z.number().default(Math.random), 'constant'],
    ['a null default', z.string().nullable().default(null), '.optional()'],
    ['a schema that was not called', z.string, 'must be a Zod schema'],
  ])('%s', (_, schema, advice) => {
    expect(() => convert(schema)).toThrow(/^Widget\.spec\.value\b/);
    expect(() => convert(schema)).toThrow(advice);
  });
});

it('names the path through lists and records', () => {
  const schema = z.array(z.record(z.string(), z.object({ when: z.date() })));
  expect(() => convert(schema)).toThrow('Widget.spec.value[*].*.when:');
});

it('does not mistake a schema used twice for recursion', () => {
  const shared = z.object({ a: z.boolean() });
  expect(convert(z.object({ one: shared, two: shared })).required).toEqual(['one', 'two']);
});

it('follows .partial() and .required()', () => {
  expect(convert(z.object({ a: z.int(), b: z.int() }).partial().required({ b: true })).required).toEqual(['b']);
});

it('keeps the tightest of repeated limits, in whatever order they come', () => {
  expect(convert(z.string().min(3).min(1).max(5).max(9))).toEqual({ type: 'string', minLength: 3, maxLength: 5 });
});
